// The primitives for 128-bit x86. The portable_*.hpp headers document each one.
#pragma once

#include "actfn/simd/x86.hpp"

ACTFN_BEGIN
namespace simd::native {

template <class T>
ACTFN_INLINE BatchMask<T> not_less(Batch<T> a, Batch<T> b) {
  ACTFN_RETURN_MM(cmpnlt, a, b)
}

// xsimd's cast takes two more instructions.
template <class T>
ACTFN_INLINE Batch<T> as_batch(BatchMask<T> mask) {
  return mask.data;
}

template <std::size_t Bytes>
ACTFN_INLINE Batch<float> swap_groups(Batch<float> x) {
  return swap_within_segments<Bytes>(x);
}

template <std::size_t Bytes, bool Odd>
ACTFN_INLINE Batch<float> pair_groups(Batch<float> a, Batch<float> b) {
  if constexpr (Bytes == 8) return Odd ? _mm_movehl_ps(b, a) : _mm_movelh_ps(a, b);
  const __m128 both = _mm_shuffle_ps(a, b, Odd ? 0xdd : 0x88);
  return _mm_shuffle_ps(both, both, 0xd8);
}

using Halves = std::int64_t;

ACTFN_INLINE Words zero_extend(Halves x) {
  return _mm_unpacklo_epi16(_mm_set_epi64x(0, x), _mm_setzero_si128());
}
ACTFN_INLINE Halves upper_halves(Words x) {
  const __m128i low = _mm_srai_epi32(x, 16);
  const __m128i packed = _mm_packs_epi32(low, low);
  Halves halves = 0;
  std::memcpy(&halves, &packed, sizeof halves);
  return halves;
}

}  // namespace simd::native
ACTFN_END
