#pragma once

#include "actfn/softmax/normalizer.hpp"
#include "actfn/softmax/slice_functor.hpp"

ACTFN_BEGIN
namespace detail {

template <class T, Accuracy A>
struct LogSumExpForward : TemperedOperation<T, 1, Role::Element, Role::PerSlice> {
  static constexpr const char* get_name() { return "LogSumExp"; }
  static constexpr const char* operand_names = "x y";

  template <class Block>
  ACTFN_INLINE void run(Block& block) const {
    InputLogits<T> logits;
    Normalizer<Block, T, A, 2> normalizer(block, 1, this->temperature, logits);
    normalizer.find_maximum();
    normalizer.template sum_weights<false>();
    for_each_slice_batch<T>(block, [&](std::size_t slice) ACTFN_LAMBDA {
      store_per_slice(block, get_values<T>(block, 1), slice,
                      fma(normalizer.get_log_total(slice), this->temperature.value,
                          normalizer.maximum.load(slice)));
    });
  }
};

/// dx is dy times the softmax.
template <class T, Accuracy A>
struct LogSumExpBackward : TemperedOperation<T, 2, Role::Element, Role::PerSlice, Role::Element> {
  static constexpr const char* get_name() { return "LogSumExp"; }
  static constexpr const char* operand_names = "x dy dx";

  ACTFN_INLINE void run(SliceBlock& block) const {
    using V = simd::Vector<T>;
    InputLogits<T> logits;
    Normalizer<SliceBlock, T, A> normalizer(block, 2, this->temperature, logits);
    normalizer.find_maximum();
    normalizer.template sum_weights<true>();
    RatedWeightScales<T> scales;
    for_each_slice_batch<T>(block, [&](std::size_t slice) ACTFN_LAMBDA {
      const V dy = load_per_slice(block, get_values<const T>(block, 1), slice);
      scales.store(slice, WeightScale<V>::for_total(normalizer.get_total(slice), 1, dy));
    });
    normalizer.write_scaled_weights(scales);
  }
};

}  // namespace detail

/// temperature * log(sum of e^(x / temperature)) for each slice: -inf if it is empty or fully
/// masked. On Eigen objects that is a number for a vector, else a lazy row (`Each::Column`) or
/// column (`Each::Row`), in float if T has 16 bits.
template <class T = float, Accuracy A = Accuracy::Full>
class LogSumExp : public detail::SliceFunctor<T, detail::LogSumExpForward<RealOf<T>, A>> {
  using Backward = detail::LogSumExpBackward<RealOf<T>, A>;

 public:
  using LogSumExp::SliceFunctor::SliceFunctor;
  using Operations = core::List<detail::LogSumExpForward<RealOf<T>, A>, Backward>;

  /// dy has one number for each slice.
  template <class X, class Dy, class Dx, class Shape = detail::NoShape>
  void backward(const X& x, const Dy& dy, Dx&& dx, const Shape& shape = {}) const {
    this->template call<Backward>(shape, x, dy, dx);
  }

#ifndef ACTFN_NO_EIGEN
  template <class X, class Dy, detail::eigen::IfDense<X> = 0>
  auto backward(X&& x, Dy&& dy) const {
    if constexpr (detail::eigen::is_dense<Dy>) {
      return this->template make_lazy<Backward>(std::forward<X>(x), std::forward<Dy>(dy));
    } else {
      using One = Eigen::Array<RealOf<T>, 1, 1>;
      return backward(std::forward<X>(x), One(One::Constant(static_cast<RealOf<T>>(dy))));
    }
  }
#endif
};
ACTFN_DEDUCE_FLOAT(LogSumExp);

ACTFN_END
