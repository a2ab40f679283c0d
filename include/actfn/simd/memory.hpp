// Unaligned loads and stores of full and partial batches, in any storage format.
//
// 16-bit elements may be objects of another library's type, so they are accessed only as bytes.
#pragma once

#include "actfn/simd/portable.hpp"

ACTFN_QUIET_BEGIN
ACTFN_BEGIN
namespace simd {

/// Prefetches the cache line at `base + byte_offset` into the L1 cache if `ToL1`, else into L2.
template <bool ToL1 = true>
ACTFN_INLINE void prefetch(const void* base, std::size_t byte_offset) {
  // Integer arithmetic, because the address may lie outside the buffer.
  [[maybe_unused]] const auto* line =
      reinterpret_cast<const char*>(reinterpret_cast<std::uintptr_t>(base) + byte_offset);
#ifdef ACTFN_GNU
  __builtin_prefetch(line, 0, ToL1 ? 3 : 2);
  asm volatile("");  // g++ eliminates calls to a function that only prefetches.
#elif XSIMD_WITH_SSE2
  _mm_prefetch(line, ToL1 ? _MM_HINT_T0 : _MM_HINT_T1);
#endif
}

/// Rounds x to bfloat16, and returns the result in the upper 16 bits of each lane.
template <Rounding R>
ACTFN_INLINE Words round_to_upper_half(Batch<float> x) {
  const Words bits = as_bits(x);
  if constexpr (R != Rounding::TiesToEven) {
    // A NaN that came from a bfloat16 or from arithmetic has no low bits that could carry.
    return R == Rounding::TiesAway ? bits + Words(0x8000) : bits;
  } else if constexpr (native::has_round_pairs) {
    return native::round_pairs(bits, bits << 16);
  } else {
    return as_bits(
        native::propagate_nan(x, as_floats(bits + Words(0x7fff) + (bits >> 16 & Words(1)))));
  }
}

template <class S>
ACTFN_INLINE Batch<float> widen(native::Halves x) {
  if constexpr (std::is_same_v<S, Float16>) return native::from_float16(x);
  return as_floats(native::zero_extend(x) << 16);
}

template <class S, Rounding R = Rounding::TiesToEven>
ACTFN_INLINE native::Halves narrow(Batch<float> x) {
  if constexpr (std::is_same_v<S, Float16>) return native::to_float16(x);
  native::Halves result{};
  if (R == Rounding::TiesToEven && native::try_to_bfloat16(x, result)) return result;
  return native::upper_halves(round_to_upper_half<R>(x));
}

/// Rounds x to the storage format S.
template <class S>
ACTFN_INLINE Batch<RealOf<S>> round_to(Batch<RealOf<S>> x) {
  if constexpr (std::is_same_v<S, Bfloat16>) {
    return as_floats(round_to_upper_half<Rounding::TiesToEven>(x) & Words(0xffff0000));
  } else if constexpr (is_half<S>) {
    return widen<S>(narrow<S>(x));
  } else {
    return x;
  }
}

template <class S>
ACTFN_INLINE Batch<RealOf<S>> load(const S* source) {
  if constexpr (is_half<S>) {
    native::Halves halves{};
    std::memcpy(&halves, source, sizeof halves);
    return widen<S>(halves);
  } else {
    // Without the barrier, g++ reloads the batch for each use.
    return native::optimization_barrier(Batch<S>::load_unaligned(source));
  }
}

/// If `streaming`, the store is non-temporal, and `destination` must be aligned to the store's
/// size.
template <Rounding R = Rounding::TiesToEven, class S>
ACTFN_INLINE void store(S* destination, Batch<RealOf<S>> x, bool streaming = false) {
  if constexpr (is_half<S>) {
    const native::Halves halves = narrow<S, R>(x);
    if (streaming) return native::stream_halves(destination, halves);
    std::memcpy(static_cast<void*>(destination), &halves, sizeof halves);
  } else {
    streaming ? native::stream(destination, x) : x.store_unaligned(destination);
  }
}

/// Loads two batches of bfloat16, deinterleaved into even and odd indices, which needs no shuffle.
ACTFN_INLINE void load_pair(const Bfloat16* source, Batch<float>& even, Batch<float>& odd) {
  Batch<float> pair;
  std::memcpy(&pair.data, source, sizeof pair);
  const Words bits = as_bits(native::optimization_barrier(pair));
  even = as_floats(bits << 16);
  odd = as_floats(bits & Words(0xffff0000));
}

template <Rounding R>
ACTFN_INLINE void store_pair(Bfloat16* destination, Batch<float> even, Batch<float> odd,
                             bool streaming) {
  Words pair;
  if constexpr (R == Rounding::TiesToEven && native::has_round_pairs) {
    pair = native::join_halves<true>(as_bits(even), as_bits(odd));
    pair = native::round_pairs(pair, native::join_halves<false>(as_bits(even), as_bits(odd)));
  } else {
    pair = native::join_halves<true>(round_to_upper_half<R>(even), round_to_upper_half<R>(odd));
  }
  if (streaming) return native::stream(reinterpret_cast<float*>(destination), as_floats(pair));
  std::memcpy(static_cast<void*>(destination), &pair.data, sizeof pair);
}

/// Loads the first `count` lanes (at most a full batch), zeroes the others, and reads no other
/// memory. Set `is_store_forwarded` if the caller has just written the memory or, for
/// `store_partial`, is about to read it.
template <class S>
ACTFN_INLINE Batch<RealOf<S>> load_partial(const S* source, std::size_t count,
                                           bool is_store_forwarded = false) {
  if constexpr (is_half<S>) {
    if (count == lanes<float>) return load(source);
    return widen<S>(native::load_partial_halves(source, count));
  } else {
    if (!native::has_fast_masked_moves && count == lanes<S>) return load(source);
    return is_store_forwarded ? native::load_unmasked(source, count)
                              : native::load_partial(source, count);
  }
}

template <Rounding R = Rounding::TiesToEven, class S>
ACTFN_INLINE void store_partial(S* destination, Batch<RealOf<S>> x, std::size_t count,
                                bool is_store_forwarded = false) {
  if constexpr (is_half<S>) {
    if (count == lanes<float>) return store<R>(destination, x);
    native::store_partial_halves(destination, narrow<S, R>(x), count);
  } else {
    is_store_forwarded&& native::has_fast_masked_moves
        ? native::store_unmasked(destination, x, count)
        : native::store_partial(destination, x, count);
  }
}

/// Loads one mask byte per lane. A lane of the result is 0 if and only if its byte is 0.
template <class T>
ACTFN_INLINE Batch<T> load_mask_bytes(const std::uint8_t* source) {
  std::uint8_t bytes[max_of<std::size_t>(lanes<T>, 16)] = {};
  std::memcpy(bytes, source, lanes<T>);
  return xsimd::bitwise_cast<T>(native::zero_extend_bytes<Bits<T>>(bytes) << mantissa_bits<T>);
}

/// `load_partial` of `Count` elements that the caller has just stored from a register, such as an
/// Eigen packet.
template <std::size_t Count, class S>
ACTFN_INLINE Batch<RealOf<S>> load_register(const S* source) {
  if constexpr (Count == lanes<RealOf<S>>) {
    return load(source);
  } else if constexpr (!is_half<S> && (Count * sizeof(S) == 16 || Count * sizeof(S) == 32)) {
    return xsimd::bitwise_cast<S>(
        native::load_low<Count * sizeof(S)>(reinterpret_cast<const float*>(source)));
  } else {
    return load_partial(source, Count);
  }
}

}  // namespace simd
ACTFN_END
ACTFN_QUIET_END
