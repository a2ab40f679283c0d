// Which wider instruction set the running CPU has, for run-time dispatch.
#pragma once

#include "actfn/core/kernel_interface.hpp"
#include "actfn/simd/portable.hpp"

#if defined(ACTFN_DISPATCH) && (defined(__x86_64__) || defined(_M_X64)) && !defined(__AVX512F__)
#define ACTFN_CAN_DISPATCH
#ifndef ACTFN_GNU
#include <intrin.h>
#endif
#endif

ACTFN_BEGIN
namespace simd {

#ifdef ACTFN_CAN_DISPATCH
inline constexpr bool can_dispatch = true;

struct CpuidLeaf {
  unsigned eax, ebx, ecx, edx;
};

// XCR0 has a bit for each group of registers that the operating system saves.
#ifdef ACTFN_GNU
// This avoids <cpuid.h>, whose macro `__cpuid` would break a clang-cl user's call of the intrinsic.
inline CpuidLeaf read_cpuid(unsigned leaf_index) {
  CpuidLeaf leaf{};
  asm("cpuid"
      : "=a"(leaf.eax), "=b"(leaf.ebx), "=c"(leaf.ecx), "=d"(leaf.edx)
      : "a"(leaf_index), "c"(0));
  return leaf;
}
inline unsigned read_xcr0() {
  unsigned low = 0, high = 0;
  asm volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}
ACTFN_FORCE_INLINE int load_relaxed(const int& variable) {
  return __atomic_load_n(&variable, __ATOMIC_RELAXED);
}
ACTFN_FORCE_INLINE void store_relaxed(int& variable, int value) {
  __atomic_store_n(&variable, value, __ATOMIC_RELAXED);
}
#else
inline CpuidLeaf read_cpuid(unsigned leaf_index) {
  int words[4] = {};
  __cpuidex(words, static_cast<int>(leaf_index), 0);
  CpuidLeaf leaf{};
  std::memcpy(&leaf, words, sizeof leaf);
  return leaf;
}
inline unsigned read_xcr0() { return static_cast<unsigned>(_xgetbv(0)); }
ACTFN_FORCE_INLINE int load_relaxed(const volatile int& variable) { return variable; }
ACTFN_FORCE_INLINE void store_relaxed(volatile int& variable, int value) { variable = value; }
#endif

/// Checks every feature that cmake/dispatch.cmake turns on: a virtual machine may hide any one.
ACTFN_NOINLINE inline core::InstructionSet detect_instruction_set() {
  const auto has_bits = [](unsigned bits, auto... indices) {
    return ((bits >> indices & 1) && ...);
  };
  enum {
    Sse3 = 0,
    Ssse3 = 9,
    Fma = 12,
    Sse41 = 19,
    Sse42 = 20,
    Popcnt = 23,
    Osxsave = 27,
    Avx = 28,
    F16c = 29
  };
  enum { Bmi = 3, Avx2 = 5, Bmi2 = 8, Avx512f = 16, Dq = 17, Cd = 28, Bw = 30, Vl = 31 };
  enum { Xmm = 1, Ymm = 2, Masks = 5, UpperZmm = 6, MoreZmm = 7 };
  if (read_cpuid(0).eax < 7 ||
      !has_bits(read_cpuid(1).ecx, Sse3, Ssse3, Sse41, Sse42, Popcnt, Avx, Fma, F16c, Osxsave)) {
    return core::InstructionSet::Compiled;
  }
  const unsigned xcr0 = read_xcr0();
  const unsigned extended_features = read_cpuid(7).ebx;
  if (!has_bits(extended_features, Avx2) || !has_bits(xcr0, Xmm, Ymm))
    return core::InstructionSet::Compiled;
#ifdef _MSC_VER  // /arch:AVX2 brings these too.
  if (!has_bits(extended_features, Bmi, Bmi2)) return core::InstructionSet::Compiled;
#endif
  const bool has_avx512 = has_bits(extended_features, Avx512f, Cd, Dq, Bw, Vl) &&
                          has_bits(xcr0, Masks, UpperZmm, MoreZmm);
  return has_avx512 ? core::InstructionSet::Avx512 : core::InstructionSet::Avx2;
}

/// Threads that race here store the same value, so no lock is needed.
ACTFN_FORCE_INLINE core::InstructionSet get_widest_instruction_set() {
  static int cached_set = -1;
  int set = load_relaxed(cached_set);
  if (is_unlikely(set < 0))
    store_relaxed(cached_set, set = static_cast<int>(detect_instruction_set()));
  return static_cast<core::InstructionSet>(set);
}
#else
inline constexpr bool can_dispatch = false;

constexpr core::InstructionSet get_widest_instruction_set() {
  return core::InstructionSet::Compiled;
}
#endif

}  // namespace simd

/// The instruction set that calls on arrays and memory use: "sse2", "avx2", "avx512", "neon", ...
inline const char* instruction_set() {
  const core::InstructionSet set = simd::get_widest_instruction_set();
  return set == core::InstructionSet::Avx512 ? "avx512"
         : set == core::InstructionSet::Avx2 ? "avx2"
                                             : simd::native::name;
}

ACTFN_END
