// A 16-bit type with only the interface that the checks require: explicit conversions to and from
// float.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace oracle {

template <int fraction_bits>
class MinimalFloat16 {
 public:
  explicit MinimalFloat16(float x) {
    int magnitude = std::isnan(x) ? infinity_bits + 1 : infinity_bits;
    if (std::isfinite(x)) {
      const int exponent = std::max(std::ilogb(x), 1 - bias);
      const long significand = std::lrint(std::ldexp(std::abs(x), fraction_bits - exponent));
      magnitude = std::min(infinity_bits,
                           (exponent + bias - 1) * implicit_bit + static_cast<int>(significand));
    }
    bits = static_cast<std::uint16_t>(std::signbit(x) ? magnitude + 0x8000 : magnitude);
  }

  explicit operator float() const {
    const int magnitude = bits % 0x8000;
    if (magnitude > infinity_bits) return std::numeric_limits<float>::quiet_NaN();
    const int biased_exponent = std::max(magnitude / implicit_bit, 1);
    const auto significand = static_cast<float>(magnitude - (biased_exponent - 1) * implicit_bit);
    const float x = magnitude == infinity_bits
                        ? std::numeric_limits<float>::infinity()
                        : std::ldexp(significand, biased_exponent - bias - fraction_bits);
    return bits < 0x8000 ? x : -x;
  }

  std::uint16_t bits;

 private:
  static constexpr int implicit_bit = 1 << fraction_bits;
  static constexpr int infinity_bits = 0x8000 - implicit_bit;
  static constexpr int bias = 0x4000 / implicit_bit - 1;
};

using Half = MinimalFloat16<10>;
using Bfloat = MinimalFloat16<7>;

}  // namespace oracle
