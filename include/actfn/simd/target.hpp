// The inline namespace that separates builds with different compiler flags.
//
// Translation units with different flags must not share a symbol, or the linker could give one of
// them code compiled for the other. So all code that depends on the flags is in an inline namespace
// named after them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "actfn/core/version.hpp"
#include "actfn/simd/batches.hpp"

// MSVC defines no macros for FMA and F16C, which /arch:AVX2 enables.
#if defined(__FMA__) || (defined(__AVX2__) && !defined(ACTFN_GNU))
#define ACTFN_HAS_FMA
#endif
#if defined(__F16C__) || (defined(__AVX2__) && !defined(ACTFN_GNU))
#define ACTFN_HAS_F16C
#endif

#if defined(__AVX512DQ__) && defined(__AVX512BW__) && defined(__AVX512VL__)
#define ACTFN_WHOLE_AVX512
#endif

// Emscripten can emulate x86 and NEON intrinsics, so WebAssembly is tested first.
#if XSIMD_WITH_EMULATED
#define ACTFN_TAG_SET emulated
#elif XSIMD_WITH_WASM
#define ACTFN_TAG_SET wasm
#elif defined(ACTFN_WHOLE_AVX512) && defined(__AVX512BF16__)
#define ACTFN_TAG_SET avx512bf16
#elif defined(ACTFN_WHOLE_AVX512) && defined(__AVX512VBMI__)
#define ACTFN_TAG_SET avx512vbmi
#elif defined(ACTFN_WHOLE_AVX512)
#define ACTFN_TAG_SET avx512
#elif defined(__AVX512F__)
#define ACTFN_TAG_SET avx512f
#elif defined(__AVX2__)
#define ACTFN_TAG_SET avx2
#elif defined(__AVX__)
#define ACTFN_TAG_SET avx
#elif defined(__SSE4_2__)
#define ACTFN_TAG_SET sse42
#elif defined(__SSE4_1__)
#define ACTFN_TAG_SET sse41
#elif defined(__SSSE3__)
#define ACTFN_TAG_SET ssse3
#elif defined(__SSE3__)
#define ACTFN_TAG_SET sse3
#elif XSIMD_WITH_SSE2
#define ACTFN_TAG_SET sse2
#elif XSIMD_WITH_SVE
#define ACTFN_TAG_SET sve
#elif XSIMD_WITH_NEON64
#define ACTFN_TAG_SET neon
#else
#define ACTFN_TAG_SET portable
#endif

#if XSIMD_WITH_SVE
#define ACTFN_TAG_WIDTH XSIMD_SVE_BITS
#elif XSIMD_WITH_RVV
#define ACTFN_TAG_WIDTH XSIMD_RVV_BITS
#else
#define ACTFN_TAG_WIDTH
#endif

// The next four tags cover extensions that the compiler may use in any code, whatever the batch
// type.
#if defined(__ARM_FEATURE_SVE2)
#define ACTFN_TAG_VECTORS _sve2
#elif defined(__ARM_FEATURE_SVE)
#define ACTFN_TAG_VECTORS _sve
#elif defined(__riscv_vector) || (XSIMD_WITH_NEON && !XSIMD_WITH_NEON64)
#define ACTFN_TAG_VECTORS _vectors
#else
#define ACTFN_TAG_VECTORS
#endif

#if defined(__ARM_FEATURE_MOPS) && defined(__ARM_FEATURE_CSSC)
#define ACTFN_TAG_SCALARS _mops_cssc
#elif defined(__ARM_FEATURE_MOPS)
#define ACTFN_TAG_SCALARS _mops
#elif defined(__ARM_FEATURE_CSSC)
#define ACTFN_TAG_SCALARS _cssc
#elif defined(__BMI2__) || defined(__riscv_zba) || defined(__riscv_zbb)
#define ACTFN_TAG_SCALARS _bmi
#else
#define ACTFN_TAG_SCALARS
#endif

#if defined(ACTFN_HAS_FMA)
#define ACTFN_TAG_TERNARY _fma
#elif defined(__ARM_FEATURE_SHA3)
#define ACTFN_TAG_TERNARY _sha3
#else
#define ACTFN_TAG_TERNARY
#endif

#if defined(ACTFN_HAS_F16C) || defined(__ARM_FEATURE_FP16_VECTOR_ARITHMETIC)
#define ACTFN_TAG_HALVES _f16
#else
#define ACTFN_TAG_HALVES
#endif

#ifdef ACTFN_FAST_MATH
#define ACTFN_TAG_MATH _fastmath
#else
#define ACTFN_TAG_MATH
#endif

#ifdef ACTFN_USE_OPENMP
#define ACTFN_TAG_THREADS _threads
#else
#define ACTFN_TAG_THREADS
#endif

#ifdef ACTFN_DISPATCH
#define ACTFN_TAG_DISPATCH _dispatch
#else
#define ACTFN_TAG_DISPATCH
#endif

#ifdef ACTFN_NO_EIGEN
#define ACTFN_TAG_EIGEN _noeigen
#else
#define ACTFN_TAG_EIGEN
#endif

#define ACTFN_PASTE(a, b, c, d, e, f, g, h, i, j) for_##a##b##c##d##e##f##g##h##i##j
#define ACTFN_JOIN(a, b, c, d, e, f, g, h, i, j) ACTFN_PASTE(a, b, c, d, e, f, g, h, i, j)
#define ACTFN_TARGET                                                                 \
  ACTFN_JOIN(ACTFN_TAG_SET, ACTFN_TAG_WIDTH, ACTFN_TAG_VECTORS, ACTFN_TAG_SCALARS,   \
             ACTFN_TAG_TERNARY, ACTFN_TAG_HALVES, ACTFN_TAG_MATH, ACTFN_TAG_THREADS, \
             ACTFN_TAG_DISPATCH, ACTFN_TAG_EIGEN)

#define ACTFN_BEGIN \
  ACTFN_NVCC_BEGIN  \
  namespace actfn { \
  inline namespace ACTFN_TARGET {
#define ACTFN_END \
  }               \
  }               \
  ACTFN_NVCC_END
