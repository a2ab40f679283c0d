// The two 16-bit floating-point formats, for programs that have no types of their own for them.
//
// These types do not depend on compiler flags, so their functions must always be inlined: the
// linker could otherwise share one definition between translation units with different flags.
#pragma once

#include <cstdint>
#include <cstring>

#include "actfn/core/compiler.hpp"

namespace actfn {

/// IEEE 754's half precision. A pointer to another type of that format may be cast to this one.
struct ACTFN_MAY_ALIAS Float16 {
  std::uint16_t bits;

  Float16() = default;

  /// Rounds to nearest, with ties to even.
  ACTFN_EVEN_UNOPTIMISED explicit Float16(float x) : bits() {
    std::uint32_t float_bits = 0;
    std::memcpy(&float_bits, &x, sizeof float_bits);
    const std::uint32_t magnitude = float_bits & 0x7fffffff;
    const std::uint32_t exponent = magnitude >> 23;
    std::uint32_t half_bits = magnitude > 0x7f800000 ? 0x7e00 : exponent > 142 ? 0x7c00 : 0;
    if (exponent >= 102 && exponent <= 142) {
      // A subnormal result discards more bits. A carry out of the mantissa increments the exponent.
      const std::uint32_t shift = exponent < 113 ? 126 - exponent : 13;
      const std::uint32_t unrounded =
          exponent < 113 ? (magnitude & 0x7fffff) | 0x800000 : magnitude - (112U << 23);
      half_bits = (unrounded + (1U << (shift - 1)) - 1 + (unrounded >> shift & 1)) >> shift;
    }
    bits = static_cast<std::uint16_t>((float_bits >> 16 & 0x8000) | half_bits);
  }

  ACTFN_EVEN_UNOPTIMISED explicit operator float() const {
    const std::uint32_t magnitude = bits & 0x7fffU;
    std::uint32_t float_bits = (magnitude << 13) + (magnitude >= 0x7c00 ? 224U << 23 : 112U << 23);
    float x = static_cast<float>(magnitude) * 0x1p-24F;
    if (magnitude < 0x400) std::memcpy(&float_bits, &x, sizeof float_bits);
    float_bits |= (bits & 0x8000U) << 16;
    std::memcpy(&x, &float_bits, sizeof x);
    return x;
  }
};

/// The upper 16 bits of a float. A pointer to another type of that format may be cast to this one.
struct ACTFN_MAY_ALIAS Bfloat16 {
  std::uint16_t bits;

  Bfloat16() = default;

  /// Rounds to nearest, with ties to even.
  ACTFN_EVEN_UNOPTIMISED explicit Bfloat16(float x) : bits() {
    std::uint32_t float_bits = 0;
    std::memcpy(&float_bits, &x, sizeof float_bits);
    const bool is_nan = (float_bits & 0x7fffffff) > 0x7f800000;
    float_bits = is_nan ? float_bits | 0x400000 : float_bits + 0x7fff + (float_bits >> 16 & 1);
    bits = static_cast<std::uint16_t>(float_bits >> 16);
  }

  ACTFN_EVEN_UNOPTIMISED explicit operator float() const {
    const std::uint32_t float_bits = std::uint32_t{bits} << 16;
    float x = 0;
    std::memcpy(&x, &float_bits, sizeof x);
    return x;
  }
};

}  // namespace actfn
