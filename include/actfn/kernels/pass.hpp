// Runs a pass over the current chunk of a block of slices, in either layout.
//
// The body of a pass is a generic lambda, `body(cursor, inputs...)`, that captures by value. It
// loads and stores through the cursor. Each of `inputs` is a pack that holds a `Statistic`'s value
// for each lane's slice. Passes skip the elements outside `block.ranges`.
#pragma once

#include "actfn/kernels/reduction.hpp"

ACTFN_BEGIN
namespace detail {

using core::SliceBlock;

/// Returns a block that has one chunk and no masks.
ACTFN_FORCE_INLINE SliceBlock make_block(Layout layout, std::size_t slice_count,
                                         std::size_t axis_size, core::UntypedArray* arrays) {
  return {layout,         slice_count, axis_size, nullptr, arrays,  0,
          {0, axis_size}, axis_size,   true,      0,       nullptr, nullptr};
}

/// A block that is one contiguous row. Such a call is bound by latency, so its passes are inlined
/// and its statistics stay in registers. The members mean what they do in `SliceBlock`.
struct SingleRow {
  static constexpr Layout layout = Layout::Row;
  static constexpr std::size_t slice_count = 1;
  static constexpr const core::IndexRange* ranges = nullptr;
  static constexpr std::ptrdiff_t prefetch_distance = 0;
  static constexpr bool keeps_output = true;

  std::size_t axis_size;
  core::IndexRange chunk;
  const core::UntypedArray* arrays;
};

template <class Block>
inline constexpr bool is_single_row = std::is_same_v<const Block, const SingleRow>;

/// Calls visit(slice) for the first slice of each batch of slices.
template <class T, class Block, class Visit>
ACTFN_INLINE void for_each_slice_batch(const Block& block, const Visit& visit) {
  std::size_t slice = 0;
  do visit(slice);
  while ((slice += simd::lanes<T>) < block.slice_count);
}

/// Returns the unmasked elements of a slice in the current chunk, counted from the chunk's start.
ACTFN_INLINE core::IndexRange get_unmasked_range(const SliceBlock& block, std::size_t slice) {
  const core::IndexRange chunk = block.chunk;
  if (block.ranges == nullptr) return {0, chunk.end - chunk.begin};
  if (!is_unlikely(block.load_chunk != nullptr)) return block.ranges[slice];
  const auto clip = [&](std::size_t index) {
    return min_of(max_of(index, chunk.begin), chunk.end) - chunk.begin;
  };
  return {clip(block.ranges[slice].begin), clip(block.ranges[slice].end)};
}

template <Reduction R, std::size_t Count, std::size_t UnrollFactor, class T>
class PassLoop {
  using Vector = simd::Vector<T>;
  using Section = RowSection<T, UnrollFactor>;
  static constexpr bool is_sum = R == Reduction::Sum;

 public:
  template <class Body, class... Inputs>
  static ACTFN_INLINE void run(const SingleRow& row, Accumulator<T>* outputs, const Body& body,
                               const Inputs&... inputs) {
    run_row<true>(0, Section::template take<is_sum>(row.chunk), {}, outputs, body,
                  inputs.load(0)...);
  }

  /// A program has one copy of this for each pass, whichever operations use it.
  template <class Body, class... Inputs>
  static ACTFN_FLATTEN ACTFN_NOINLINE void run(const SliceBlock& block, Accumulator<T>* outputs,
                                               const Body& shared_body, const Inputs&... inputs) {
    // No store can alias a copy.
    const Body body = shared_body;
    const std::size_t slice_count = block.slice_count;
    const std::size_t size = block.chunk.end - block.chunk.begin;
    const ChunkPosition chunk = {block.chunk.begin == 0, block.chunk.end == block.axis_size};
    if (block.layout == Layout::Row) {
      const bool has_ranges = block.ranges != nullptr;
      Section section = Section::template take<is_sum>({0, size});
      for (std::size_t slice = 0; slice != slice_count; ++slice) {
        if (is_unlikely(has_ranges))
          section = Section::template take<is_sum>(get_unmasked_range(block, slice));
        run_row<false>(slice, section, chunk, outputs, body, Vector(inputs.values[slice])...);
      }
      return;
    }
    // In this layout every input and every result takes a register for each batch.
    constexpr bool is_crowded = 4 * (sizeof...(Inputs) + Count) > 3 * simd::native::registers / 4;
    using UnrolledVector = simd::Vector<T, min_of<std::size_t>(UnrollFactor, is_crowded ? 2 : 4)>;
    std::size_t slice = 0;
    if constexpr (UnrollFactor > 1) {
      for (; slice_count - slice >= UnrolledVector::size; slice += UnrolledVector::size) {
        run_columns(Cursor<UnrolledVector, Layout::Column>{0, slice}, size, chunk, outputs, body,
                    UnrolledVector::load(inputs.values + slice)...);
      }
    }
    for (; slice < slice_count; slice += Vector::size) {
      const std::size_t count = min_of(slice_count - slice, Vector::size);
      run_columns(Cursor<Vector, Layout::Column, true>{0, slice, count}, size, chunk, outputs, body,
                  inputs.load(slice)...);
    }
  }

 private:
  template <bool IsStoreForwarded, class Body, class... Inputs>
  static ACTFN_INLINE void run_row(std::size_t row, const Section& section,
                                   [[maybe_unused]] ChunkPosition chunk,
                                   [[maybe_unused]] Accumulator<T>* outputs, const Body& body,
                                   const Inputs&... inputs) {
    const auto apply = [&](const auto& cursor) ACTFN_LAMBDA {
      return body(cursor, std::decay_t<decltype(cursor)>::V::repeat(inputs.part[0])...);
    };
    if constexpr (R == Reduction::NoReduction) {
      section.template visit<IsStoreForwarded>(row, apply);
    } else {
      reduce_row<R, Count, IsStoreForwarded>(row, section, chunk, outputs, apply);
    }
  }

  template <class ColumnCursor, class Body, class... Inputs>
  static ACTFN_INLINE void run_columns(ColumnCursor first, std::size_t row_count,
                                       [[maybe_unused]] ChunkPosition chunk,
                                       [[maybe_unused]] Accumulator<T>* outputs, const Body& body,
                                       const Inputs&... inputs) {
    const auto apply = [&](const ColumnCursor& cursor)
                           ACTFN_LAMBDA { return body(cursor, inputs...); };
    if constexpr (R == Reduction::NoReduction) {
      for (; first.row != row_count; ++first.row) apply(first);
    } else {
      reduce_columns<R, Count>(first, row_count, chunk, outputs, apply);
    }
  }
};

/// The `UnrollFactor` of most passes, and of those that are rare or need many registers.
inline constexpr std::size_t full_unroll = simd::native::max_unroll_factor;
inline constexpr std::size_t half_unroll = min_of<std::size_t>(full_unroll, 2);

/// Runs a pass whose body returns nothing.
template <class T, std::size_t UnrollFactor = full_unroll, class Block, class Body, class... Inputs>
ACTFN_INLINE void run_pass(const Block& block, const Body& body, const Inputs&... inputs) {
  PassLoop<Reduction::NoReduction, 0, UnrollFactor, T>::run(
      block, nullptr, body, static_cast<const Statistic<T>&>(inputs)...);
}

/// Runs a pass whose body returns `simd::make_pack_array(term)`, and finds each slice's largest
/// term.
template <std::size_t UnrollFactor = full_unroll, class Block, class T, class Body, class... Inputs>
ACTFN_INLINE void run_maximum_pass(const Block& block, Accumulator<T>& maximum, const Body& body,
                                   const Inputs&... inputs) {
  PassLoop<Reduction::Maximum, 1, UnrollFactor, T>::run(
      block, &maximum, body, static_cast<const Statistic<T>&>(inputs)...);
}

/// Runs a pass whose body returns `simd::make_pack_array(terms...)`, and sums each of the terms.
template <std::size_t UnrollFactor = full_unroll, class Block, class T, std::size_t Count,
          class Body, class... Inputs>
ACTFN_INLINE void run_sum_pass(const Block& block, Accumulator<T> (&sums)[Count], const Body& body,
                               const Inputs&... inputs) {
  PassLoop<Reduction::Sum, Count, UnrollFactor, T>::run(
      block, sums, body, static_cast<const Statistic<T>&>(inputs)...);
}

}  // namespace detail
ACTFN_END
