// The two intrinsics of MSVC's that dispatch uses, for as_msvc.hpp.
#pragma once

#include <immintrin.h>

#undef _xgetbv
#define __cpuidex cpuid_as_msvc
#define _xgetbv xgetbv_as_msvc

inline void cpuid_as_msvc(int (&to)[4], int leaf, int subleaf) {
  asm("cpuid" : "=a"(to[0]), "=b"(to[1]), "=c"(to[2]), "=d"(to[3]) : "a"(leaf), "c"(subleaf));
}

inline unsigned long long xgetbv_as_msvc(unsigned which) {
  unsigned low = 0;
  unsigned high = 0;
  asm volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(which));
  return static_cast<unsigned long long>(high) << 32 | low;
}
