// Products for edge cases: a zero factor, no rounding error, or factors of very different
// magnitudes.
#pragma once

#include "actfn/simd/pack.hpp"

ACTFN_BEGIN
namespace math {

/// Any finite number can be added to a number of this magnitude without overflow.
template <class T>
inline constexpr T safe_magnitude = simd::largest<T> /
                                    (simd::Bits<T>{32} << simd::mantissa_bits<T>);

/// a * b, but +0 where a is 0, even if b is infinite or NaN.
template <class V>
ACTFN_INLINE V times_unless_zero(const V& a, const V& b) {
  return multiply_if(a != 0, a, b);
}

/// Tests the bits, so that -ffast-math cannot fold it.
template <class V>
ACTFN_INLINE typename V::Mask is_not_finite(const V& x) {
  constexpr auto field = simd::exponent_field<typename V::Scalar>;
  return bits_equal(bits_and(optimization_barrier(x), field), V::from_bits(field));
}

/// True where x is NaN or |x| is above `limit`. At |x| == limit the result depends on the build.
template <class V>
ACTFN_INLINE typename V::Mask exceeds(const V& x, typename V::Scalar limit) {
  if constexpr (simd::fast_math) return is_not_finite(x) | (abs(x) > limit);
  return not_less(abs(x), limit);
}

/// Whether any lane of x is not finite. It takes one instruction per batch, at the cost of false
/// positives for lanes near the largest finite number.
template <class V>
ACTFN_INLINE bool may_have_overflowed(const V& x) {
  using SingleBatch = simd::Vector<typename V::Scalar>;
  SingleBatch sum = SingleBatch::of(x.part[0]);
  simd::unroll<V::unroll_factor - 1>([&](auto i)
                                         ACTFN_LAMBDA { sum += SingleBatch::of(x.part[i + 1]); });
  return simd::is_unlikely(any(is_not_finite(sum)));
}

/// Small enough not to affect a sum with 1, and large enough that products with it do not
/// underflow.
template <class T>
inline constexpr T negligible = simd::by_type<T>(0x1p-80, 0x1p-400);

/// x^2, for a sum with numbers near 1. With FMA, an addend avoids slow subnormals at no cost.
template <class V>
ACTFN_INLINE V normal_square(const V& x) {
  if constexpr (simd::native::has_fma) return fma(x, x, negligible<typename V::Scalar>);
  return x * x;
}

/// x with the lower half of its significand cleared. The product of two such values is exact.
template <class V>
ACTFN_INLINE V get_high_part(const V& x) {
  using T = typename V::Scalar;
  return bits_and(x, ~simd::Bits<T>{0} << (simd::mantissa_bits<T> / 2 + 1));
}

/// a^2 - b, without rounding the square.
template <class V>
ACTFN_INLINE V square_minus(const V& a, const V& b) {
  if constexpr (simd::native::has_fma) return fms(a, a, b);
  const V high = get_high_part(a);
  return fma(a - high, a + high, fms(high, high, b));
}

/// The rounding error a * b - product, where `product` is the rounded a * b.
template <class V>
ACTFN_INLINE V product_error(const V& a, const V& b, const V& product) {
  if constexpr (simd::native::has_fma) return fms(a, b, product);
  const V a_high = get_high_part(a);
  const V b_high = get_high_part(b);
  return fma(a - a_high, b, fma(a_high, b - b_high, fms(a_high, b_high, product)));
}

/// a * b * c without intermediate overflow or underflow: the factors of largest and smallest
/// magnitude are multiplied first.
template <class V>
ACTFN_INLINE V product_of_three(V a, V b, V c) {
  const auto sort_pair = [](V& smaller, V& larger) ACTFN_LAMBDA {
    const auto swap_mask = abs(smaller) > abs(larger);
    const V first = select(swap_mask, larger, smaller);
    larger = select(swap_mask, smaller, larger);
    smaller = first;
  };
  sort_pair(a, b);
  sort_pair(b, c);
  sort_pair(a, b);
  return a * c * b;
}

}  // namespace math
ACTFN_END
