// The primitives for AVX and AVX2. The portable_*.hpp headers document each one.
#pragma once

#include "actfn/simd/x86.hpp"

ACTFN_BEGIN
namespace simd::native {

template <class T>
ACTFN_INLINE BatchMask<T> not_less(Batch<T> a, Batch<T> b) {
  ACTFN_RETURN_MM(cmp, a, b, _CMP_NLT_UQ)
}

// xsimd's cast takes two more instructions.
template <class T>
ACTFN_INLINE Batch<T> as_batch(BatchMask<T> mask) {
  return mask.data;
}

template <std::size_t Bytes>
ACTFN_INLINE Batch<float> load_low(const float* source) {
  return _mm256_zextps128_ps256(_mm_loadu_ps(source));
}

template <std::size_t Bytes>
ACTFN_INLINE Batch<float> swap_groups(Batch<float> x) {
  if constexpr (Bytes <= 8) return swap_within_segments<Bytes>(x);
  return _mm256_permute2f128_ps(x, x, 1);
}

template <std::size_t Bytes, bool Odd>
ACTFN_INLINE Batch<float> pair_groups(Batch<float> a, Batch<float> b) {
  if constexpr (Bytes == 16) return _mm256_permute2f128_ps(a, b, Odd ? 0x31 : 0x20);
  if constexpr (Bytes == 8) return _mm256_shuffle_ps(a, b, Odd ? 0xee : 0x44);
  return Odd ? _mm256_blend_ps(_mm256_movehdup_ps(a), b, 0xaa)
             : _mm256_blend_ps(a, _mm256_moveldup_ps(b), 0xaa);
}

template <class T>
ACTFN_INLINE Batch<T> load_quads(const T* source, [[maybe_unused]] std::ptrdiff_t stride) {
  if constexpr (sizeof(T) == 4) {
    return _mm256_loadu2_m128(source + stride, source);
  } else {
    return _mm256_loadu_pd(source);
  }
}

template <std::size_t Quad, class T>
ACTFN_INLINE void store_quad(T* destination, Batch<T> x) {
  if constexpr (sizeof(T) == 4) {
    _mm_storeu_ps(destination, _mm256_extractf128_ps(x, Quad));
  } else {
    _mm256_storeu_pd(destination, x);
  }
}

#ifdef __AVX2__
inline constexpr const char* name = "avx2";

template <class T>
inline constexpr int table_bits = 3;

/// Bits [Shift, Shift + 32) of each of eight evenly spaced entries of `table`.
template <int Shift, class Entry, std::size_t Size, std::size_t... I>
ACTFN_INLINE __m256i extract_table_words(const Entry (&table)[Size], std::index_sequence<I...>) {
  return _mm256_setr_epi32(static_cast<int>(table[I * Size / 8] >> Shift)...);
}

template <class Entry, std::size_t Size>
ACTFN_INLINE Batch<Entry> look_up(const Entry (&table)[Size], Batch<Entry> index) {
  constexpr std::make_index_sequence<8> indices;
  if constexpr (sizeof(Entry) == 4) {
    return _mm256_permutevar8x32_epi32(extract_table_words<0>(table, indices), index);
  } else {
    const __m256i duplicated = _mm256_shuffle_epi32(index, 0xa0);
    return _mm256_blend_epi32(
        _mm256_permutevar8x32_epi32(extract_table_words<0>(table, indices), duplicated),
        _mm256_permutevar8x32_epi32(extract_table_words<32>(table, indices), duplicated), 0xaa);
  }
}

template <class T>
ACTFN_INLINE __m256i make_prefix_mask(std::size_t count) {
  return _mm256_cmpgt_epi32(_mm256_set1_epi32(static_cast<int>(count * sizeof(T) / 4)),
                            _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}
template <class T>
ACTFN_INLINE Batch<T> load_partial(const T* source, std::size_t count) {
  ACTFN_RETURN_MM(maskload, source, make_prefix_mask<T>(count))
}

template <class T>
ACTFN_INLINE Batch<T> fill_after(Batch<T> x, std::size_t count, Batch<T> fill) {
  ACTFN_RETURN_MM(blendv, fill, x, xsimd::bitwise_cast<T>(Words(make_prefix_mask<T>(count))))
}

using Halves = __m128i;

ACTFN_INLINE Words zero_extend(Halves x) { return _mm256_cvtepu16_epi32(x); }
ACTFN_INLINE Halves upper_halves(Words x) {
  const __m256i low = x >> 16;
  return _mm_packus_epi32(_mm256_castsi256_si128(low), _mm256_extracti128_si256(low, 1));
}

template <bool Upper>
ACTFN_INLINE Words join_halves(Words even, Words odd) {
  return _mm256_blend_epi16(Upper ? even >> 16 : even, Upper ? odd : odd << 16, 0xaa);
}

// Loads complete 32-bit pairs with a mask. If `count` is odd, blends in the last element.
ACTFN_INLINE Halves load_partial_halves(const void* source, std::size_t count) {
  const __m128i pairs = _mm_maskload_epi32(
      static_cast<const int*>(source), _mm256_castsi256_si128(make_prefix_mask<float>(count / 2)));
  if (count % 2 == 0) return pairs;
  std::int16_t last = 0;
  std::memcpy(&last, static_cast<const char*>(source) + 2 * (count - 1), sizeof last);
  const __m128i is_last = _mm_cmpeq_epi16(_mm_set1_epi16(static_cast<std::int16_t>(count)),
                                          _mm_setr_epi16(1, 2, 3, 4, 5, 6, 7, 8));
  return _mm_blendv_epi8(pairs, _mm_set1_epi16(last), is_last);
}

ACTFN_INLINE void stream_halves(void* destination, Halves x) {
  _mm_stream_si128(static_cast<Halves*>(destination), x);
}

#ifdef ACTFN_HAS_F16C
ACTFN_INLINE Batch<float> from_float16(Halves x) { return _mm256_cvtph_ps(x); }
ACTFN_INLINE Halves to_float16(Batch<float> x) {
  return _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT);
}
#endif
#endif

}  // namespace simd::native
ACTFN_END
