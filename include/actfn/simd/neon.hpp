// The primitives for AArch64 NEON. The portable_*.hpp headers document each one.
#pragma once

#include "actfn/simd/types.hpp"

ACTFN_BEGIN
namespace simd::native {

inline constexpr const char* name = "neon";
inline constexpr int registers = 32;
// NEON has no memory operands, so constants occupy registers and leave enough for two batches.
inline constexpr std::size_t max_unroll_factor = 2;
inline constexpr bool has_fma = true;

#ifdef ACTFN_GNU
template <class T>
ACTFN_INLINE Batch<T> optimization_barrier(Batch<T> x) {
  asm("" : "+w"(x.data));
  return x;
}
#endif

// xsimd fuses only if __ARM_FEATURE_FMA is defined, which MSVC does not do.
template <class T>
ACTFN_INLINE Batch<T> fma(Batch<T> a, Batch<T> b, Batch<T> c) {
  if constexpr (std::is_same_v<T, float>) {
    return vfmaq_f32(c, a, b);
  } else {
    return vfmaq_f64(c, a, b);
  }
}
template <class T>
ACTFN_INLINE Batch<T> fnma(Batch<T> a, Batch<T> b, Batch<T> c) {
  return native::fma(-a, b, c);
}
template <class T>
ACTFN_INLINE Batch<T> fms(Batch<T> a, Batch<T> b, Batch<T> c) {
  return native::fma(a, b, -c);
}

// xsimd's float division is an estimate.
template <class T>
ACTFN_INLINE Batch<T> quotient(Batch<T> a, Batch<T> b) {
  if constexpr (std::is_same_v<T, float>) {
    return vdivq_f32(a, b);
  } else {
    return vdivq_f64(a, b);
  }
}

// xsimd's float square root is an estimate, and returns NaN for infinity.
template <class T>
ACTFN_INLINE Batch<T> square_root(Batch<T> x) {
  if constexpr (std::is_same_v<T, float>) {
    return vsqrtq_f32(x);
  } else {
    return vsqrtq_f64(x);
  }
}

template <class T>
ACTFN_INLINE Batch<T> min_propagate_nan(Batch<T> x, Batch<T> limit) {
  return (xsimd::min)(x, limit);
}
template <class T>
ACTFN_INLINE Batch<T> max_propagate_nan(Batch<T> x, Batch<T> limit) {
  return (xsimd::max)(x, limit);
}

template <class T>
ACTFN_INLINE Batch<T> as_batch(BatchMask<T> mask) {
  return xsimd::bitwise_cast<T>(Batch<Bits<T>>(mask.data));
}

// A table of eight doubles needs four registers, and its lookup costs as much as the polynomial
// terms that it saves.
template <class T>
inline constexpr int table_bits = sizeof(T) == 4 ? 3 : 0;

/// Bytes `First` and `First + 1` of each of eight evenly spaced entries, grouped by byte position.
template <int First, std::size_t Size, std::size_t... I>
ACTFN_INLINE uint8x16_t extract_byte_planes(const std::uint32_t (&table)[Size],
                                            std::index_sequence<I...>) {
  const auto gather_byte = [&](int byte) ACTFN_LAMBDA {
    return vcreate_u8(((std::uint64_t{table[I * Size / 8] >> 8 * byte & 0xff} << 8 * I) | ...));
  };
  return vcombine_u8(gather_byte(First), gather_byte(First + 1));
}

// TBL looks up bytes. Byte b of entry j is stored at 8 b + j, so each byte index is the low three
// bits of the lane combined with the constant 8 b.
template <class Entry, std::size_t Size>
ACTFN_INLINE Batch<Entry> look_up(const Entry (&table)[Size], [[maybe_unused]] Batch<Entry> index) {
  if constexpr (table_bits<Entry> == 0) {
    return Batch<Entry>(table[0]);
  } else {
    constexpr std::make_index_sequence<8> indices;
    const uint8x16x2_t bytes = {
        {extract_byte_planes<0>(table, indices), extract_byte_planes<2>(table, indices)}};
    const Words low_byte_indices(0x00000000U, 0x04040404U, 0x08080808U, 0x0c0c0c0cU);
    const uint8x16_t low_bytes =
        vqtbl1q_u8(vreinterpretq_u8_u32(index), vreinterpretq_u8_u32(low_byte_indices));
    const uint8x16_t byte_indices =
        vbslq_u8(vdupq_n_u8(7), low_bytes, vreinterpretq_u8_u32(Words(0x18100800)));
    return vreinterpretq_u32_u8(vqtbl2q_u8(bytes, byte_indices));
  }
}

template <std::size_t Bytes>
ACTFN_INLINE Batch<float> swap_groups(Batch<float> x) {
  return Bytes == 4 ? vrev64q_f32(x) : vextq_f32(x, x, 2);
}

template <std::size_t Bytes, bool Odd>
ACTFN_INLINE Batch<float> pair_groups(Batch<float> a, Batch<float> b) {
  if constexpr (Bytes == 4) return Odd ? vtrn2q_f32(a, b) : vtrn1q_f32(a, b);
  const float64x2_t first = vreinterpretq_f64_f32(a);
  const float64x2_t second = vreinterpretq_f64_f32(b);
  return vreinterpretq_f32_f64(Odd ? vtrn2q_f64(first, second) : vtrn1q_f64(first, second));
}

// ZIP and UZP select the same lanes of a and b. If `Pattern` does not, b is permuted first.
template <class Pattern, class T, std::size_t... Lane>
ACTFN_INLINE Batch<T> shuffle_within_segments(Batch<T> a, Batch<T> b,
                                              std::index_sequence<Lane...> /*lanes*/) {
  constexpr std::size_t group = sizeof(T) == 8 || Pattern::is_interleave ? 8 : 4;
  const Batch<float> other =
      Pattern::select_a == Pattern::select_b ? as_floats(b) : swap_groups<group>(as_floats(b));
  if constexpr (sizeof(T) == 8) {
    return xsimd::bitwise_cast<T>(pair_groups<8, Pattern::select_a>(as_floats(a), other));
  } else if constexpr (Pattern::is_interleave) {
    return Pattern::select_a ? vzip2q_f32(a, other) : vzip1q_f32(a, other);
  } else {
    return Pattern::select_a ? vuzp2q_f32(a, other) : vuzp1q_f32(a, other);
  }
}

template <class Lane>
ACTFN_INLINE Batch<Lane> zero_extend_bytes(const std::uint8_t* source) {
  const uint32x4_t words = vmovl_u16(vget_low_u16(vmovl_u8(vld1_u8(source))));
  if constexpr (sizeof(Lane) == 4) {
    return words;
  } else {
    return vmovl_u32(vget_low_u32(words));
  }
}

using Halves = uint16x4_t;

ACTFN_INLINE Words zero_extend(Halves x) { return vmovl_u16(x); }
ACTFN_INLINE Halves upper_halves(Words x) { return vshrn_n_u32(x, 16); }
ACTFN_INLINE Batch<float> from_float16(Halves x) { return vcvt_f32_f16(vreinterpret_f16_u16(x)); }
ACTFN_INLINE Halves to_float16(Batch<float> x) { return vreinterpret_u16_f16(vcvt_f16_f32(x)); }

}  // namespace simd::native
ACTFN_END
