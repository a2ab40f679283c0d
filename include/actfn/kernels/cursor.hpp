// The position of a pass within the arrays of a block.
#pragma once

#include "actfn/kernels/operation.hpp"

ACTFN_BEGIN
namespace detail {

using core::Layout;

/// Contiguous rows that are `stride` elements apart.
template <class S>
struct Array {
  ACTFN_INLINE S* get_address(std::size_t row, std::size_t column) const {
    // Unsigned arithmetic wraps to the same address, and lets g++ turn the product into a sum.
    return data + static_cast<std::ptrdiff_t>(row * static_cast<std::size_t>(stride) + column);
  }
  ACTFN_INLINE Array<const S> as_const() const { return {data, stride}; }

  S* data;
  std::ptrdiff_t stride;
};

/// One pack of contiguous elements. They belong to one slice in row layout, and each to a slice of
/// its own in column layout. A remainder has `count` elements: less than a batch of a row, or up to
/// a batch of columns.
template <class Pack, Layout L, bool IsRemainder = false, bool IsStoreForwarded = false>
struct Cursor {
  using V = Pack;
  using T = typename V::Scalar;

  /// Lanes beyond `count` are 0.
  template <class S>
  ACTFN_INLINE V load(const Array<S>& array) const {
    const S* from = array.get_address(row, column);
    if (!is_partial()) return optimization_barrier(V::load(from));
    return load_partial(from);
  }

  template <class S>
  ACTFN_INLINE V load(const Array<S>& array, const V& padding) const {
    return pad(load(array), padding);
  }

  static ACTFN_INLINE V get_minus_infinity() { return V::minus_infinity(); }

  /// Loads from an array that has one element for each index of the chunk.
  ACTFN_INLINE V load_by_index(const T* values) const {
    if constexpr (L == Layout::Row) return load(Array<const T>{values, 0});
    return values[row];
  }

  /// Returns each element's index in the chunk, as an integer in the bits of its lane.
  ACTFN_INLINE V get_index_bits() const {
    using Index = simd::Bits<T>;
    if constexpr (L == Layout::Column) return V::from_bits(static_cast<Index>(row));
    return V::generate([&](std::size_t i) ACTFN_LAMBDA {
      const simd::Batch<Index> first(static_cast<Index>(column + i * simd::lanes<T>));
      return xsimd::bitwise_cast<T>(simd::lane_numbers<Index>() + first);
    });
  }

  ACTFN_INLINE void store(const Array<T>& array, const V& x) const {
    T* to = array.get_address(row, column);
    if (!is_partial()) return x.store(to);
    simd::store_partial(to, x.part[0], count, IsStoreForwarded);
  }

  /// Replaces the lanes beyond `count`.
  ACTFN_INLINE V pad(const V& x, [[maybe_unused]] const V& padding) const {
    if constexpr (IsRemainder) {
      if (is_partial()) return V::of(simd::native::fill_after(x.part[0], count, padding.part[0]));
    }
    return x;
  }

  /// Prefetches the elements that are `distance` elements further on.
  ACTFN_INLINE void prefetch(const Array<const T>& array, std::ptrdiff_t distance) const {
    simd::unroll<sizeof(V) / 64>([&](auto line) ACTFN_LAMBDA {
      simd::prefetch<L == Layout::Column>(
          array.get_address(row, column),
          static_cast<std::size_t>(distance) * sizeof(T) + 64 * line);
    });
  }

  std::size_t row;
  std::size_t column;
  std::size_t count = V::size;

 private:
  ACTFN_INLINE bool is_partial() const {
    return IsRemainder && (L == Layout::Row || count != V::size);
  }

  template <class S>
  ACTFN_INLINE V load_partial([[maybe_unused]] const S* from) const {
    if constexpr (IsRemainder) return V::of(simd::load_partial(from, count, IsStoreForwarded));
    return 0;
  }
};

}  // namespace detail
ACTFN_END
