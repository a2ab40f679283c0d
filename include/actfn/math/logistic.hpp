// The logistic function s(u) = 1 / (1 + e^-u), and functions derived from it.
#pragma once

#include "actfn/math/log.hpp"

ACTFN_BEGIN
namespace math {

/// s(u) for u = Sign x, as 4 / (4 + 4 e^-u): the denominator overflows exactly where the result
/// would be subnormal. A mask instead would avoid raising FE_OVERFLOW, but cost 6%.
template <int Sign = 1, class V>
ACTFN_INLINE V logistic(const V& x) {
  using T = typename V::Scalar;
  const V clamped = Sign > 0 ? clamp(x, underflow<T>(), saturation<T>)
                             : clamp(x, -saturation<T>, -underflow<T>());
  return 4 / Exponential<V, std::ratio<-Sign>>::of(clamped).template plus<4>(4);
}

/// s'(u) = e / (1 + e)^2 with e = e^-|u|. This is accurate in both tails, whereas s (1 - s) is 0
/// once s rounds to 1.
template <Precision P, class V>
ACTFN_INLINE V logistic_derivative(const V& u) {
  const V e = exp_nonpositive<-1, P>(abs(u));
  return e / fma(e, e + 2, 1);
}

/// 2^exponent_offset factor s''(u), where s''(|u|) = e (e - 1) / (1 + e)^3 with e = e^-|u|. The
/// tails need e to full relative precision, and the root at 0 needs e - 1, which the table in
/// `Exponential` would lose to rounding. One range reduction, -|u| = n ln 2 + r, gives both. Each
/// is scaled by 2^exponent_offset.
template <class V, class T = typename V::Scalar>
ACTFN_INLINE V logistic_second(const V& u, int exponent_offset = 0, T factor = 1) {
  const T scale = simd::power_of_two<T>(exponent_offset);
  const T inverse_scale = simd::power_of_two<T>(-exponent_offset);
  // At this limit the exponent field is 0, and so are the power and the result.
  const V magnitude = min_propagate_nan(abs(u), (simd::exponent_bias<T> + exponent_offset) * ln2);
  const V bias = magic_bias<T> + static_cast<T>(simd::exponent_bias<T> + exponent_offset);
  const V biased_n = fnma(magnitude, 1 / ln2, bias);
  const V minus_n = bias - biased_n;
  const V r = fma(minus_n, ln2_low<T>, fms(minus_n, ln2_high<T>, magnitude));
  const V expm1_r = r * fma(r, coefficients::expm1<T>(r), 1);  // e^r - 1
  const V power = bits_left(biased_n, simd::mantissa_bits<T>);
  // Without FMA, a power that is negligible beside 1 is clamped, so that no product is subnormal.
  constexpr bool has_fma = simd::native::has_fma;
  const V clamped_power = has_fma ? power : max_propagate_nan(power, scale * T{0x1p-60});
  const V e = has_fma ? fma(power, expm1_r, power) : power * (expm1_r + 1);
  const V e_minus_one = fma(clamped_power, expm1_r, clamped_power - scale);
  const V e_plus_one = fma(e_minus_one, inverse_scale, 2);
  return copy_sign(e, u) * (e_minus_one * (factor * inverse_scale)) /
         (e_plus_one * e_plus_one * e_plus_one);
}

/// 2^exponent_offset e^-|x|, and 0 for a NaN. Softplus propagates a NaN only through max(x, 0),
/// because the sign of an operation on two NaNs depends on the compiler's operand order.
template <Precision P, class V>
ACTFN_INLINE V softplus_exp(const V& x, int exponent_offset = 0) {
  using T = typename V::Scalar;
  using E = Exponential<V, std::ratio<-1>, P>;
  const auto in_range_mask = abs(x) <= -underflow<T>(exponent_offset);
  return zero_unless(in_range_mask,
                     E::where(in_range_mask, abs(x), static_cast<T>(exponent_offset)).value());
}

/// log(1 + e^-|x|) + addend. If x is NaN, `addend` must propagate it.
template <class V>
ACTFN_INLINE V softplus_tail_plus(const V& x, const V& addend) {
  if constexpr (V::precision == Precision::Reduced) {
    const V e = softplus_exp<Precision::Reduced>(x);
    return fma(e, coefficients::reduced_log1p(e), addend);
  } else {
    // The w of `log1p_ratio` is 1 / (e^|x| + 1 / 2), scaled as in `logistic`.
    const V magnitude = min_propagate_nan(V(-underflow<typename V::Scalar>()), abs(x));
    const V w = 4 / Exponential<V>::of(magnitude).template plus<4>(2);
    return fma(w, log1p_ratio(w), addend);
  }
}

// A product such as x e^u can be normal where e^u is subnormal, so e^u is scaled by 2^12.
inline constexpr int tail_exponent_offset = 12;
inline constexpr double tail_scale = 1 << tail_exponent_offset;

/// Below this x, both x e^x and its derivative are subnormal or 0.
template <class T>
inline constexpr T tail_cutoff = simd::by_type<T>(-91.857, -714.969);

/// x s(u), for u with the sign of x and |u| >= |x|. The result is 0 for u < cutoff.
template <class V>
ACTFN_INLINE V times_logistic(const V& x, const V& u, typename V::Scalar cutoff) {
  using T = typename V::Scalar;
  const auto in_range_mask = not_less(u, cutoff);
  using E = Exponential<V, std::ratio<-1>>;
  V denominator =
      E::where(in_range_mask, min_propagate_nan(u, saturation<T>), T{-tail_exponent_offset})
          .plus(1 / tail_scale);
  if constexpr (simd::native::has_masks)
    denominator = select(in_range_mask, denominator, 1 / tail_scale);
  const V scaled_result = mask_result(in_range_mask, mask_input(in_range_mask, x) / denominator);
  return multiply_else(not_greater(u, saturation<T>), scaled_result, 1 / tail_scale, x);
}

/// The derivative of x s(u), given v = x du/dx: e (1 + v + e) / (1 + e)^2 with e = e^u. Near its
/// root, e is needed to full precision. At saturation, where the caller must clamp v too, the
/// numerator and the denominator round to the same value.
template <class V>
ACTFN_INLINE V times_logistic_derivative(const V& u, const V& v, typename V::Scalar cutoff) {
  using T = typename V::Scalar;
  using E = Exponential<V, std::ratio<1>, Precision::Full>;
  const auto in_range_mask = not_less(u, cutoff);
  const V scaled_exp = mask_result(
      in_range_mask,
      E::where(in_range_mask, min_propagate_nan(u, saturation<T>), T{tail_exponent_offset})
          .value());
  const V numerator =
      multiply_if(in_range_mask, scaled_exp, fma(scaled_exp, 1 / tail_scale, v + 1));
  return numerator / fma(scaled_exp, fma(scaled_exp, 1 / tail_scale, 2), tail_scale);
}

/// The second derivative of x s(u) for an odd function u(x), divided by `decay.root`. That
/// derivative is s'(u) (a - b tanh(|u| / 2)), given a = 2 u' + x u'' and b = |x| u'^2.
template <class V>
ACTFN_INLINE V times_logistic_second(const Decay<V>& decay, const V& a, const V& b) {
  const V& e = decay.e;
  return fma(e, a + b, a - b) * decay.root / fma(e, fma(e, e + 3, 3), 1);
}

}  // namespace math
ACTFN_END
