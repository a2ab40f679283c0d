#pragma once

#include "actfn/activation.hpp"
#include "actfn/math/fast.hpp"
#include "actfn/math/logistic.hpp"
#include "actfn/math/tanh.hpp"

ACTFN_BEGIN
namespace kernels {

/// Hyperbolic tangent. Range [-1, 1], exactly odd.
/// Worst float error: 2.77 ULP at x = 0.173377872; derivative 3.78 ULP at x = 2.06600833.
/// Second derivative: 8.48 ULP at x = 3.11749434.
struct Tanh : Transcendental {
  static constexpr const char* name = "Tanh";

  template <class Batch>
  static ACTFN_INLINE Batch value(const Batch& x) {
    if constexpr (Batch::precision == Precision::Reduced) {
      const Batch clamped = clamp(x, -5, 5);
      return clamped * math::coefficients::reduced_tanh(math::normal_square(clamped));
    } else {
      return math::tanh_by_addition(x);
    }
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative(const Batch& x) {
    return math::tanh_derivative(x);
  }

  // tanh x is 2 s(2 x) - 1, so this is 8 s''(2 x).
  template <class Batch>
  static ACTFN_INLINE Batch second(const Batch& x) {
    return math::logistic_second(x + x, 3);
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative_from_output(const Batch& y) {
    return (1 - y) * (1 + y);
  }
};

/// Worst float error: 9.1e-05 at x = 5.00023937; derivative 1.8e-04 at x = 5.00023937.
struct FastTanh : Tanh {
  using FullTier = Tanh;
  static constexpr Accuracy accuracy = Accuracy::Fast;

  template <class Batch>
  static ACTFN_INLINE Batch value(const Batch& x) {
    return math::fast_tanh(x);
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative(const Batch& x) {
    const Batch y = value(x);
    return fnma(y, y, 1);
  }
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct Tanh : Activation<kernels::ByAccuracy<A, kernels::Tanh, kernels::FastTanh>, T, A> {};

ACTFN_END
