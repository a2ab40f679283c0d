#pragma once

#include "actfn/softmax/differentiable_functor.hpp"
#include "actfn/softmax/normalizer.hpp"
#include "actfn/softmax/softmax_gradient.hpp"

ACTFN_BEGIN
namespace detail {

template <class T, Accuracy A>
struct SoftmaxForward : UnaryOperation<T> {
  static constexpr const char* get_name() { return "Softmax"; }
  static constexpr const char* operand_names = "x y";

  template <class Block>
  ACTFN_INLINE void run(Block& block) const {
    InputLogits<T> logits;
    Normalizer<Block, T, A> normalizer(block, 1, this->temperature, logits);
    normalizer.find_maximum();
    normalizer.template sum_weights<true>();
    WeightScales<T> scales;
    normalizer.normalize(scales);
    normalizer.write_scaled_weights(scales);
  }
};

template <class T>
struct SoftmaxBackward : BinaryOperation<T> {
  static constexpr const char* get_name() { return "Softmax"; }
  static constexpr const char* operand_names = "x dy dx";
  static constexpr bool needs_work_array() { return true; }

  template <class Block>
  ACTFN_INLINE void run(Block& block) const {
    InputLogits<T> logits;
    Normalizer<Block, T, Accuracy::Full> normalizer(block, 2, this->temperature, logits);
    normalizer.find_maximum();
    normalizer.template sum_weights<true>();
    WeightScales<T> scales;
    normalizer.normalize(scales);
    SoftmaxGradient<T>{1, 2, this->temperature.inverse}.write_from_weights(
        block, normalizer, scales, [](const Array<T>& /*dx*/) {});
  }
};

template <class T>
struct SoftmaxBackwardFromOutput : BinaryOperation<T> {
  static constexpr const char* get_name() { return "Softmax"; }
  static constexpr const char* operand_names = "y dy dx";

  template <class Block>
  ACTFN_INLINE void run(Block& block) const {
    SoftmaxGradient<T>{1, 2, this->temperature.inverse}.write(
        block, [&]() ACTFN_LAMBDA { return get_array<const T>(block, 0); },
        [](const Array<T>& /*dx*/) {});
  }
};

}  // namespace detail

/// e^(x_i / temperature) over the sum of those, with the maximum subtracted first. An element at
/// -inf is masked, a fully masked slice gives zeros, and elements at +inf share the mass equally.
template <class T = float, Accuracy A = Accuracy::Full>
struct Softmax : detail::DifferentiableFunctor<T, detail::SoftmaxForward<RealOf<T>, A>,
                                               detail::SoftmaxBackward<RealOf<T>>,
                                               detail::SoftmaxBackwardFromOutput<RealOf<T>>> {
  using Softmax::DifferentiableFunctor::DifferentiableFunctor;
};
ACTFN_DEDUCE_FLOAT(Softmax);

ACTFN_END
