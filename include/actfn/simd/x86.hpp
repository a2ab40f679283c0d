// The primitives that SSE2, AVX and AVX-512 share. The portable_*.hpp headers document each one.
#pragma once

#include "actfn/simd/x86_unmasked.hpp"

#if defined(__AVX512F__)
#define ACTFN_MM(name) _mm512_##name
#elif defined(__AVX__)
#define ACTFN_MM(name) _mm256_##name
#else
#define ACTFN_MM(name) _mm_##name
#endif

/// Returns the result of the intrinsic `name` for the target's vector width and the enclosing `T`.
#define ACTFN_RETURN_MM(name, ...)           \
  if constexpr (std::is_same_v<T, float>) {  \
    return ACTFN_MM(name##_ps)(__VA_ARGS__); \
  } else {                                   \
    return ACTFN_MM(name##_pd)(__VA_ARGS__); \
  }

ACTFN_QUIET_BEGIN
ACTFN_BEGIN
namespace simd::native {

inline constexpr std::size_t segment_count = sizeof(Batch<float>) / 16;

#ifdef ACTFN_GNU
template <class T>
ACTFN_INLINE Batch<T> optimization_barrier(Batch<T> x) {
  asm("" : "+v"(x.data));
  return x;
}

#if ACTFN_MAY_INVERT
#ifdef __AVX__
#define ACTFN_DIVIDE(suffix) \
  asm("vdiv" suffix " {%2, %1, %0|%0, %1, %2}" : "=v"(a.data) : "v"(a.data), "v"(b.data))
#else
#define ACTFN_DIVIDE(suffix) asm("div" suffix " {%1, %0|%0, %1}" : "+x"(a.data) : "x"(b.data))
#endif
template <class T>
ACTFN_INLINE Batch<T> divide(Batch<T> a, Batch<T> b) {
  if constexpr (std::is_same_v<T, float>) {
    ACTFN_DIVIDE("ps");
  } else {
    ACTFN_DIVIDE("pd");
  }
  return a;
}
#undef ACTFN_DIVIDE
#endif
#endif

#if defined(ACTFN_HAS_FMA) || defined(__AVX512F__)
inline constexpr bool has_fma = true;

template <class T>
ACTFN_INLINE Batch<T> fma(Batch<T> a, Batch<T> b, Batch<T> c) {
  ACTFN_RETURN_MM(fmadd, a, b, c)
}
template <class T>
ACTFN_INLINE Batch<T> fnma(Batch<T> a, Batch<T> b, Batch<T> c) {
  ACTFN_RETURN_MM(fnmadd, a, b, c)
}
template <class T>
ACTFN_INLINE Batch<T> fms(Batch<T> a, Batch<T> b, Batch<T> c) {
  ACTFN_RETURN_MM(fmsub, a, b, c)
}
#endif

template <class T>
ACTFN_INLINE Batch<T> min_propagate_nan(Batch<T> x, Batch<T> limit) {
  ACTFN_RETURN_MM(min, limit, x)
}
template <class T>
ACTFN_INLINE Batch<T> max_propagate_nan(Batch<T> x, Batch<T> limit){ACTFN_RETURN_MM(max, limit, x)}

ACTFN_INLINE void finish_streaming() {
  _mm_sfence();
}
template <class T>
ACTFN_INLINE void stream(T* destination, Batch<T> x) {
  ACTFN_RETURN_MM(stream, destination, x)
}

#ifdef __AVX2__
template <class Lane>
ACTFN_INLINE Batch<Lane> zero_extend_bytes(const std::uint8_t* source) {
  std::uint64_t low = 0;
  std::memcpy(&low, source, lanes<Lane> < 8 ? lanes<Lane> : 8);
  const __m128i bytes = lanes<Lane> > 8 ? _mm_loadu_si128(reinterpret_cast<const __m128i*>(source))
                                        : _mm_set_epi64x(0, static_cast<long long>(low));
  return sizeof(Lane) == 4 ? ACTFN_MM(cvtepu8_epi32)(bytes) : ACTFN_MM(cvtepu8_epi64)(bytes);
}
#endif

template <std::size_t Bytes>
ACTFN_INLINE Batch<float> swap_within_segments(Batch<float> x) {
  return ACTFN_MM(shuffle_ps)(x, x, Bytes == 4 ? 0xb1 : 0x4e);
}

template <class Pattern, class T, std::size_t... Lane>
ACTFN_INLINE Batch<T> shuffle_within_segments(Batch<T> a, Batch<T> b,
                                              std::index_sequence<Lane...> /*lanes*/) {
  if constexpr (std::is_same_v<T, double>) {
    constexpr int control = ((Pattern::get_source_index(Lane % 2, 2) % 2 << Lane) + ...);
    return ACTFN_MM(shuffle_pd)(a, b, control);
  } else if constexpr (Pattern::is_interleave) {
    if constexpr (Pattern::select_a != Pattern::select_b) b = swap_within_segments<8>(b);
    return Pattern::select_a ? ACTFN_MM(unpackhi_ps)(a, b) : ACTFN_MM(unpacklo_ps)(a, b);
  } else {
    constexpr int control = (Pattern::select_a ? 0x0d : 0x08) + (Pattern::select_b ? 0xd0 : 0x80);
    return ACTFN_MM(shuffle_ps)(a, b, control);
  }
}

#if defined(ACTFN_WHOLE_AVX512) || (defined(__AVX2__) && !defined(__AVX512F__))
inline constexpr bool has_round_pairs = true;

// The saturating addition and the maximum prevent the bits of a NaN from wrapping around.
ACTFN_INLINE Words round_pairs(Words upper, Words lower) {
  const Words one(0x00010001);
  const Words above_half = ACTFN_MM(subs_epu16)(lower | (upper & one), Words(0x80008000));
  return ACTFN_MM(max_epu16)(ACTFN_MM(adds_epi16)(upper, ACTFN_MM(min_epu16)(above_half, one)),
                             upper);
}
#endif

}  // namespace simd::native
ACTFN_END
ACTFN_QUIET_END
