// In-register transposes: of a batch of contiguous rows of constant length, and of small squares.
//
// Interleaving the two halves of an array of N elements (a perfect shuffle) moves index i to
// 2 i mod (N - 1). Doing so log2(rows) times moves row * length + column to column * rows + row,
// for any length. Only shuffles within a segment are cheap. So whole segments are interleaved
// first, until each segment position holds a separate set of rows, and then the lanes within them.
#pragma once

#include "actfn/simd/memory.hpp"

ACTFN_QUIET_BEGIN
ACTFN_BEGIN
namespace simd {

/// A shuffle of two batches. An interleave alternates the elements of one half of a and one half of
/// b. A deinterleave takes every second element of a, then of b. `SelectA` and `SelectB` select the
/// upper half (or the odd elements) of a and of b.
template <bool IsInterleave, bool SelectA, bool SelectB>
struct Pattern {
  static constexpr bool is_interleave = IsInterleave;
  static constexpr bool select_a = SelectA;
  static constexpr bool select_b = SelectB;

  /// The index of result element `index` in the concatenation of a and b, of `count` elements each.
  static constexpr std::size_t get_source_index(std::size_t index, std::size_t count) {
    if (!IsInterleave) return 2 * index + ((index < count / 2 ? SelectA : SelectB) ? 1 : 0);
    return index / 2 +
           (index % 2 == 0 ? (SelectA ? count / 2 : 0) : count + (SelectB ? count / 2 : 0));
  }
};

template <bool OfSegments, class ShufflePattern, class T>
ACTFN_INLINE Batch<T> shuffle(Batch<T> a, Batch<T> b) {
  if constexpr (OfSegments) {
    return native::shuffle_segments<ShufflePattern>(a, b, std::make_index_sequence<lanes<T>>());
  } else {
    return native::shuffle_within_segments<ShufflePattern>(a, b,
                                                           std::make_index_sequence<lanes<T>>());
  }
}

/// Interleaves the batches of x log2(`Rows`) times, or deinterleaves them if `Inverse`.
template <bool Inverse, bool OfSegments, std::size_t Rows, class T, std::size_t... I>
ACTFN_INLINE void interleave(Batch<T>* x, std::index_sequence<I...> batches) {
  constexpr std::size_t n = sizeof...(I);
  if constexpr (Inverse) {
    const Batch<T> next[] = {shuffle<OfSegments, Pattern<false, (2 * I >= n), (2 * I + 1 >= n)>>(
        x[2 * I % n], x[(2 * I + 1) % n])...};
    ((x[I] = next[I]), ...);
  } else {
    const Batch<T> next[] = {shuffle<OfSegments, Pattern<true, I % 2 != 0, (I + n) % 2 != 0>>(
        x[I / 2], x[(I + n) / 2])...};
    ((x[I] = next[I]), ...);
  }
  if constexpr (Rows > 2) interleave<Inverse, OfSegments, Rows / 2>(x, batches);
}

/// Loads lanes<T> contiguous rows of sizeof...(I) elements into x, so that each segment position
/// holds a separate set of rows.
template <class T, std::size_t... I>
ACTFN_INLINE void load_segments(const T* source, Batch<T>* x,
                                [[maybe_unused]] std::index_sequence<I...> columns) {
  if constexpr (native::segment_count == 2) {  // The loads can permute two segments at no cost.
    const auto* words = reinterpret_cast<const float*>(source);
    ((x[I] = xsimd::bitwise_cast<T>(native::load_quads(words + 4 * I, 4 * sizeof...(I)))), ...);
  } else {
    ((x[I] = load(source + I * lanes<T>)), ...);
    if constexpr (native::segment_count > 2)
      interleave<false, true, native::segment_count>(x, columns);
  }
}

/// Loads lanes<T> contiguous rows, and stores column I at `destination + I * stride`.
template <class T, std::size_t... I>
ACTFN_INLINE void rows_to_columns(const T* source, T* destination, std::size_t stride,
                                  std::index_sequence<I...> columns) {
  Batch<T> x[sizeof...(I)];
  load_segments(source, x, columns);
  interleave<false, false, lanes<T> / native::segment_count>(x, columns);
  (x[I].store_unaligned(destination + I * stride), ...);
}

template <class T, std::size_t... I>
ACTFN_INLINE void columns_to_rows(const T* source, std::size_t stride, T* destination,
                                  std::index_sequence<I...> columns) {
  Batch<T> x[] = {load(source + I * stride)...};
  interleave<true, false, lanes<T> / native::segment_count>(x, columns);
  if constexpr (native::segment_count == 2) {
    auto* words = reinterpret_cast<float*>(destination);
    (native::store_quad<0>(words + 4 * I, as_floats(x[I])), ...);
    (native::store_quad<1>(words + 4 * (I + sizeof...(I)), as_floats(x[I])), ...);
  } else {
    if constexpr (native::segment_count > 2)
      interleave<true, true, native::segment_count>(x, columns);
    (x[I].store_unaligned(destination + I * lanes<T>), ...);
  }
}

/// Loads the even elements of two consecutive batches.
template <class T>
ACTFN_INLINE Batch<T> load_stride2(const T* source) {
  Batch<T> x[2];
  load_segments(source, x, std::make_index_sequence<2>());
  return shuffle<false, Pattern<false, false, false>>(x[0], x[1]);
}

/// Interleaves the even (or, if `Odd`, the odd) groups of `Group` lanes of a and b.
template <std::size_t Group, bool Odd, class T>
ACTFN_INLINE Batch<T> pair_groups(Batch<T> a, Batch<T> b) {
  return xsimd::bitwise_cast<T>(
      native::pair_groups<Group * sizeof(T), Odd>(as_floats(a), as_floats(b)));
}

/// For each quad position, transposes the square matrix formed by that quad of all `rows`.
template <std::size_t Group = 1, class T, std::size_t... Row>
ACTFN_INLINE void transpose_quads(Batch<T>* rows, std::index_sequence<Row...> row_indices) {
  const Batch<T> next[] = {
      pair_groups<Group, (Row & Group) != 0>(rows[Row & ~Group], rows[Row | Group])...};
  ((rows[Row] = next[Row]), ...);
  if constexpr (2 * Group < sizeof...(Row)) transpose_quads<2 * Group>(rows, row_indices);
}

}  // namespace simd
ACTFN_END
ACTFN_QUIET_END
