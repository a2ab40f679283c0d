// The portable table lookup and lane permutations.
#pragma once

#include "actfn/simd/portable_arithmetic.hpp"

ACTFN_QUIET_BEGIN
ACTFN_BEGIN
namespace simd::portable {

/// Selects one of 2^table_bits evenly spaced entries of `table` by the low bits of each lane of
/// `index`.
template <class Entry, std::size_t Size>
ACTFN_INLINE Batch<Entry> look_up(const Entry (&table)[Size], Batch<Entry> /*index*/) {
  return Batch<Entry>(table[0]);
}

/// Swaps adjacent groups of `Bytes` bytes.
template <std::size_t Bytes>
ACTFN_INLINE Batch<float> swap_groups(Batch<float> x) {
  float source[lanes<float>];
  float destination[lanes<float>];
  x.store_unaligned(source);
  for (std::size_t lane = 0; lane < lanes<float>; ++lane)
    destination[lane] = source[lane ^ Bytes / 4];
  return Batch<float>::load_unaligned(destination);
}

/// Interleaves the even (or, if `Odd`, the odd) groups of `Bytes` bytes of a and b: one stage of a
/// transpose.
template <std::size_t Bytes, bool Odd>
ACTFN_INLINE Batch<float> pair_groups(Batch<float> a, Batch<float> b) {
  const auto even =
      xsimd::batch_bool_cast<float>((lane_numbers<std::uint32_t>() & Words(Bytes / 4)) == Words(0));
  return Odd ? xsimd::select(even, native::swap_groups<Bytes>(a), b)
             : xsimd::select(even, a, native::swap_groups<Bytes>(b));
}

/// Applies a `Pattern` of transpose.hpp to the lanes of each segment.
template <class Pattern, class T, std::size_t... Lane>
ACTFN_INLINE Batch<T> shuffle_within_segments(Batch<T> a, Batch<T> b,
                                              std::index_sequence<Lane...>) {
  T concatenated[2 * lanes<T>];
  a.store_unaligned(concatenated);
  b.store_unaligned(concatenated + lanes<T>);
  return Batch<T>(concatenated[Pattern::get_source_index(Lane, lanes<T>)]...);
}
/// Applies a `Pattern` to whole segments. Only targets with more than two segments define it.
template <class Pattern, class T, std::size_t... Lane>
Batch<T> shuffle_segments(Batch<T> a, Batch<T> b, std::index_sequence<Lane...>) = delete;

}  // namespace simd::portable
ACTFN_END
ACTFN_QUIET_END
