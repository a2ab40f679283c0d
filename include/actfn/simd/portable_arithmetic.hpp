// The default target settings, and the portable arithmetic and masking primitives.
#pragma once

#include "actfn/simd/native.hpp"

ACTFN_QUIET_BEGIN
ACTFN_BEGIN
namespace simd::portable {

inline constexpr const char* name = xsimd::default_arch::name();
/// The number of vector registers, which limits the useful unroll factor.
inline constexpr int registers = 16;
/// The maximum number of batches that a loop processes per iteration.
inline constexpr std::size_t max_unroll_factor = 4;
/// Whether `fma` rounds once.
inline constexpr bool has_fma = false;
/// Whether instructions can be predicated by a mask, so that inactive lanes are not computed.
inline constexpr bool has_masks = false;
/// Whether masked loads and stores are as fast as unmasked ones.
inline constexpr bool has_fast_masked_moves = false;
/// The number of segments in a batch. A segment is a range of lanes within which shuffles are
/// cheap: 128 bits on x86.
inline constexpr std::size_t segment_count = 1;
/// log2 of the number of table entries that `look_up` can keep in registers.
template <class T>
inline constexpr int table_bits = 0;

// Arithmetic whose rounding does not depend on inlining or on compiler flags.

/// Returns x through an XOR with a volatile zero. It replaces inline `asm`, which MSVC lacks.
template <class T>
ACTFN_INLINE Batch<T> volatile_barrier(Batch<T> x) {
  static const volatile Bits<T> unknown_zero = 0;
  const Bits<T> zero = unknown_zero;
  return xsimd::bitwise_cast<T>(as_bits(x) ^ Batch<Bits<T>>(zero));
}

/// Returns x as an opaque value, so that the compiler cannot contract the operation that produced
/// it with the next one.
template <class T>
ACTFN_INLINE Batch<T> optimization_barrier(Batch<T> x) {
#ifdef ACTFN_GNU
  asm("" : "+m"(x));
#elif defined(_M_FP_FAST) || defined(_M_FP_CONTRACT) || _MSC_VER < 1930
  // MSVC 2022 and later contract operations only under /fp:fast or /fp:contract.
  x = volatile_barrier(x);
#endif
  return x;
}

/// An `optimization_barrier` that is active under all compiler flags, for uses unrelated to
/// rounding.
template <class T>
ACTFN_INLINE Batch<T> unconditional_barrier(Batch<T> x) {
#ifdef ACTFN_GNU
  return native::optimization_barrier(x);
#else
  return volatile_barrier(x);
#endif
}

/// An `optimization_barrier` that is active only if the compiler may reassociate sums. Otherwise it
/// would only prevent folding a `select` into the mask of the preceding instruction.
template <class T>
ACTFN_INLINE Batch<T> reassociation_barrier(Batch<T> x) {
  return ACTFN_MAY_REASSOCIATE ? native::optimization_barrier(x) : x;
}

/// a / b by the target's division instruction.
template <class T>
ACTFN_INLINE Batch<T> quotient(Batch<T> a, Batch<T> b) {
  return a / b;
}

/// Correctly rounded a / b, which -ffast-math cannot replace by an estimate or by a multiplication
/// with the reciprocal.
template <class T>
ACTFN_INLINE Batch<T> divide(Batch<T> a, Batch<T> b) {
  return ACTFN_MAY_INVERT
             ? native::optimization_barrier(native::quotient(a, native::optimization_barrier(b)))
             : native::quotient(a, b);
}

/// a * b + c, c - a * b and a * b - c.
template <class T>
ACTFN_INLINE Batch<T> fma(Batch<T> a, Batch<T> b, Batch<T> c) {
  return native::has_fma ? xsimd::fma(a, b, c) : native::optimization_barrier(a * b) + c;
}
template <class T>
ACTFN_INLINE Batch<T> fnma(Batch<T> a, Batch<T> b, Batch<T> c) {
  return native::has_fma ? xsimd::fma(-a, b, c) : c - native::optimization_barrier(a * b);
}
template <class T>
ACTFN_INLINE Batch<T> fms(Batch<T> a, Batch<T> b, Batch<T> c) {
  return native::has_fma ? xsimd::fma(a, b, -c) : native::optimization_barrier(a * b) - c;
}

/// The correctly rounded square root.
template <class T>
ACTFN_INLINE Batch<T> square_root(Batch<T> x) {
  return xsimd::sqrt(x);
}

/// The minimum and maximum of x and `limit`, or NaN if x is NaN. No operand order of xsimd's min
/// and max guarantees that in all its versions.
template <class T>
ACTFN_INLINE Batch<T> min_propagate_nan(Batch<T> x, Batch<T> limit) {
  return xsimd::select(x > limit, limit, x);
}
template <class T>
ACTFN_INLINE Batch<T> max_propagate_nan(Batch<T> x, Batch<T> limit) {
  return xsimd::select(x < limit, limit, x);
}

/// a >= b, or either is NaN.
template <class T>
ACTFN_INLINE BatchMask<T> not_less(Batch<T> a, Batch<T> b) {
  return ~(a < b);
}

/// All bits set in the lanes where `mask` is true, else 0.
template <class T>
ACTFN_INLINE Batch<T> as_batch(BatchMask<T> mask) {
  return xsimd::bitwise_cast(mask);
}

/// x where `mask` is true (for `zero_if`, false), else +0.
template <class T>
ACTFN_INLINE Batch<T> zero_unless(BatchMask<T> mask, Batch<T> x) {
  return x & native::as_batch(mask);
}
template <class T>
ACTFN_INLINE Batch<T> zero_if(BatchMask<T> mask, Batch<T> x) {
  return xsimd::bitwise_andnot(x, native::as_batch(mask));
}

/// NaN where x is NaN, else y.
template <class T>
ACTFN_INLINE Batch<T> propagate_nan(Batch<T> x, Batch<T> y) {
  return y | native::as_batch(xsimd::isnan(x));
}

/// y where x > 0, +0 where x <= 0, and NaN where x is NaN.
template <class T>
ACTFN_INLINE Batch<T> if_positive(Batch<T> x, Batch<T> y) {
  return native::propagate_nan(x, native::zero_unless(x > Batch<T>(0), y));
}

}  // namespace simd::portable
ACTFN_END
ACTFN_QUIET_END
