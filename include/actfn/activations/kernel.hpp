// The interface of an activation kernel, and the functions that call it on packs.
//
// A kernel has `value(x)` and `derivative(x)`, static or const. These members are optional:
//   name                       a const char*, for messages and reports
//   parameters()               a std::array
//   second_derivative(x)       enables that call
//   derivative_from_output(y)  enables `backward_from_output`
//   check_from_output()        throws if the parameters do not allow that call
//   parameter_derivatives(x)   a std::array of batches; enables `parameter_gradients`
// These are used only for built-in kernels, since a derived kernel computes a different function:
//   second(x)                  the second derivative
//   FullTier                   the full-accuracy kernel whose `second` a fast kernel shares
//   backward(x, dy)            dy * derivative(x), cheaper or without intermediate overflow
//   times(x, factor)           factor * value(x), for lanes where value(x) overflows
//   round_thresholds(round)    rounds the thresholds that `derivative_from_output` compares y with
#pragma once

#include <array>

#include "actfn/core/options.hpp"
#include "actfn/kernels/operation.hpp"
#include "actfn/math/parameters.hpp"
#include "actfn/math/polynomial.hpp"
#include "actfn/math/products.hpp"

ACTFN_BEGIN
namespace kernels {

using core::has;
using math::require_finite;
using math::require_positive;
using simd::Precision;
using simd::Rounding;

/// Conservative defaults that are valid for any kernel. Built-in kernels override them.
struct Traits {
  static constexpr Accuracy accuracy = Accuracy::Full;
  /// If false, a derivative of 0 can only be an underflow, and need not suppress a non-finite dy.
  static constexpr bool has_zero_derivative_region = true;
  /// If true, the second derivative is 0, and the kernel need not define it.
  static constexpr bool is_piecewise_linear = false;
  /// Whether `value` never overflows, and the derivative is at most slightly above 1.
  static constexpr bool has_bounded_derivative = false;
  /// `parameter_derivatives` returns the derivatives divided by this: 2 if they could overflow.
  static constexpr int derivative_scale = 1;
  /// See `detail::MapOperation` for these three.
  static constexpr bool is_pure = false;
  static constexpr bool is_cheap = false;
  static constexpr Rounding rounding = Rounding::TiesToEven;
};

/// The base of kernels whose functions take a `simd::Pack`. Other kernels take an `xsimd::batch`.
struct PackKernel : Traits {
  static constexpr bool is_pure = true;
};

struct Piecewise : PackKernel {
  static constexpr bool is_cheap = true;
};

struct PiecewiseLinear : Piecewise {
  static constexpr bool is_piecewise_linear = true;
};

struct Smooth : PackKernel {
  static constexpr bool has_zero_derivative_region = false;
};

/// All results are approximations, so the tie-breaking rule of the final rounding does not matter.
struct Transcendental : Smooth {
  static constexpr bool has_bounded_derivative = true;
  static constexpr Rounding rounding = Rounding::TiesAway;
};

/// Pads a kernel of seven floats to eight. Seven would be copied by two overlapping moves, which
/// cause a store-forwarding stall in the next copy.
inline constexpr std::size_t copy_alignment = 8;

template <Accuracy A, class Full, class Fast>
using ByAccuracy = std::conditional_t<A == Accuracy::Full, Full, Fast>;

template <class K>
inline constexpr bool takes_packs = std::is_base_of_v<PackKernel, K>;

/// False for a user's kernel that derives from a built-in one: the traits and optimised functions
/// that it inherits may not be valid for it.
template <class K>
inline constexpr bool is_built_in = takes_packs<K>&& core::is_declared_in<K>("actfn::");

template <class K>
using TraitsOf = std::conditional_t<is_built_in<K>, K, Traits>;

/// The argument type of K's functions.
template <class K, class T>
using Argument = std::conditional_t<takes_packs<K>, simd::Vector<T>, simd::Batch<T>>;

template <class K>
using Name = decltype(std::declval<const K&>().name);
template <class K>
using ConstantName = std::bool_constant<K::name[0] == 0>;
template <class K>
using Parameters = decltype(std::declval<const K&>().parameters());
template <class K>
using RoundedThresholds =
    decltype(std::declval<TraitsOf<K>&>().round_thresholds(std::declval<float (*)(float)>()));
template <class K>
using OutputCheck = decltype(std::declval<const K&>().check_from_output());
template <class K, class T>
using FromOutput = decltype(std::declval<const K&>().derivative_from_output(Argument<K, T>()));
template <class K, class T>
using ParameterDerivatives =
    decltype(std::declval<const K&>().parameter_derivatives(Argument<K, T>()));
template <class K, class T>
using UserSecondDerivative = decltype(std::declval<const K&>().second_derivative(Argument<K, T>()));
template <class K, class T>
using BuiltInSecond = decltype(std::declval<const TraitsOf<K>&>().second(simd::Vector<T>()));
template <class K, class V>
using BuiltInBackward = decltype(std::declval<const TraitsOf<K>&>().backward(V(), V()));
template <class K, class V>
using BuiltInTimes = decltype(std::declval<const TraitsOf<K>&>().times(V(), V()));

template <class K, class T>
inline constexpr bool has_second_derivative =
    TraitsOf<K>::is_piecewise_linear || has<BuiltInSecond, K, T> || has<UserSecondDerivative, K, T>;

/// K's static name, or "Activation" if it has none.
template <class K>
constexpr const char* get_kernel_name() {
  if constexpr (has<ConstantName, K>) {
    return K::name;
  } else {
    return "Activation";
  }
}

template <class K>
ACTFN_FORCE_INLINE const char* get_kernel_name([[maybe_unused]] const K& kernel) {
  if constexpr (has<Name, K>) {
    return kernel.name;
  } else {
    return get_kernel_name<K>();
  }
}

/// Applies `call` to x: once if K takes packs, else once for each batch.
template <class K, class Call, class V>
ACTFN_INLINE V invoke(const Call& call, const V& x) {
  if constexpr (takes_packs<K>) {
    return call(x);
  } else {
    return V::generate([&](std::size_t i)
                           ACTFN_LAMBDA { return typename V::Part(call(x.part[i])); });
  }
}

template <class K, class V>
ACTFN_INLINE V value(const K& kernel, const V& x) {
  return invoke<K>([&](const auto& in) ACTFN_LAMBDA { return kernel.value(in); }, x);
}

template <class K, class V>
ACTFN_INLINE V derivative(const K& kernel, const V& x) {
  return invoke<K>([&](const auto& in) ACTFN_LAMBDA { return kernel.derivative(in); }, x);
}

template <class K, class V>
ACTFN_INLINE V second_derivative([[maybe_unused]] const K& kernel, const V& x) {
  if constexpr (TraitsOf<K>::is_piecewise_linear) {
    return propagate_nan(x, 0);
  } else if constexpr (is_built_in<K>) {
    return kernel.second(x);
  } else {
    return invoke<K>([&](const auto& in) ACTFN_LAMBDA { return kernel.second_derivative(in); }, x);
  }
}

/// The chain rule: dy * slope, or +0 in a region where the function is constant.
template <class K, class V>
ACTFN_INLINE V chain(const V& slope, const V& dy) {
  if constexpr (TraitsOf<K>::has_zero_derivative_region) {
    return math::times_unless_zero(slope, dy);
  } else {
    return slope * dy;
  }
}

template <class K, class V>
ACTFN_INLINE V backward(const K& kernel, const V& x, const V& dy) {
  if constexpr (has<BuiltInBackward, K, V>) {
    return kernel.backward(x, dy);
  } else {
    return chain<K>(derivative(kernel, x), dy);
  }
}

/// factor * f(x).
template <class K, class V>
ACTFN_INLINE V times(const K& kernel, const V& x, const V& factor) {
  const V y = value(kernel, x);
  if constexpr (has<BuiltInTimes, K, V>) {
    if (math::may_have_overflowed(y)) {
      const auto overflow_mask = math::is_not_finite(y) & !math::is_not_finite(x);
      return select(overflow_mask, kernel.times(zero_unless(overflow_mask, x), factor),
                    zero_if(overflow_mask, y) * factor);
    }
  }
  return y * factor;
}

template <class T>
void require_no_negative_slope(const char* function_name, T slope) {
  if (slope >= 0) return;
  core::fail(function_name, "backward_from_output needs a slope that is not negative, got %g",
             static_cast<double>(slope));
}

}  // namespace kernels
ACTFN_END
