#pragma once

#include "actfn/activation.hpp"
#include "actfn/math/logistic.hpp"

ACTFN_BEGIN
namespace kernels {

/// x tanh(softplus(x)) (Misra, 2019). With e = e^x and n = e (e + 2), that is x n / (n + 2).
/// Worst float error: 5.70 ULP at x = -3.2535193; derivative 7.29 ULP at x = -0.161232308.
/// Second derivative: 10.28 ULP at x = 6.02571964.
struct Mish : Transcendental {
  static constexpr const char* name = "Mish";
  static constexpr double scale = math::tail_scale;

  /// For x > cutoff, the result rounds to x.
  template <class Batch>
  static constexpr auto cutoff = math::saturation<typename Batch::Scalar> / 2;

  /// False where x is so negative that the result underflows.
  template <class Batch>
  static ACTFN_INLINE typename Batch::Mask is_in_range(const Batch& x) {
    return not_less(x, math::tail_cutoff<typename Batch::Scalar>);
  }

  /// scale * e^x where `is_in_range(x)`. The other lanes are finite, and the caller masks them.
  template <Precision P, class Batch, class T = typename Batch::Scalar>
  static ACTFN_INLINE Batch compute_scaled_exp(const Batch& x) {
    using Exponential = math::Exponential<Batch, std::ratio<1>, P>;
    const auto e = Exponential::where(is_in_range(x), min_propagate_nan(x, cutoff<Batch>),
                                      T{math::tail_exponent_offset});
    return math::mask_result(is_in_range(x), e.value());
  }

  template <class Batch>
  static ACTFN_INLINE Batch value(const Batch& x) {
    const Batch scaled_exp = compute_scaled_exp<Batch::precision>(x);
    const Batch n = scaled_exp * fma(scaled_exp, 1 / scale, 2);
    return select(not_greater(x, cutoff<Batch>),
                  multiply_if(is_in_range(x), x, n) / (n + 2 * scale), x);
  }

  // e (e^3 + 4 e^2 + (4 x + 6) e + 4 x + 4) / (n + 2)^2. Near its root, e needs full precision.
  template <class Batch>
  static ACTFN_INLINE Batch derivative(const Batch& x) {
    const Batch scaled_exp = compute_scaled_exp<Precision::Full>(x);
    const Batch e = fma(scaled_exp, 1 / scale, 0x1p-80);  // Never subnormal, which is slow.
    const Batch linear = fma(x, 4 / scale, 4 / scale);
    const Batch cubic = fma(e, fma(e, fma(e, 1 / scale, 4 / scale), linear + 2 / scale), linear);
    const Batch denominator = fma(e, e + 2, 2);
    return select(not_greater(x, cutoff<Batch>),
                  multiply_if(is_in_range(x), scaled_exp, cubic) / (denominator * denominator), 1);
  }

  // 8 e ((1 - x) e^3 + (3 - 1.5 x) e^2 + (4 + x) e + 2 + x) / (n + 2)^3. For x > 0 the numerator
  // and the denominator are divided by e^6, which reverses their coefficients, so that both signs
  // need only e^-|x|.
  template <class Batch>
  static ACTFN_INLINE Batch second(const Batch& x) {
    using T = typename Batch::Scalar;
    using Exponential = math::Exponential<Batch, std::ratio<-1>, Precision::Full>;
    const auto in_range_mask = is_in_range(x) & not_greater(x, simd::by_type<T>(46.619, 358.178));
    const auto is_positive = x > 0;
    const Batch masked_x = zero_unless(in_range_mask, x);
    const Batch scaled_exp = Exponential::of(abs(masked_x), T{math::tail_exponent_offset}).value();
    const Batch e = max_propagate_nan(scaled_exp, 0x1p-60) * (1 / scale);  // Never subnormal.
    const Batch c[] = {masked_x + 2, masked_x + 4, fnma(masked_x, 1.5, 3), 1 - masked_x};
    const Batch cubic = select(is_positive, fma(fma(fma(c[0], e, c[1]), e, c[2]), e, c[3]),
                               fma(fma(fma(c[3], e, c[2]), e, c[1]), e, c[0]));
    const Batch denominator = select(is_positive, fma(e, fma(e, 2, 2), 1), fma(e, e + 2, 2));
    const Batch factor = select(is_positive, scaled_exp, scale) * (8 / (scale * scale));
    return multiply_if(in_range_mask, cubic * factor / (denominator * denominator * denominator),
                       scaled_exp);
  }
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct Mish : Activation<kernels::Mish, T, A> {};

ACTFN_END
