#pragma once

#include "actfn/activation.hpp"
#include "actfn/math/exp.hpp"
#include "actfn/math/fast.hpp"

ACTFN_BEGIN
namespace kernels {

/// Gaussian error linear unit, x Phi(x) (Hendrycks and Gimpel, 2016).
///
/// 1 + erf cancels for negative x, so both signs use the tail probability at a = |x|: Phi(-a) =
/// gaussian(a) Q / (slope a Q + P). Most of Q's rounding error cancels in that quotient.
/// Worst float error: 4.97 ULP at x = -0.0636373013; derivative 5.78 ULP at x = -1.25821054.
/// Second derivative: 4.80 ULP at x = 3.30081773.
struct Gelu : Transcendental {
  static constexpr const char* name = "Gelu";
  static constexpr double density = 0.3989422804014327;  // 1 / sqrt(2 pi)

  template <class Batch, class T = typename Batch::Scalar>
  struct Tail {
    static constexpr Precision P = Batch::precision;
    /// For |x| > cutoff the tails of the value and the derivative underflow, and a is set to 0.
    static constexpr T cutoff = simd::by_type<T>(13.3419, 37.7123);

    explicit ACTFN_INLINE Tail(const Batch& x, T exponent_offset)
        : in_range_mask(not_greater(abs(x), cutoff)),
          a(zero_unless(in_range_mask, abs(x))),
          gaussian(
              math::Exponential<Batch, std::ratio<-1, 2>>::of_square(a, exponent_offset).value()),
          q(math::coefficients::normal_residual<T, P>.denominator.monic(a)),
          aq(a * q),
          denominator(fma(aq, math::coefficients::normal_slope<T, P>,
                          math::coefficients::normal_residual<T, P>.numerator(a))) {}

    typename Batch::Mask in_range_mask;
    Batch a;
    /// 2^exponent_offset e^(-a^2 / 2). With an offset of 5, it is normal wherever the results are.
    Batch gaussian;
    Batch q;
    Batch aq;
    Batch denominator;
  };

  template <class Batch>
  static ACTFN_INLINE Batch value(const Batch& x) {
    const Tail<Batch> tail(x, 10);
    const Batch y =
        fnma(tail.aq * tail.gaussian / tail.denominator, 1.0 / 32, max_propagate_nan(x, 0));
    if constexpr (simd::native::has_fma) return y;
    // If x / 2 is flushed to 0 before the subtraction, the result would be x.
    return zero_if(abs(x) < 2 * simd::smallest_normal<typename Batch::Scalar>, y);
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative(const Batch& x) {
    const Tail<Batch> tail(x, 5);
    const Batch at_minus_a = multiply_if(tail.in_range_mask, tail.gaussian,
                                         fnma(tail.a, density / 32, tail.q / tail.denominator));
    return select(x > 0, 1 - at_minus_a, at_minus_a);
  }

  // (2 - x^2) phi(x), or 0 where that is subnormal.
  template <class Batch>
  static ACTFN_INLINE Batch second(const Batch& x) {
    using T = typename Batch::Scalar;
    const auto in_range_mask = not_greater(abs(x), simd::by_type<T>(13.5365, 37.8085));
    // The lower bound prevents a subnormal square.
    const Batch a = max_propagate_nan(zero_unless(in_range_mask, abs(x)), 0x1p-30);
    const auto gaussian =
        math::Exponential<Batch, std::ratio<-1, 2>, Precision::Full>::of_square(a, 10);
    return multiply_if(in_range_mask, gaussian.value(),
                       math::square_minus<Batch>(a, 2) * (-density / 1024));
  }
};

/// Worst float error: 1.9e-04 at x = -3.90046048; derivative 2.1e-04 at x = -4.29999256.
struct FastGelu : Gelu {
  using FullTier = Gelu;
  static constexpr Accuracy accuracy = Accuracy::Fast;

  template <class Batch>
  static ACTFN_INLINE Batch value(const Batch& x) {
    return max_propagate_nan(x, -math::fast_cutoff) * math::fast_normal(x);
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative(const Batch& x) {
    const auto is_saturated = x * x > math::coefficients::fast_gelu_derivative_limit;
    const Batch square = zero_if(is_saturated, x * x);
    return select(is_saturated, zero_unless(x > 0, 1),
                  fma(x, math::coefficients::fast_gelu_derivative(square), 0.5));
  }
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct Gelu : Activation<kernels::ByAccuracy<A, kernels::Gelu, kernels::FastGelu>, T, A> {};

ACTFN_END
