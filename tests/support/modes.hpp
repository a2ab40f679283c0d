// Runs a call under a floating-point mode or a thread count that a user's program may have set.
#pragma once

#include <cfenv>
#include <functional>

#if defined(__x86_64__) || defined(_M_X64)
#define TEST_X86
#include <pmmintrin.h>
#endif
#ifdef _OPENMP
#include <omp.h>
#endif

// WebAssembly has no floating-point exception flags.
#ifndef FE_INVALID
#define FE_INVALID 0
#define FE_DIVBYZERO 0
#define FE_OVERFLOW 0
#endif

namespace test {

#if defined(TEST_X86) || defined(__aarch64__) || defined(__arm__)
inline constexpr bool can_flush_to_zero = true;
#else
inline constexpr bool can_flush_to_zero = false;
#endif

/// Runs `call` with subnormal inputs and results flushed to 0, if `can_flush_to_zero`.
inline void run_with_flush_to_zero(const std::function<void()>& call) {
  std::fenv_t saved_environment;
  std::fegetenv(&saved_environment);
#if defined(TEST_X86)
  _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#elif defined(__aarch64__)
  __builtin_aarch64_set_fpcr(__builtin_aarch64_get_fpcr() | 1U << 24);
#elif defined(__arm__)
  __builtin_arm_set_fpscr(__builtin_arm_get_fpscr() | 1U << 24);
#endif
  call();
  std::fesetenv(&saved_environment);
}

/// Runs call(thread_count) with 1, 2 and 3 threads, or only with 1 in a build without OpenMP.
inline void for_each_thread_count(const std::function<void(int)>& call) {
#ifdef _OPENMP
  const int saved_thread_count = omp_get_max_threads();
  for (const int thread_count : {1, 2, 3}) {
    omp_set_num_threads(thread_count);
    call(thread_count);
  }
  omp_set_num_threads(saved_thread_count);
#else
  call(1);
#endif
}

}  // namespace test
