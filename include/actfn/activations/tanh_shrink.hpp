#pragma once

#include "actfn/activation.hpp"
#include "actfn/math/logistic.hpp"

ACTFN_BEGIN
namespace kernels {

/// x - tanh x, which is x^3 / 3 near 0.
/// Worst float error: 4.98 ULP at x = 0.00709643215; derivative 4.77 ULP at x = 0.173110992.
/// Second derivative: 8.48 ULP at x = 3.11749434.
struct TanhShrink : Smooth {
  static constexpr const char* name = "TanhShrink";
  static constexpr bool has_bounded_derivative = true;

  /// |x|, or 0 if |x| is below the given threshold for its type, where the result would underflow.
  template <class Batch>
  static ACTFN_INLINE Batch abs_or_zero(const Batch& x, double for_float, double for_double) {
    return zero_if(abs(x) < simd::by_type<typename Batch::Scalar>(for_float, for_double), abs(x));
  }

  // With x / tanh x = 1 + z P / Q and z = x^2, this is x z P / (Q + z P), which has no
  // cancellation. Beyond the range of the fit, the slope is 1.
  template <class Batch>
  static ACTFN_INLINE Batch value(const Batch& x) {
    using T = typename Batch::Scalar;
    constexpr auto fit = math::coefficients::coth<T>;
    const Batch magnitude = abs_or_zero(x, 3.279e-13, 4.056e-103);
    const Batch a = min_propagate_nan(magnitude, simd::by_type<T>(9, 19));
    const Batch z = a * a;
    const Batch numerator = z * fit.numerator(z);
    return copy_sign(fma(a, numerator / (fit.denominator.monic(z) + numerator), magnitude - a), x);
  }

  // tanh^2 x is m^2 / (m^2 + 4 (m + 1)) with m = e^(-2|x|) - 1. Squaring tanh would double its
  // error.
  template <class Batch>
  static ACTFN_INLINE Batch derivative(const Batch& x) {
    const Batch m = math::expm1_nonpositive(abs_or_zero(x, 0x1p-63, 0x1p-511) * -2);
    const Batch square = m * m;
    return square / (square + fma(m, 4, 4));
  }

  template <class Batch>
  static ACTFN_INLINE Batch second(const Batch& x) {
    return math::logistic_second(x * -2, 3);
  }
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct TanhShrink : Activation<kernels::TanhShrink, T, A> {};

ACTFN_END
