// Partial loads and stores on x86 that use no mask. portable_memory.hpp gives the reason.
#pragma once

#include "actfn/simd/types.hpp"

ACTFN_QUIET_BEGIN
ACTFN_BEGIN
namespace simd::native {

/// Loads 4, 8 or 16 bytes, one element at a time.
template <std::size_t Bytes, class T>
ACTFN_INLINE __m128 load_elementwise(const T* source) {
  if constexpr (Bytes > sizeof(T)) {
    const __m128 low = load_elementwise<Bytes / 2>(source);
    const __m128 high = load_elementwise<Bytes / 2>(source + Bytes / 2 / sizeof(T));
    return Bytes == 8 ? _mm_unpacklo_ps(low, high) : _mm_movelh_ps(low, high);
  } else {
    __m128 x = sizeof(T) == 4 ? _mm_load_ss(reinterpret_cast<const float*>(source))
                              : _mm_castpd_ps(_mm_load_sd(reinterpret_cast<const double*>(source)));
#ifdef ACTFN_GNU
    asm("" : "+x"(x));  // Prevents merging adjacent loads into one.
#endif
    return x;
  }
}

// Each set bit of the byte count corresponds to one chunk of that size. The last chunk is loaded
// first, and shifted to higher lanes.
template <class T>
ACTFN_INLINE Batch<T> load_unmasked(const T* source, std::size_t count) {
  if (count == lanes<T>) return Batch<T>::load_unaligned(source);
  const std::size_t bytes = count * sizeof(T);
#ifdef __AVX512F__
  // Compilers and Eigen's matrix products store 256 bits at once.
  const auto load_half = [&]() ACTFN_LAMBDA {
    return _mm256_loadu_pd(reinterpret_cast<const double*>(source));
  };
  if (bytes == 32)
    return xsimd::bitwise_cast<T>(Batch<double>(_mm512_zextpd256_pd512(load_half())));
#endif
  const auto locate_chunk = [&](std::size_t size) ACTFN_LAMBDA {
    return source + (bytes & (0 - 2 * size)) / sizeof(T);
  };
  __m128 xmm = _mm_setzero_ps();
  if ((bytes & 4) != 0) xmm = load_elementwise<4>(locate_chunk(4));
  if ((bytes & 8) != 0) xmm = _mm_movelh_ps(load_elementwise<8>(locate_chunk(8)), xmm);
#ifdef __AVX__
  const __m256 ymm = (bytes & 16) != 0
                         ? _mm256_set_m128(xmm, load_elementwise<16>(locate_chunk(16)))
                         : _mm256_zextps128_ps256(xmm);
#endif
#ifdef __AVX512F__
  __m512d zmm = _mm512_zextpd256_pd512(_mm256_castps_pd(ymm));
  if ((bytes & 32) != 0) {
    zmm = _mm512_insertf64x4(_mm512_castpd256_pd512(load_half()), _mm256_castps_pd(ymm), 1);
  }
  return xsimd::bitwise_cast<T>(Batch<double>(zmm));
#elif defined(__AVX__)
  return xsimd::bitwise_cast<T>(Batch<float>(ymm));
#else
  return xsimd::bitwise_cast<T>(Batch<float>(xmm));
#endif
}

template <class T>
ACTFN_INLINE void store_unmasked(T* destination, Batch<T> x, std::size_t count) {
  if (count == lanes<T>) return x.store_unaligned(destination);
  const std::size_t bytes = count * sizeof(T);
  // If the bit `size` is set in `bytes`, stores `size` bytes of `low` and returns `high`. Otherwise
  // returns `low`.
  const auto store_chunk = [&](std::size_t size, auto low, auto high) ACTFN_LAMBDA {
    if ((bytes & size) == 0) return low;
    std::memcpy(destination + (bytes & (0 - 2 * size)) / sizeof(T), &low, size);
    return high;
  };
#ifdef __AVX512F__
  const __m512d zmm = xsimd::bitwise_cast<double>(x);
  if (bytes == 32)
    return _mm256_storeu_pd(reinterpret_cast<double*>(destination), _mm512_castpd512_pd256(zmm));
  const __m256 ymm = _mm256_castpd_ps(
      store_chunk(32, _mm512_castpd512_pd256(zmm), _mm512_extractf64x4_pd(zmm, 1)));
#elif defined(__AVX__)
  const __m256 ymm = as_floats(x);
#endif
#ifdef __AVX__
  __m128 xmm = store_chunk(16, _mm256_castps256_ps128(ymm), _mm256_extractf128_ps(ymm, 1));
#else
  __m128 xmm = as_floats(x);
#endif
  xmm = store_chunk(8, xmm, _mm_movehl_ps(xmm, xmm));
  store_chunk(4, xmm, xmm);
}

#ifndef __AVX2__
template <class T>
ACTFN_INLINE Batch<T> load_partial(const T* source, std::size_t count) {
  return load_unmasked(source, count);
}
#endif

// AVX2's masked store takes about 12 cycles on AMD's processors.
#ifndef __AVX512F__
template <class T>
ACTFN_INLINE void store_partial(T* destination, Batch<T> x, std::size_t count) {
  store_unmasked(destination, x, count);
}
#endif

}  // namespace simd::native
ACTFN_END
ACTFN_QUIET_END
