// What is asked of the compiler: C++17, inlining, and silence about its own headers.
#pragma once

#if __cplusplus < 201703L && !(defined(_MSVC_LANG) && _MSVC_LANG >= 201703L)
#error "actfn needs C++17 or later: compile with -std=c++17, or /std:c++17"
// A missing file ends compilation here, before a flood of errors that follow from this one.
#include <actfn needs C++17 or later>
#endif

// Whether there are GNU's attributes, built-ins and `asm`. clang-cl has them without `__GNUC__`.
#if defined(__GNUC__) || defined(__clang__)
#define ACTFN_GNU
#endif

// MSVC's legacy lambda processor, the default at /std:c++17, cannot compile these headers. No macro
// identifies it, so this function provokes its error C3493 first, with the remedy in the name.
#if defined(_MSC_VER) && !defined(ACTFN_GNU)
#if _MSC_VER < 1928
#error "actfn needs Visual Studio 2019 16.8 or later, with /Zc:lambda"
#endif
namespace actfn::core {
inline int require_conforming_lambdas() {
  constexpr int actfn_needs_the_compiler_option_Zc_lambda = 0;
  return [] { return actfn_needs_the_compiler_option_Zc_lambda; }();
}
}  // namespace actfn::core
#endif

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define ACTFN_HAS_EXCEPTIONS
#endif

#if defined(__FAST_MATH__) || defined(_M_FP_FAST)
#define ACTFN_FAST_MATH
#endif

// A kernel is only fast as one straight line of code. Its pieces are ACTFN_INLINE (or
// ACTFN_LAMBDA), and the function that runs it is ACTFN_FLATTEN. g++ gets only the second mark:
// with the first it would optimise the whole kernel again at every level of calls, which takes
// three times as long. ACTFN_FORCE_INLINE marks the layers between a user's call and that function.
#ifndef ACTFN_GNU
#define ACTFN_NOINLINE __declspec(noinline)
#define ACTFN_COLD __declspec(noinline)
#define ACTFN_FORCE_INLINE __forceinline
#define ACTFN_EVEN_UNOPTIMISED __forceinline
#define ACTFN_MAY_ALIAS
#else
#define ACTFN_NOINLINE __attribute__((noinline))
#define ACTFN_COLD __attribute__((noinline, cold))
#define ACTFN_FORCE_INLINE inline ACTFN_FORCE_LAMBDA
#define ACTFN_EVEN_UNOPTIMISED inline __attribute__((always_inline))
#define ACTFN_MAY_ALIAS __attribute__((may_alias))
#endif

// g++'s address sanitizer keeps every inlined temporary in memory, so a flattened kernel would take
// minutes to compile.
#if defined(ACTFN_GNU) && defined(__OPTIMIZE__) && \
    !(defined(__SANITIZE_ADDRESS__) && !defined(__clang__))
#define ACTFN_FORCE_LAMBDA __attribute__((always_inline))
#define ACTFN_FLATTEN __attribute__((flatten))
#else
#define ACTFN_FORCE_LAMBDA
#define ACTFN_FLATTEN
#endif

// Whether sums may be regrouped. Clang does not say when they may.
#if defined(ACTFN_FAST_MATH) || defined(__ASSOCIATIVE_MATH__) || defined(__clang__) || \
    (defined(__GNUC__) && __GNUC__ < 12)
#define ACTFN_MAY_REASSOCIATE true
#else
#define ACTFN_MAY_REASSOCIATE false
#endif

// Whether a quotient may become a product with an inverse, or with an estimate of one.
#if defined(ACTFN_FAST_MATH) || defined(__RECIPROCAL_MATH__) || __FINITE_MATH_ONLY__
#define ACTFN_MAY_INVERT true
#else
#define ACTFN_MAY_INVERT false
#endif

// nvcc reports each loop that follows an `if constexpr` which returns.
#ifdef __NVCC__
#define ACTFN_NVCC_BEGIN _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 128")
#define ACTFN_NVCC_END _Pragma("nv_diagnostic pop")
#else
#define ACTFN_NVCC_BEGIN
#define ACTFN_NVCC_END
#endif

#if defined(__GNUC__) && !defined(__clang__)
#define ACTFN_INLINE inline
#define ACTFN_LAMBDA
// g++ 12 reports the undefined source operand inside its own AVX-512 intrinsics (GCC bug 105593).
// Without optimisation some of them are macros that narrow a constant. It also reports a whole
// batch's load from a short array, on a path that so short an array never takes.
#define ACTFN_QUIET_BEGIN                                                              \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wuninitialized\"") \
      _Pragma("GCC diagnostic ignored \"-Wmaybe-uninitialized\"")                      \
          _Pragma("GCC diagnostic ignored \"-Wsign-conversion\"")                      \
              _Pragma("GCC diagnostic ignored \"-Warray-bounds\"")                     \
                  _Pragma("GCC diagnostic ignored \"-Wstringop-overflow\"")
#define ACTFN_QUIET_END _Pragma("GCC diagnostic pop")
#else
#define ACTFN_INLINE ACTFN_FORCE_INLINE
#define ACTFN_LAMBDA ACTFN_FORCE_LAMBDA
#define ACTFN_QUIET_BEGIN
#define ACTFN_QUIET_END
#endif
