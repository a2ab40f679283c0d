// Compile-time properties of a functor F.
#pragma once

#include <ATen/core/Tensor.h>

#include "actfn/actfn.hpp"

ACTFN_BEGIN
namespace libtorch::detail {

using at::Tensor;

template <template <class, Accuracy> class Family, class F>
inline constexpr bool is_instance_of = false;
template <template <class, Accuracy> class Family, class T, Accuracy A>
inline constexpr bool is_instance_of<Family, Family<T, A>> = true;

template <class F>
inline constexpr bool is_softmax = is_instance_of<Softmax, F> || is_instance_of<LogSoftmax, F>;
template <class F>
inline constexpr bool takes_axis = is_softmax<F> || is_instance_of<Prelu, F>;
template <class F>
inline constexpr bool is_single_peaked = is_instance_of<Sptlu, F>;
template <class F>
inline constexpr bool is_single_peaked<SinglePeaked<F>> = true;

template <class F>
using ShapeOf = std::conditional_t<takes_axis<F>, Extents, std::size_t>;
template <class F, class T = typename F::Scalar>
using SecondDerivativeResult = decltype(std::declval<const F&>().second_derivative(
    std::declval<const T*>(), std::declval<T*>(), ShapeOf<F>()));
template <class F, class X = const typename F::Scalar*>
using ParameterGradients =
    decltype(std::declval<const F&>().parameter_gradients(X(), X(), ShapeOf<F>()));
template <class F>
inline constexpr bool is_learnable = core::has<ParameterGradients, F>;

/// The next layer saves the output anyway, so saving it instead of the input frees the input. A
/// smooth function's rounded output does not determine the derivative in the tails, so an
/// elementwise functor qualifies only if each output is a copy of the input or a constant.
template <class F>
constexpr bool saves_output() {
  if constexpr (takes_axis<F>) {
    return is_softmax<F>;
  } else {
    return kernels::TraitsOf<typename F::KernelType>::rounding == simd::Rounding::Exact;
  }
}

template <class T, class Format = simd::Format<T>>
inline constexpr at::ScalarType dtype = std::is_same_v<Format, Float16>    ? at::kHalf
                                        : std::is_same_v<Format, Bfloat16> ? at::kBFloat16
                                        : std::is_same_v<Format, float>    ? at::kFloat
                                                                           : at::kDouble;

}  // namespace libtorch::detail
ACTFN_END
