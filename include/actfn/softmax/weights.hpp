// The arithmetic from logits to weights.
//
// The weight of a logit x is max_weight * e^((x - maximum) / temperature), so none overflows.
#pragma once

#include "actfn/core/options.hpp"
#include "actfn/math/log.hpp"

ACTFN_BEGIN
namespace detail {

/// Weights are scaled up, since those that would underflow can add up to a normal number.
inline constexpr int weight_exponent_offset = 30;
inline constexpr double max_weight = 1 << weight_exponent_offset;

/// If a slice's weights add up to less than this, its one largest element is *dominant*. Its
/// probability may then be so close to 1 that formulas must avoid computing 1 - p.
inline constexpr double dominance_limit = 1.875 * max_weight;

/// A temperature of 2^-62 to 2^62, and the constants that the passes derive from it.
template <class T>
struct Temperature {
  constexpr Temperature() = default;
  explicit constexpr Temperature(T temperature)
      : value(temperature),
        inverse(1 / temperature),
        base_two_rate(static_cast<T>(1 / math::ln2 / temperature)) {}

  static constexpr Temperature from_inverse(T inverse) {
    Temperature temperature(1 / inverse);
    temperature.inverse = inverse;
    temperature.base_two_rate = static_cast<T>(1 / math::ln2 * inverse);
    return temperature;
  }

  T value = 1;
  T inverse = 1;
  T base_two_rate = static_cast<T>(1 / math::ln2);
};

/// Returns -largest, hidden from a compiler that was told that there are no infinities.
template <class V>
ACTFN_INLINE V get_lowest() {
  return optimization_barrier(V(-simd::largest<typename V::Scalar>));
}

/// Whether x is not -inf. NaN counts as unmasked.
template <class V>
ACTFN_INLINE typename V::Mask is_unmasked(const V& x) {
  return not_less(x, get_lowest<V>());
}

/// Returns what to subtract from the logits. In a fully masked slice, -inf - -inf would be NaN.
template <class V>
ACTFN_INLINE V get_origin(const V& maximum) {
  return max_propagate_nan(maximum, get_lowest<V>());
}

/// Returns (x - maximum) / 2, which cannot overflow, and is 0 if both are +inf.
template <class V>
ACTFN_INLINE V get_half_difference(const V& x, const V& maximum) {
  const V origin = get_origin(maximum);
  return zero_unless(x != origin, fms(x, 0.5, origin * 0.5));
}

/// What the passes over one block need to know of the slices, besides each maximum.
template <class T>
struct ShiftedLogits {
  /// The weight is exactly 0 from a logit of -inf, and `max_weight` from the maximum. One below the
  /// smallest normal number may be any subnormal.
  template <Accuracy A, class V>
  ACTFN_INLINE V compute_weight(const V& x, const V& maximum) const {
    constexpr auto precision =
        A == Accuracy::Full ? simd::Precision::Full : simd::Precision::Reduced;
    // At this difference the exponent field of the result is 0.
    constexpr T min_exponent = -simd::exponent_bias<T> - weight_exponent_offset;
    const T min_difference = min_exponent * static_cast<T>(math::ln2) * temperature.value;
    V difference = x - get_origin(maximum);
    if (simd::is_rare_case(has_large_maximum))
      difference = zero_unless(x != get_origin(maximum), difference);
    return math::Exponential<V, math::BaseTwo, precision>::of_product(
               max_propagate_nan(difference, min_difference), temperature.base_two_rate,
               weight_exponent_offset)
        .value();
  }

  /// Returns (x - maximum) / temperature - subtrahend. Both branches give the same bits.
  template <class V>
  ACTFN_INLINE V shift_and_subtract(const V& x, const V& maximum, const V& subtrahend) const {
    if (simd::is_rare_case(has_large_maximum)) {
      return fms(get_half_difference(x, maximum), 2 * temperature.inverse, subtrahend);
    }
    return fms(x - get_origin(maximum), temperature.inverse, subtrahend);
  }

  /// Returns factor * (x - maximum) / temperature. It is 0 where `factor` is, and overflows only if
  /// the exact result does.
  template <class V>
  ACTFN_INLINE V shift_and_multiply(const V& x, const V& maximum, const V& factor) const {
    const V half = zero_unless(factor != 0, get_half_difference(x, maximum));
    if (!simd::is_rare_case(temperature.inverse != 1)) return half * factor * 2;
    const auto is_large = abs(half) > 1;
    const V inverse = temperature.inverse;
    // A large difference meets the smaller of the two other factors first.
    const auto swaps = is_large & (abs(factor) < inverse);
    return half * select(swaps, factor, inverse) * select(swaps, inverse, factor) * 2;
  }

  Temperature<T> temperature;
  /// Whether any slice's maximum is +inf, or so large that x - maximum could overflow.
  bool has_large_maximum;
};

/// Multiplies weights by multiplier * factor / total, with no overflow or underflow on the way. A
/// result is +0 if it, or the probability, would be subnormal: that would slow the caller's next
/// matrix product.
template <class V>
struct WeightScale {
  using T = typename V::Scalar;

  /// For the probabilities themselves. The total is 0 in a fully masked slice.
  static ACTFN_INLINE WeightScale for_total(const V& total) {
    constexpr T min_probability =
        simd::smallest_normal<T> * (1 + 2 * std::numeric_limits<T>::epsilon());
    const V divisor = max_propagate_nan(total, 1);
    return {divisor * min_probability, 1 / divisor, 1};
  }

  static ACTFN_INLINE WeightScale for_total(const V& total, const V& multiplier, const V& factor) {
    const WeightScale unit = for_total(total);
    const V rate = multiplier * factor;
    const auto has_overflowed = math::is_not_finite(rate);
    const auto is_extreme = math::exceeds(rate, 0x1p60F) | ((abs(rate) < 0x1p-60F) & (rate != 0));
    const V magnitude = select(has_overflowed, 1, clamp(abs(rate), simd::smallest_normal<T>, 1));
    return {unit.min_weight / magnitude,
            select(is_extreme, select(has_overflowed, multiplier, 1), rate) * unit.scale,
            select(is_extreme, select(has_overflowed, factor, rate), 1)};
  }

  /// The result has yet to be multiplied by `final_scale`. Adding 0 turns -0 into +0.
  ACTFN_INLINE V apply_first(const V& weight) const {
    return fma(zero_unless(weight >= min_weight, weight), scale, 0);
  }
  ACTFN_INLINE V apply(const V& weight) const {
    return math::times_unless_zero(apply_first(weight), final_scale);
  }

  V min_weight;
  /// NaN if the slice has a NaN.
  V scale;
  /// 1, or the part of the rate that would take `scale` out of the normal numbers.
  V final_scale;
};

}  // namespace detail
ACTFN_END
