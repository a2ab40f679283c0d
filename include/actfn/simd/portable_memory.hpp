// The portable loads and stores. They are unaligned unless stated otherwise, and none accesses
// memory outside the requested elements.
#pragma once

#include "actfn/simd/portable_arithmetic.hpp"

ACTFN_QUIET_BEGIN
ACTFN_BEGIN
namespace simd::portable {

/// Loads a batch from quads (see `quad_lanes`) that are `stride` elements apart.
template <class T>
ACTFN_INLINE Batch<T> load_quads(const T* source, std::ptrdiff_t stride) {
  if constexpr (lanes<T> == quad_lanes<T>) return Batch<T>::load_unaligned(source);
  T elements[lanes<T>];
  for (std::size_t i = 0; i < lanes<T>; i += quad_lanes<T>, source += stride) {
    std::memcpy(elements + i, source, quad_lanes<T> * sizeof(T));
  }
  return Batch<T>::load_unaligned(elements);
}
template <std::size_t Quad, class T>
ACTFN_INLINE void store_quad(T* destination, Batch<T> x) {
  if constexpr (lanes<T> == quad_lanes<T>) return x.store_unaligned(destination);
  T elements[lanes<T>];
  x.store_unaligned(elements);
  std::memcpy(destination, elements + quad_lanes<T> * Quad, quad_lanes<T> * sizeof(T));
}

template <class T, std::size_t... Lane>
ACTFN_INLINE Batch<T> load_lanes(const T* source, std::size_t count, std::index_sequence<Lane...>) {
  return Batch<T>((Lane < count ? source[Lane] : T{0})...);
}

/// Copies `bytes` bytes, at most `Bytes`, with fixed-size moves.
template <std::size_t Bytes, std::size_t Capacity = Bytes>
ACTFN_INLINE void copy_short(void* destination, const void* source, std::size_t bytes) {
  if constexpr (Bytes >= 1) {
    if (bytes < Bytes) return copy_short<Bytes / 2, Capacity>(destination, source, bytes);
    // Two overlapping moves cover any size from `Bytes` to 2 * `Bytes`.
    const std::size_t last = Bytes == Capacity ? 0 : (bytes - Bytes) % Bytes;
    std::memcpy(destination, source, Bytes);
    std::memcpy(static_cast<char*>(destination) + last, static_cast<const char*>(source) + last,
                Bytes);
  }
}

/// Loads or stores the first `count` lanes, for count <= lanes<T>. The load zeroes the other lanes.
template <class T>
ACTFN_INLINE Batch<T> load_partial(const T* source, std::size_t count) {
  return load_lanes(source, count, std::make_index_sequence<lanes<T>>());
}
template <class T>
ACTFN_INLINE void store_partial(T* destination, Batch<T> x, std::size_t count) {
  copy_short<sizeof x>(destination, &x, count * sizeof(T));
}

/// Partial loads and stores that allow store-to-load forwarding, for memory that was just written
/// or is about to be read. Forwarding requires that the load lie within the store, and that neither
/// be masked.
template <class T>
ACTFN_INLINE Batch<T> load_unmasked(const T* source, std::size_t count) {
  return native::load_partial(source, count);
}
template <class T>
ACTFN_INLINE void store_unmasked(T* destination, Batch<T> x, std::size_t count) {
  native::store_partial(destination, x, count);
}

/// Stores to every second element.
template <class T>
ACTFN_INLINE void store_stride2(T* destination, Batch<T> x) {
  T elements[lanes<T>];
  x.store_unaligned(elements);
  for (std::size_t lane = 0; lane < lanes<T>; ++lane) destination[2 * lane] = elements[lane];
}

/// `load_partial` of 16 or 32 bytes, by one narrower unmasked load.
template <std::size_t Bytes>
ACTFN_INLINE Batch<float> load_low(const float* source) {
  Batch<float> x(0);
  std::memcpy(static_cast<void*>(&x), source, Bytes);
  return x;
}

/// The first `count` lanes of x, and `fill` in the others.
template <class T>
ACTFN_INLINE Batch<T> fill_after(Batch<T> x, std::size_t count, Batch<T> fill) {
  return xsimd::select(lane_numbers<T>() < Batch<T>(static_cast<T>(static_cast<int>(count))), x,
                       fill);
}

/// Zero-extends byte i of `source` into lane i. At least 16 bytes must be readable.
template <class Lane>
ACTFN_INLINE Batch<Lane> zero_extend_bytes(const std::uint8_t* source) {
  return Batch<Lane>::load_unaligned(source);
}

/// A non-temporal store, which bypasses the caches. `destination` must be aligned.
template <class T>
ACTFN_INLINE void stream(T* destination, Batch<T> x) {
  std::memcpy(destination, &x, sizeof x);
}
/// Orders earlier streaming stores before later stores.
ACTFN_INLINE void finish_streaming() {}

}  // namespace simd::portable
ACTFN_END
ACTFN_QUIET_END
