// The portable conversions, loads and stores of the 16-bit formats.
#pragma once

#include "actfn/simd/portable_memory.hpp"

ACTFN_QUIET_BEGIN
ACTFN_BEGIN
namespace simd::portable {

/// One 16-bit value for each lane of a float batch.
struct Halves {
  std::uint16_t lane[lanes<float>];
};

/// `zero_extend` widens each 16-bit value to 32 bits. `upper_halves` extracts the upper 16 bits of
/// each 32-bit lane.
ACTFN_INLINE Words zero_extend(Halves x) { return Words::load_unaligned(x.lane); }
ACTFN_INLINE Halves upper_halves(Words x) {
  Halves halves{};
  (x >> 16).store_unaligned(halves.lane);
  return halves;
}

ACTFN_INLINE native::Halves load_partial_halves(const void* source, std::size_t count) {
  native::Halves halves{};
  copy_short<sizeof halves>(&halves, source, 2 * count);
  return halves;
}
ACTFN_INLINE void store_partial_halves(void* destination, native::Halves x, std::size_t count) {
  copy_short<sizeof x>(destination, &x, 2 * count);
}
ACTFN_INLINE void stream_halves(void* destination, native::Halves x) {
  std::memcpy(destination, &x, sizeof x);
}

/// Interleaves the upper (or lower) 16 bits of each 32-bit lane of `even` and `odd`.
template <bool Upper>
ACTFN_INLINE Words join_halves(Words even, Words odd) {
  return Upper ? (even >> 16) | (odd & Words(0xffff0000)) : (even & Words(0xffff)) | (odd << 16);
}

/// Whether the target defines `round_pairs`, which rounds to nearest even in each 16-bit lane: it
/// increments `upper` if `lower` > 0x8000, or if `lower` == 0x8000 and `upper` is odd.
inline constexpr bool has_round_pairs = false;
Words round_pairs(Words upper, Words lower);

/// Converts x to bfloat16 with a hardware instruction. Returns false if the target has none, or if
/// it would be incorrect for any lane of x.
ACTFN_INLINE bool try_to_bfloat16(Batch<float> /*x*/, native::Halves& /*result*/) { return false; }

// Rebiases the exponent for float. A subnormal is decoded as (2^-14 + value) - 2^-14.
ACTFN_INLINE Batch<float> from_float16(native::Halves x) {
  const Words bits = native::zero_extend(x);
  const Words rebiased = ((bits & Words(0x7fff)) << 13) + Words(112U << 23);
  const Batch<float> magnitude = as_floats(rebiased);
  const Batch<float> subnormal = as_floats(rebiased + Words(1U << 23)) - Batch<float>(0x1p-14F);
  const Batch<float> finite =
      xsimd::select(magnitude < Batch<float>(0x1p-14F), subnormal, magnitude);
  const Batch<float> result = xsimd::select(magnitude >= Batch<float>(0x1p16F),
                                            as_floats(rebiased | Words(255U << 23)), finite);
  return as_floats(as_bits(result) | ((bits & Words(0x8000)) << 16));
}

// Adding 2^(13 + floor(log2 |x|)) rounds |x| to half precision. It leaves the float16 mantissa in
// the low bits, where the implicit leading 1 carries into the exponent.
ACTFN_INLINE native::Halves to_float16(Batch<float> x) {
  const Batch<float> magnitude = native::min_propagate_nan(xsimd::abs(x), Batch<float>(0x1p16F));
  const Words power =
      as_bits(native::max_propagate_nan(magnitude, Batch<float>(0x1p-14F))) & Words(255U << 23);
  const Words mantissa =
      as_bits(native::optimization_barrier(magnitude + as_floats(power + Words(13U << 23)))) << 16;
  const Words finite = ((power - Words(113U << 23)) << 3) + mantissa;
  const Words sign = as_bits(x) & Words(sign_bit<float>);
  return native::upper_halves(as_bits(native::propagate_nan(x, as_floats(finite | sign))));
}

}  // namespace simd::portable
ACTFN_END
ACTFN_QUIET_END
