// The loops over one row, and over one pack of columns.
//
// A reduction calls `body(cursor)` for each pack, and combines the `Count` terms that it returns as
// a `simd::PackArray`. The order of a sum depends only on the indices of its terms.
#pragma once

#include "actfn/kernels/cursor.hpp"
#include "actfn/math/sum.hpp"

ACTFN_BEGIN
namespace detail {

/// One value for each slice of a block. Arithmetic on statistics is vectorised across slices, so
/// the lanes after the last slice must hold harmless values, as they do after a reduction.
template <class T>
struct Statistic {
  ACTFN_INLINE simd::Vector<T> load(std::size_t slice) const {
    return simd::Vector<T>::load(values + slice);
  }
  ACTFN_INLINE void store(std::size_t slice, const simd::Vector<T>& x) { x.store(values + slice); }

  alignas(64) T values[core::max_block_bytes / sizeof(T) + simd::lanes<T>];
};

/// The result of a reduction, which continues from one section or chunk to the next.
template <class T>
struct Accumulator : Statistic<T> {
  static constexpr std::size_t error_count = core::max_chunked_block_bytes / sizeof(T);

  /// The rounding errors of the sums that are not complete yet.
  alignas(64) T errors[error_count];
};

enum class Reduction { NoReduction, Maximum, Sum };

/// `Count` results for a pack of slices, or for the lanes of one slice.
template <Reduction R, std::size_t Count, class V>
struct PartialResults {
  using T = typename V::Scalar;
  using Combine = std::conditional_t<R == Reduction::Sum, math::Add, math::Maximum>;

  static ACTFN_INLINE V get_identity() { return R == Reduction::Sum ? V(0) : V::minus_infinity(); }

  ACTFN_INLINE PartialResults() {
    simd::unroll<Count>([&](auto k) ACTFN_LAMBDA { item[k] = get_identity(); });
  }

  /// Stores the results of a slice's first section, or merges those of a later one.
  ACTFN_INLINE void save(Accumulator<T>* outputs, std::size_t slice, std::size_t error_index,
                         bool is_first, bool is_last) const {
    simd::unroll<Count>([&](auto k) ACTFN_LAMBDA {
      math::CompensatedSum<V> total = {item[k], 0};
      if (is_unlikely(!is_first)) {
        total.value = V::load(outputs[k].values + slice);
        if constexpr (R == Reduction::Sum) {
          total.error = V::load(outputs[k].errors + error_index);
          total.add(item[k]);
        } else {
          total.value = Combine()(item[k], total.value);
        }
      }
      total.value.store(outputs[k].values + slice);
      if (R == Reduction::Sum && is_unlikely(!is_last))
        total.error.store(outputs[k].errors + error_index);
    });
  }

  V item[Count];
};

/// A range of a row, divided into unrolled packs, single batches, and a remainder.
template <class T, std::size_t UnrollFactor>
struct RowSection {
  using Vector = simd::Vector<T>;
  using UnrolledVector = simd::Vector<T, UnrollFactor>;

  /// A sum ends each of its sections at a multiple of this.
  static constexpr std::size_t max_sum_size =
      min_of(tuning::section_size<T>, tuning::max_plain_terms* UnrolledVector::size);

  /// Takes the first section of `range` if `IsSum`, and otherwise all of it.
  template <bool IsSum>
  static ACTFN_INLINE RowSection take(core::IndexRange range) {
    const std::size_t end =
        IsSum ? min_of(range.end, (range.begin | (max_sum_size - 1)) + 1) : range.end;
    const std::size_t size = end - range.begin;
    const bool is_short = size <= tuning::max_short_row_size;
    const std::size_t unrolled_end = is_short ? range.begin : end - size % UnrolledVector::size;
    return {range.begin, unrolled_end, end - size % Vector::size, end, range.end, is_short};
  }

  /// Calls visit(cursor) for each pack. See `simd::native::load_unmasked` for `IsStoreForwarded`.
  template <bool IsStoreForwarded, class Visit>
  ACTFN_INLINE void visit(std::size_t row, const Visit& visit_pack) const {
    if constexpr (UnrollFactor > 1) {
      for (std::size_t i = begin; i != unrolled_end; i += UnrolledVector::size) {
        visit_pack(Cursor<UnrolledVector, Layout::Row>{row, i});
      }
    }
    for (std::size_t i = UnrollFactor > 1 ? unrolled_end : begin; i != batches_end;
         i += Vector::size) {
      visit_pack(Cursor<Vector, Layout::Row>{row, simd::hide_value(i)});
    }
    if (batches_end != end) {
      visit_pack(Cursor<Vector, Layout::Row, true, IsStoreForwarded>{
          row, batches_end, (end - batches_end) % Vector::size});
    }
  }

  std::size_t begin;
  std::size_t unrolled_end;
  std::size_t batches_end;
  std::size_t end;
  /// Where the last section of the row ends.
  std::size_t row_end;
  bool is_short;
};

/// Which chunk of its slices a reduction covers.
struct ChunkPosition {
  bool is_first = true;
  bool is_last = true;
};

/// Reduces a row from `section` on. Each result fills a whole batch from outputs[k].values[row] on,
/// so rows must be reduced in order.
template <Reduction R, std::size_t Count, bool IsStoreForwarded, class T, std::size_t UnrollFactor,
          class Body>
ACTFN_INLINE void reduce_row(std::size_t row, RowSection<T, UnrollFactor> section,
                             ChunkPosition chunk, Accumulator<T>* outputs, const Body& body) {
  using Vector = simd::Vector<T>;
  using Results = PartialResults<R, Count, Vector>;
  const typename Results::Combine combine;
  for (bool is_first = chunk.is_first;; is_first = false) {
    const bool is_sequential = R == Reduction::Sum && section.is_short;
    alignas(64) T short_terms[Count][tuning::max_short_row_size + Vector::size];
    Results results;
    section.template visit<IsStoreForwarded>(row, [&](const auto& cursor) ACTFN_LAMBDA {
      const auto terms = body(cursor);
      simd::unroll<Count>([&](auto k) ACTFN_LAMBDA {
        if (sizeof terms.item[k] == sizeof(Vector) && is_unlikely(is_sequential)) {
          return terms.item[k].store(short_terms[k] + (cursor.column - section.begin));
        }
        const auto padded =
            cursor.pad(terms.item[k],
                       PartialResults<R, 1, std::decay_t<decltype(terms.item[k])>>::get_identity());
        results.item[k] = combine(math::reduce_batches(padded, combine), results.item[k]);
      });
    });
    if (is_unlikely(is_sequential)) {
      for (std::size_t i = 0; i != section.end - section.begin; ++i) {
        simd::unroll<Count>(
            [&](auto k) ACTFN_LAMBDA { results.item[k] += short_terms[k][simd::hide_value(i)]; });
      }
    } else {
      simd::unroll<Count>([&](auto k) ACTFN_LAMBDA {
        results.item[k] = math::reduce_lanes(results.item[k], combine);
      });
    }
    const bool is_last = R != Reduction::Sum || section.end == section.row_end;
    results.save(outputs, row, 0, is_first, is_last && chunk.is_last);
    if (!is_unlikely(!is_last)) return;
    section = section.template take<true>({section.end, section.row_end});
  }
}

/// Reduces rows [0, row_count) of the columns at `cursor`, one column in each lane.
template <Reduction R, std::size_t Count, class ColumnCursor, class T, class Body>
ACTFN_INLINE void reduce_columns(ColumnCursor cursor, std::size_t row_count, ChunkPosition chunk,
                                 Accumulator<T>* outputs, const Body& body) {
  using Results = PartialResults<R, Count, typename ColumnCursor::V>;
  const typename Results::Combine combine;
  do {
    const bool is_first = chunk.is_first && cursor.row == 0;
    const std::size_t end =
        R == Reduction::Sum ? min_of(row_count, cursor.row + tuning::max_plain_terms) : row_count;
    Results results;
    for (; cursor.row != end; ++cursor.row) {
      const auto terms = body(cursor);
      simd::unroll<Count>(
          [&](auto k) ACTFN_LAMBDA { results.item[k] = combine(terms.item[k], results.item[k]); });
    }
    results.save(outputs, cursor.column, cursor.column % Accumulator<T>::error_count, is_first,
                 chunk.is_last && end == row_count);
  } while (cursor.row != row_count);
}

}  // namespace detail
ACTFN_END
