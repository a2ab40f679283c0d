// How a slice operation accesses the operands of its block.
#pragma once

#include "actfn/kernels/pass.hpp"

ACTFN_BEGIN
namespace detail {

/// Calls visit() for each chunk of the block. Most blocks have one.
template <class Visit>
ACTFN_INLINE void read_chunks(SliceBlock& block, const Visit& visit) {
  const bool is_chunked = is_unlikely(block.load_chunk != nullptr);
  if (is_chunked) block.chunk.end = 0;
  do {
    if (is_chunked) {
      block.chunk.begin = block.chunk.end;
      block.chunk.end = min_of(block.chunk.begin + block.chunk_size, block.axis_size);
      block.pending_operands = ~0U;
    }
    visit();
  } while (is_chunked && block.chunk.end != block.axis_size);
}

/// The same for the last passes, which leave the final results in the first output.
template <class Visit>
ACTFN_INLINE void write_chunks(SliceBlock& block, const Visit& visit) {
  read_chunks(block, [&]() ACTFN_LAMBDA {
    visit();
    if (is_unlikely(block.store_chunk != nullptr)) block.store_chunk(block);
  });
}

/// Returns the current chunk of an operand that has a value for each element. S is const for an
/// input. It may be called only within `read_chunks` or `write_chunks`.
template <class S>
ACTFN_INLINE Array<S> get_array(SliceBlock& block, std::size_t operand_index) {
  if (is_unlikely((block.pending_operands >> operand_index & 1) != 0)) {
    block.load_chunk(block, operand_index);
  }
  const core::UntypedArray array = block.arrays[operand_index];
  return {static_cast<S*>(array.data), array.stride};
}

// A single row has one chunk and no masks.
template <class Visit>
ACTFN_INLINE void read_chunks(const SingleRow& /*row*/, const Visit& visit) {
  visit();
}
template <class Visit>
ACTFN_INLINE void write_chunks(const SingleRow& /*row*/, const Visit& visit) {
  visit();
}
template <class S>
ACTFN_INLINE Array<S> get_array(const SingleRow& row, std::size_t operand_index) {
  return {static_cast<S*>(row.arrays[operand_index].data), 0};
}
template <class T>
ACTFN_INLINE void fill_masked(const SingleRow& /*row*/, const Array<T>& /*output*/,
                              const Statistic<T>& /*status*/, T /*value*/ = 0) {}

/// If the next block is too large to prefetch, makes passes prefetch this block's output instead.
template <class T, class Block>
ACTFN_INLINE void prefetch_output_if_idle([[maybe_unused]] Block& block,
                                          [[maybe_unused]] std::size_t output_index) {
  if constexpr (!is_single_row<Block>) {
    if (block.prefetch_distance != 0 || block.load_chunk != nullptr) return;
    const auto get_address = [&](std::size_t i) ACTFN_LAMBDA {
      return reinterpret_cast<std::uintptr_t>(block.arrays[i].data);
    };
    block.prefetch_distance =
        static_cast<std::ptrdiff_t>((get_address(output_index) - get_address(0)) / sizeof(T));
  }
}

/// Returns an operand that has a value for each slice or for each index, or null if it is absent.
template <class S, class Block>
ACTFN_INLINE S* get_values(const Block& block, std::size_t operand_index) {
  return static_cast<S*>(block.arrays[operand_index].data);
}

/// Returns the element of a slice at `index`, which counts from the start of the current chunk.
template <class S>
ACTFN_INLINE S& get_element(const SliceBlock& block, const Array<S>& array, std::size_t slice,
                            std::size_t index) {
  return *(block.layout == Layout::Row ? array.get_address(slice, index)
                                       : array.get_address(index, slice));
}

/// These move one batch of an operand that has a value for each slice, from `slice` on.
template <class T>
ACTFN_INLINE simd::Vector<T> load_per_slice(const SliceBlock& block, const T* values,
                                            std::size_t slice) {
  const std::size_t count = min_of(block.slice_count - slice, simd::lanes<T>);
  return simd::Vector<T>::of(simd::load_partial(values + slice, count, true));
}
template <class T, class Block>
ACTFN_INLINE void store_per_slice(const Block& block, T* values, std::size_t slice,
                                  const simd::Vector<T>& x) {
  const std::size_t count = min_of(block.slice_count - slice, simd::lanes<T>);
  simd::store_partial(values + slice, x.part[0], count, true);
}

/// Fills `range` of a row.
template <class T>
ACTFN_FLATTEN ACTFN_NOINLINE void fill_row(Array<T> array, std::size_t row, core::IndexRange range,
                                           T value) {
  RowSection<T, full_unroll>::template take<false>(range).template visit<false>(
      row, [&](const auto& cursor) ACTFN_LAMBDA { cursor.store(array, value); });
}

/// Writes `value` to the elements that `block.ranges` masks, or NaN in each slice whose `status` is
/// not finite.
template <class T>
ACTFN_NOINLINE void fill_masked_rows(const SliceBlock& block, Array<T> output,
                                     const Statistic<T>& status, T value) {
  for (std::size_t slice = 0; slice < block.slice_count; ++slice) {
    const core::IndexRange range = get_unmasked_range(block, slice);
    const T filler = simd::is_finite(status.values[slice]) ? value : simd::get_nan<T>();
    if (range.begin != 0) fill_row(output, slice, {0, range.begin}, filler);
    fill_row(output, slice, {range.end, block.chunk.end - block.chunk.begin}, filler);
  }
}

template <class T>
ACTFN_INLINE void fill_masked(const SliceBlock& block, const Array<T>& output,
                              const Statistic<T>& status, T value = 0) {
  if (block.ranges != nullptr) fill_masked_rows(block, output, status, value);
}

/// The class whose `run` is the `core::SliceKernel` of an operation.
template <class Operation>
struct SliceLoop {
  static ACTFN_FLATTEN ACTFN_NOINLINE void run(const void* parameters, SliceBlock& block) {
    static_cast<const Operation*>(parameters)->run(block);
  }
};

template <class Operation>
using SingleRowCall = decltype(std::declval<const Operation&>().run(std::declval<SingleRow&>()));

/// The same for one contiguous row. An operation whose `run` is a template gets a `SingleRow`.
template <class Operation>
struct SingleRowLoop {
  static ACTFN_FLATTEN void run(const void* parameters, std::size_t size, void* const* pointers) {
    core::UntypedArray arrays[Operation::operand_count];
    simd::unroll<Operation::operand_count>([&](auto i) ACTFN_LAMBDA {
      arrays[i] = {pointers[i], 0};
    });
    if constexpr (core::has<SingleRowCall, Operation>) {
      const Operation operation = *static_cast<const Operation*>(parameters);
      SingleRow row = {size, {0, size}, arrays};
      operation.run(row);
    } else {
      SliceBlock block = make_block(Layout::Row, 1, size, arrays);
      // A direct call would make g++ emit a second copy of the kernel for these constants.
      simd::hide_value (&SliceLoop<Operation>::run)(parameters, block);
    }
  }
};

}  // namespace detail
ACTFN_END
