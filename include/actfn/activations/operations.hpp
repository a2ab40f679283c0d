// Each call of an activation, as an operation on packs.
#pragma once

#include "actfn/activations/kernel.hpp"
#include "actfn/kernels/sum_loop.hpp"

ACTFN_BEGIN
namespace detail {

/// The base of the operations on a kernel K. One that is not cheap to copy must outlive them.
template <class K, std::size_t InputCount, std::size_t OutputCount>
struct KernelOperation : MapOperation<InputCount, OutputCount> {
  static constexpr std::size_t unroll_factor =
      kernels::takes_packs<K> ? MapOperation<InputCount, OutputCount>::unroll_factor : 1;
  static constexpr bool is_cheap = kernels::TraitsOf<K>::is_cheap;
  static constexpr bool is_pure = kernels::TraitsOf<K>::is_pure;
  static constexpr Rounding rounding = kernels::TraitsOf<K>::rounding;

  ACTFN_FORCE_INLINE explicit KernelOperation(const K& formula)
      : MapOperation<InputCount, OutputCount>(), kernel(formula) {}
  ACTFN_FORCE_INLINE const char* get_name() const { return kernels::get_kernel_name(kernel); }

  CopyOrReference<K> kernel;
};

template <class K>
struct Forward : KernelOperation<K, 1, 1> {
  using Forward::KernelOperation::KernelOperation;
  static constexpr const char* operand_names = "x y";
  static constexpr bool fuses_addition = true;

  template <class V>
  ACTFN_INLINE V operator()(const V& x) const {
    return kernels::value(this->kernel, x);
  }
};

template <class K>
struct Derivative : KernelOperation<K, 1, 1> {
  using Derivative::KernelOperation::KernelOperation;
  static constexpr const char* operand_names = "x d";

  template <class V>
  ACTFN_INLINE V operator()(const V& x) const {
    return kernels::derivative(this->kernel, x);
  }
};

template <class K>
struct SecondDerivativeOf : KernelOperation<K, 1, 1> {
  using SecondDerivativeOf::KernelOperation::KernelOperation;
  static constexpr const char* operand_names = "x d";

  template <class V>
  ACTFN_INLINE V operator()(const V& x) const {
    return kernels::second_derivative(this->kernel, x);
  }
};

/// All that the second derivative needs of a piecewise linear kernel.
struct ZeroSecondDerivative : kernels::PiecewiseLinear {
  static constexpr Rounding rounding = Rounding::Exact;

  template <class K>
  ACTFN_FORCE_INLINE ZeroSecondDerivative(const K& kernel)  // NOLINT(google-explicit-constructor)
      : name(kernels::get_kernel_name(kernel)) {}

  const char* name;
};

/// Kernels with the same second derivative have the same `Kernel` here, and so share one loop.
template <class K, class = void>
struct SecondDerivativeKernel {
  using Kernel =
      std::conditional_t<kernels::TraitsOf<K>::is_piecewise_linear, ZeroSecondDerivative, K>;
};
template <class K>
struct SecondDerivativeKernel<K, std::void_t<typename kernels::TraitsOf<K>::FullTier>> {
  using Kernel = typename K::FullTier;
};

template <class K>
using SecondDerivative = SecondDerivativeOf<typename SecondDerivativeKernel<K>::Kernel>;

template <class K>
struct Backward : KernelOperation<K, 2, 1> {
  using Backward::KernelOperation::KernelOperation;
  static constexpr const char* operand_names = "x dy dx";

  template <class V>
  ACTFN_INLINE V operator()(const V& x, const V& dy) const {
    return kernels::backward(this->kernel, x, dy);
  }
};

template <class K>
struct BackwardFromOutput : KernelOperation<K, 2, 1> {
  using BackwardFromOutput::KernelOperation::KernelOperation;
  static constexpr const char* operand_names = "y dy dx";

  template <class V>
  ACTFN_INLINE V operator()(const V& y, const V& dy) const {
    const auto get_derivative = [&](const auto& output) ACTFN_LAMBDA {
      return this->kernel.derivative_from_output(output);
    };
    return kernels::chain<K>(kernels::invoke<K>(get_derivative, y), dy);
  }
};

template <class K>
struct ForwardWithDerivative : KernelOperation<K, 1, 2> {
  using ForwardWithDerivative::KernelOperation::KernelOperation;
  static constexpr const char* operand_names = "x y d";

  template <class V>
  ACTFN_INLINE simd::PackArray<V, 2> operator()(const V& x) const {
    return {{kernels::value(this->kernel, x), kernels::derivative(this->kernel, x)}};
  }
};

/// Returns the derivative by each learnable parameter, divided by `derivative_scale`.
template <class K, class T>
struct ParameterGradients : KernelOperation<K, 2, 0> {
  using V = simd::Vector<T>;
  template <class Operation, class X, class Dy>
  using Loop = GradientSumLoop<Operation, X, Dy>;
  static constexpr const char* operand_names = "x dy";
  static constexpr std::size_t sum_count = std::tuple_size_v<kernels::ParameterDerivatives<K, T>>;
  static constexpr int derivative_scale =
      std::conditional_t<kernels::takes_packs<K>, K, kernels::Traits>::derivative_scale;

  ParameterGradients(const K& formula, WideSum* results)
      : ParameterGradients::KernelOperation(formula), sums(results) {}

  ACTFN_INLINE simd::PackArray<V, sum_count> operator()(const V& x) const {
    simd::PackArray<V, sum_count> results;
    if constexpr (kernels::takes_packs<K>) {
      const auto derivatives = this->kernel.parameter_derivatives(x);
      simd::unroll<sum_count>([&](auto k) ACTFN_LAMBDA { results.item[k] = derivatives[k]; });
    } else {
      const auto derivatives = this->kernel.parameter_derivatives(x.part[0]);
      simd::unroll<sum_count>([&](auto k)
                                  ACTFN_LAMBDA { results.item[k] = V::of(derivatives[k]); });
    }
    return results;
  }

  WideSum* sums;
};

}  // namespace detail
ACTFN_END
