// Properties of float and double, and bit-level tests that -ffast-math cannot fold. They also avoid
// <cmath>'s inline functions, which translation units with different -m flags would share.
#pragma once

#include <cstring>
#include <limits>

#include "actfn/simd/target.hpp"

ACTFN_BEGIN
namespace simd {

/// Whether fast-math optimisations are enabled, such as assuming that there are no infinities.
#ifdef ACTFN_FAST_MATH
inline constexpr bool fast_math = true;
#else
inline constexpr bool fast_math = false;
#endif

template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

template <class T>
inline constexpr int mantissa_bits = std::numeric_limits<T>::digits - 1;
template <class T>
inline constexpr int exponent_bias = std::numeric_limits<T>::max_exponent - 1;
template <class T>
inline constexpr T largest = (std::numeric_limits<T>::max)();
template <class T>
inline constexpr T smallest_normal = (std::numeric_limits<T>::min)();
template <class T>
inline constexpr Bits<T> sign_bit = Bits<T>{1} << (8 * sizeof(T) - 1);
template <class T>
inline constexpr Bits<T> exponent_field = sign_bit<T> - (Bits<T>{1} << mantissa_bits<T>);

/// `for_float` if T is float, else `for_double`.
template <class T>
constexpr T by_type(double for_float, double for_double) {
  return static_cast<T>(sizeof(T) == 4 ? for_float : for_double);
}

template <class T>
ACTFN_INLINE Bits<T> to_bits(T x) {
  Bits<T> bits = 0;
  std::memcpy(&bits, &x, sizeof bits);
#if defined(ACTFN_GNU) && __FINITE_MATH_ONLY__
  asm("" : "+r"(bits));
#endif
  return bits;
}

template <class T>
ACTFN_INLINE T from_bits(Bits<T> bits) {
  T x = 0;
  std::memcpy(&x, &bits, sizeof x);
  return x;
}

template <class T>
ACTFN_INLINE T get_nan() {
  return from_bits<T>(~sign_bit<T>);
}
template <class T>
ACTFN_INLINE T get_minus_infinity() {
  return from_bits<T>(sign_bit<T> | exponent_field<T>);
}

template <class T>
ACTFN_INLINE bool is_finite(T x) {
  return (to_bits(x) & exponent_field<T>) != exponent_field<T>;
}

/// floor(log2 |x|) of a normal number.
template <class T>
ACTFN_INLINE int exponent_of(T x) {
  return static_cast<int>((to_bits(x) & exponent_field<T>) >> mantissa_bits<T>) - exponent_bias<T>;
}

/// 2^exponent, with `exponent` clamped to the range of normal numbers.
template <class T>
ACTFN_INLINE T power_of_two(int exponent) {
  const int biased = exponent + exponent_bias<T>;
  const int field = biased < 1 ? 1 : biased > 2 * exponent_bias<T> ? 2 * exponent_bias<T> : biased;
  return from_bits<T>(static_cast<Bits<T>>(field) << mantissa_bits<T>);
}

/// The smallest representable number greater than a finite x.
template <class T>
ACTFN_INLINE T next_up(T x) {
  const Bits<T> bits = to_bits(x);
  return from_bits<T>(bits == sign_bit<T> ? 1 : bits < sign_bit<T> ? bits + 1 : bits - 1);
}

template <class T>
ACTFN_INLINE T next_down(T x) {
  return -next_up(-x);
}

/// An optimisation barrier for an integer or a pointer. It prevents unswitching on a condition, and
/// unrolling over an index.
template <class Word>
ACTFN_FORCE_INLINE Word hide_value(Word x) {
#ifdef ACTFN_GNU
  asm volatile("" : "+r"(x));
#endif
  return x;
}

/// Returns `condition`, with a branch hint that it is usually false.
ACTFN_FORCE_INLINE bool is_unlikely(bool condition) {
#ifdef ACTFN_GNU
  return __builtin_expect(static_cast<long>(condition), 0) != 0;
#else
  return condition;
#endif
}

/// `is_unlikely` for a loop-invariant condition, which also prevents unswitching of the loop.
ACTFN_FORCE_INLINE bool is_rare_case(bool condition) { return is_unlikely(hide_value(condition)); }

// <windows.h> defines `min` and `max` as macros.
template <class T>
ACTFN_FORCE_INLINE constexpr T max_of(T a, T b) {
  return a < b ? b : a;
}

template <class T>
ACTFN_FORCE_INLINE constexpr T min_of(T a, T b) {
  return b < a ? b : a;
}

}  // namespace simd
ACTFN_END
