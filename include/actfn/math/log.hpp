// Logarithms.
#pragma once

#include "actfn/math/exp.hpp"

ACTFN_BEGIN
namespace math {

/// log(1 + x) / w for x <= 1, where w = x / (1 + x / 2) and so log(1 + x) = 2 atanh(w / 2).
template <class V>
ACTFN_INLINE V log1p_ratio(const V& w) {
  // The addend prevents a subnormal square, which is slow.
  return coefficients::log1p<typename V::Scalar>(fma(w, w, 0x1p-80));
}

/// log(1 + x) for finite x >= 0, as n ln 2 + log(1 + f) with 1 + x = 2^n (1 + f).
template <class V>
ACTFN_INLINE V log1p(const V& x) {
  using T = typename V::Scalar;
  const V power = bits_and(x + 1, simd::exponent_field<T>);
  const V inverse = bits_subtract(V::from_bits(simd::to_bits(T{1}) * 2), power);
  const V n = bits_add(bits_right(power, simd::mantissa_bits<T>), V(magic_bias<T>)) -
              (magic_bias<T> + simd::exponent_bias<T>);
  const V f = fma(x, inverse, inverse - 1);
  const V w = f / fma(f, 0.5, 1);
  return fma(w, log1p_ratio(w), n * ln2);
}

/// log(x) for any x, as n ln 2 + log(m) with x = 2^n m and m in [sqrt(1/2), sqrt(2)).
template <class V>
ACTFN_INLINE V log_full_range(const V& x) {
  using T = typename V::Scalar;
  constexpr int subnormal_shift = simd::mantissa_bits<T>;
  const auto is_positive_finite = (x > 0) & !is_not_finite(x);
  const auto is_subnormal = x < simd::smallest_normal<T>;
  const V positive = select(is_positive_finite, x, 1);
  const V normal = positive * select(is_subnormal, simd::power_of_two<T>(subnormal_shift), 1);
  // With this offset, the exponent field increases at sqrt(2).
  const V offset = bits_subtract(V(1), V(0.7071067811865476));
  const V power = bits_and(bits_add(normal, offset), simd::exponent_field<T>);
  const V biased_n = bits_add(bits_right(power, simd::mantissa_bits<T>), V(magic_bias<T>));
  const V n =
      biased_n - select(is_subnormal, magic_bias<T> + simd::exponent_bias<T> + subnormal_shift,
                        magic_bias<T> + simd::exponent_bias<T>);
  const V f = bits_subtract(normal, bits_subtract(power, V(1))) - 1;
  const V w = f / fma(f, 0.5, 1);
  const V result = fma(n, ln2_high<T>, fma(w, log1p_ratio(w), n * ln2_low<T>));
  return select(is_positive_finite, result,
                select(x == 0, V::minus_infinity(), select(x < 0, simd::get_nan<T>(), x)));
}

}  // namespace math
ACTFN_END
