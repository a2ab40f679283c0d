// The primitives for AVX-512F and its BW, DQ and VL extensions. The portable_*.hpp headers document
// each one.
#pragma once

#include "actfn/simd/x86.hpp"

ACTFN_QUIET_BEGIN
ACTFN_BEGIN
namespace simd::native {

inline constexpr const char* name = "avx512";
inline constexpr int registers = 32;
inline constexpr bool has_fast_masked_moves = true;
#ifdef __OPTIMIZE__
inline constexpr bool has_masks = !ACTFN_MAY_REASSOCIATE;
#endif

template <class T>
ACTFN_INLINE BatchMask<T> not_less(Batch<T> a, Batch<T> b) {
  using Register = typename BatchMask<T>::register_type;
  if constexpr (std::is_same_v<T, float>) {
    return Register{_mm512_cmp_ps_mask(a, b, _CMP_NLT_UQ)};
  } else {
    return Register{_mm512_cmp_pd_mask(a, b, _CMP_NLT_UQ)};
  }
}

template <class T>
ACTFN_INLINE Batch<T> zero_unless(BatchMask<T> mask, Batch<T> x) {
  ACTFN_RETURN_MM(maskz_mov, mask.data, x)
}
template <class T>
ACTFN_INLINE Batch<T> zero_if(BatchMask<T> mask, Batch<T> x) {
  ACTFN_RETURN_MM(mask_mov, x, mask.data, Batch<T>(0))
}

/// Selects by the floating-point class of x. The hex digits of `Choices`, least significant first,
/// apply to: quiet NaN, signalling NaN, zero, one, -inf, +inf, negative, positive. Digit 0 selects
/// `y`, 2 selects NaN and 8 selects zero.
template <unsigned Choices, class T>
ACTFN_INLINE Batch<T> select_by_class(Batch<T> x, Batch<T> y) {
  ACTFN_RETURN_MM(fixupimm, y, x, _mm512_set1_epi32(static_cast<int>(Choices)), 0)
}
template <class T>
ACTFN_INLINE Batch<T> propagate_nan(Batch<T> x, Batch<T> y) {
  return select_by_class<0x00000022>(x, y);
}
template <class T>
ACTFN_INLINE Batch<T> if_positive(Batch<T> x, Batch<T> y) {
  return select_by_class<0x08080822>(x, y);
}

template <class T>
inline constexpr int table_bits = sizeof(T) == 4 ? 5 : 4;

template <class Entry, std::size_t Size>
ACTFN_INLINE Batch<Entry> look_up(const Entry (&table)[Size], Batch<Entry> index) {
  const __m512i low = _mm512_loadu_si512(table);
  const __m512i high = _mm512_loadu_si512(table + Size / 2);
  return sizeof(Entry) == 4 ? _mm512_permutex2var_epi32(low, index, high)
                            : _mm512_permutex2var_epi64(low, index, high);
}

template <std::size_t Bytes>
ACTFN_INLINE Batch<float> swap_groups(Batch<float> x) {
  if constexpr (Bytes <= 8) return swap_within_segments<Bytes>(x);
  return _mm512_shuffle_f32x4(x, x, Bytes == 16 ? 0xb1 : 0x4e);
}

/// Lane i is lane `Index[i]` of the concatenation of a and b.
template <std::size_t... Index, class T>
ACTFN_INLINE Batch<T> permute(Batch<T> a, Batch<T> b) {
  ACTFN_RETURN_MM(permutex2var, a, _mm512_loadu_si512(lane_list<Bits<T>, Index...>), b)
}

template <std::size_t Group, bool Odd, std::size_t... Lane>
ACTFN_INLINE Batch<float> pair_lanes(Batch<float> a, Batch<float> b, std::index_sequence<Lane...>) {
  return permute<((Lane & ~Group) + (Odd ? Group : 0) + (Lane & Group ? 16 : 0))...>(a, b);
}
template <std::size_t Bytes, bool Odd>
ACTFN_INLINE Batch<float> pair_groups(Batch<float> a, Batch<float> b) {
  return pair_lanes<Bytes / 4, Odd>(a, b, std::make_index_sequence<16>());
}

template <class Pattern, class T, std::size_t... Lane>
ACTFN_INLINE Batch<T> shuffle_segments(Batch<T> a, Batch<T> b, std::index_sequence<Lane...>) {
  constexpr std::size_t segment_lanes = lanes<T> / segment_count;
  return permute<(Pattern::get_source_index(Lane / segment_lanes, segment_count) * segment_lanes +
                  Lane % segment_lanes)...>(a, b);
}

template <class T>
ACTFN_INLINE Batch<T> load_quads(const T* source, std::ptrdiff_t stride) {
  if constexpr (sizeof(T) == 4) {
    __m512 result = _mm512_broadcast_f32x4(_mm_loadu_ps(source));
    result = _mm512_mask_broadcast_f32x4(result, 0x00f0, _mm_loadu_ps(source + stride));
    result = _mm512_mask_broadcast_f32x4(result, 0x0f00, _mm_loadu_ps(source + 2 * stride));
    return _mm512_mask_broadcast_f32x4(result, 0xf000, _mm_loadu_ps(source + 3 * stride));
  } else {
    return _mm512_insertf64x4(_mm512_castpd256_pd512(_mm256_loadu_pd(source)),
                              _mm256_loadu_pd(source + stride), 1);
  }
}

template <std::size_t Quad, class T>
ACTFN_INLINE void store_quad(T* destination, Batch<T> x) {
  if constexpr (sizeof(T) == 4) {
    _mm_storeu_ps(destination, _mm512_maskz_extractf32x4_ps(0xff, x, Quad));
  } else {
    _mm256_storeu_pd(destination, _mm512_maskz_extractf64x4_pd(0xff, x, Quad));
  }
}

template <class T>
ACTFN_INLINE auto make_prefix_mask(std::size_t count) {
  return static_cast<std::conditional_t<sizeof(T) == 4, __mmask16, __mmask8>>((1U << count) - 1);
}
template <class T>
ACTFN_INLINE Batch<T> load_partial(const T* source, std::size_t count) {
  ACTFN_RETURN_MM(maskz_loadu, make_prefix_mask<T>(count), source)
}
template <class T>
ACTFN_INLINE void store_partial(T* destination, Batch<T> x, std::size_t count) {
  ACTFN_RETURN_MM(mask_storeu, destination, make_prefix_mask<T>(count), x)
}
template <class T>
ACTFN_INLINE Batch<T> fill_after(Batch<T> x, std::size_t count, Batch<T> fill) {
  ACTFN_RETURN_MM(mask_mov, fill, make_prefix_mask<T>(count), x)
}

template <std::size_t Half, class T, std::size_t... Lane>
ACTFN_INLINE void store_half_stride2(T* destination, Batch<T> x,
                                     std::index_sequence<Lane...> /*lanes*/) {
  const auto even = static_cast<decltype(make_prefix_mask<T>(0))>(0x5555 >> (16 - lanes<T>));
  const Batch<T> doubled = permute<((Lane + Half * lanes<T>) / 2)...>(x, x);
  ACTFN_RETURN_MM(mask_storeu, destination + Half * lanes<T>, even, doubled)
}
template <class T>
ACTFN_INLINE void store_stride2(T* destination, Batch<T> x) {
  store_half_stride2<0>(destination, x, std::make_index_sequence<lanes<T>>());
  store_half_stride2<1>(destination, x, std::make_index_sequence<lanes<T>>());
}

template <std::size_t Bytes>
ACTFN_INLINE Batch<float> load_low(const float* source) {
  if constexpr (Bytes == 16) return _mm512_zextps128_ps512(_mm_loadu_ps(source));
  return _mm512_castpd_ps(_mm512_zextpd256_pd512(_mm256_castps_pd(_mm256_loadu_ps(source))));
}

using Halves = __m256i;

ACTFN_INLINE Words zero_extend(Halves x) { return _mm512_cvtepu16_epi32(x); }
ACTFN_INLINE Halves upper_halves(Words x) { return _mm512_cvtepi32_epi16(x >> 16); }
ACTFN_INLINE Batch<float> from_float16(Halves x) { return _mm512_cvtph_ps(x); }
ACTFN_INLINE Halves to_float16(Batch<float> x) {
  return _mm512_maskz_cvtps_ph(0xffff, x, _MM_FROUND_TO_NEAREST_INT);
}
ACTFN_INLINE void stream_halves(void* destination, Halves x) {
  _mm256_stream_si256(static_cast<Halves*>(destination), x);
}

#ifdef ACTFN_WHOLE_AVX512
template <bool Upper>
ACTFN_INLINE Words join_halves(Words even, Words odd) {
  const __m512i swap = _mm512_set4_epi32(0x0d0c0f0e, 0x09080b0a, 0x05040706, 0x01000302);
  return Upper ? _mm512_mask_shuffle_epi8(odd, 0x3333333333333333, even, swap)
               : _mm512_mask_shuffle_epi8(even, 0xcccccccccccccccc, odd, swap);
}

ACTFN_INLINE Halves load_partial_halves(const void* source, std::size_t count) {
  return _mm256_maskz_loadu_epi16(make_prefix_mask<float>(count), source);
}
ACTFN_INLINE void store_partial_halves(void* destination, Halves x, std::size_t count) {
  _mm256_mask_storeu_epi16(destination, make_prefix_mask<float>(count), x);
}

#ifdef __AVX512BF16__
// The instruction alters some NaNs and flushes subnormals, which f(x) = x must preserve.
ACTFN_INLINE bool try_to_bfloat16(Batch<float> x, Halves& result) {
  constexpr int subnormal_or_nan = 0xa1;
  if (is_unlikely(_mm512_fpclass_ps_mask(x, subnormal_or_nan) != 0)) return false;
  result = reinterpret_cast<__m256i>(_mm512_cvtneps_pbh(x));
  return true;
}
#endif
#endif

}  // namespace simd::native
ACTFN_END
ACTFN_QUIET_END
