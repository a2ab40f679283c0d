// The general path of an elementwise call: overlap, gathering, streaming and threads.
//
// Elements are numbered row by row, and each thread gets a range of those numbers. If the kernel
// can access every operand in place, it gets whole rows. Otherwise it gets a step of the range at a
// time, and each operand that is not contiguous over that step is copied to or from a tile.
#pragma once

#include "actfn/runtime/operand.hpp"
#include "actfn/runtime/threads.hpp"

ACTFN_BEGIN
namespace detail {

struct MapCall {
  core::MapKernel kernel;
  const void* parameters;
  Operands operands;
  std::size_t row_count;
  std::size_t column_count;

  // The executor sets the rest.

  bool is_streaming = false;
  /// The most elements in a step.
  std::size_t step_size = 0;
  /// Whether each step stays within one row.
  bool is_row_by_row = false;
  /// Whether `step_size` is a whole number of rows, so that a repeated row is gathered only once.
  bool is_row_aligned = false;
};

/// Whether it is faster to give the kernel these rows one by one than to gather them.
constexpr bool prefers_separate_rows(std::size_t row_count, std::size_t column_count) {
  return row_count <= tuning::max_separate_rows || column_count >= tuning::min_separate_row_size;
}

/// Calls visit(row, column, row_count, column_count) for up to three rectangles, which cover
/// `count` elements from `row` and `column` on.
template <class Visit>
ACTFN_FORCE_INLINE void visit_rectangles(std::size_t row, std::size_t column, std::size_t count,
                                         std::size_t row_size, const Visit& visit) {
  while (count != 0) {
    const std::size_t row_count = column == 0 && count >= 2 * row_size ? count / row_size : 1;
    const std::size_t column_count = min_of(count, row_size - column);
    visit(row, std::exchange(column, 0), row_count, column_count);
    count -= row_count * column_count;
    row += row_count;
  }
}

/// The kernel's arrays, which have no fixed number, and the tiles share this memory.
class MapWorkspace {
 public:
  core::UntypedArray* get_arrays() { return reinterpret_cast<core::UntypedArray*>(memory_.data()); }
  char* get_tiles(std::size_t operand_count) {
    return memory_.data() + round_up((operand_count + 1) * sizeof(core::UntypedArray), 64);
  }
  /// Up to 7 operands leave all of `tuning::map_tile_bytes`.
  static std::size_t get_tile_bytes(std::size_t operand_count) {
    return tuning::map_tile_bytes - operand_count / 8 * 8 * sizeof(core::UntypedArray);
  }

 private:
  simd::UninitializedArray<char, tuning::map_tile_bytes + 128> memory_;
};

ACTFN_NOINLINE inline void process_direct_range(const MapCall& call, core::IndexRange range) {
  MapWorkspace workspace;
  core::UntypedArray* const arrays = workspace.get_arrays();
  const std::size_t first_row = range.begin == 0 ? 0 : range.begin / call.column_count;
  visit_rectangles(
      first_row, range.begin - first_row * call.column_count, range.end - range.begin,
      call.column_count,
      [&](std::size_t row, std::size_t column, std::size_t row_count, std::size_t column_count) {
        for (std::size_t i = 0; i < call.operands.count; ++i) {
          // `column` may pass the end of a contiguous view's row, whatever its inner stride is.
          const StridedView& view = call.operands[i].view;
          arrays[i] = {view.get_address(row, 0) + column * view.element_size, view.outer_stride};
        }
        call.kernel(call.parameters, row_count, column_count, arrays, call.is_streaming);
      });
  if (call.is_streaming) simd::native::finish_streaming();
}

ACTFN_NOINLINE inline void copy_range(const Operand& operand, std::size_t first_row,
                                      std::size_t first_column, std::size_t count, char* tile) {
  visit_rectangles(
      first_row, first_column, count, operand.view.column_count,
      [&](std::size_t row, std::size_t column, std::size_t row_count, std::size_t column_count) {
        operand.copy(operand, row, column,
                     make_dense_view(tile, operand.kernel_element_size, row_count, column_count));
        tile += row_count * column_count * operand.kernel_element_size;
      });
}

/// Fills a tile with `count` elements of an operand whose rows are all the same.
ACTFN_NOINLINE inline void repeat_row(const Operand& operand, std::size_t count, char* tile) {
  const std::size_t bytes = count * operand.kernel_element_size;
  // Doubling loads what was just stored, which stalls while that is short.
  const std::size_t first_count = min_of(count, operand.view.column_count * 8);
  copy_range(operand, 0, 0, first_count, tile);
  for (std::size_t done = first_count * operand.kernel_element_size; done < bytes; done *= 2) {
    std::memcpy(tile + done, tile, min_of(done, bytes - done));
  }
}

/// If `sums` is not null, it follows the kernel's arrays.
ACTFN_NOINLINE inline void process_tiled_range(const MapCall& call, core::IndexRange range,
                                               WideSum* sums) {
  const Operands operands = call.operands;
  const std::size_t row_size = call.column_count;
  MapWorkspace workspace;
  core::UntypedArray* const arrays = workspace.get_arrays();
  arrays[operands.count].data = sums;

  std::size_t row = 0;
  std::size_t column = range.begin;
  for (std::size_t index = range.begin, count = 0; index != range.end; index += count) {
    if (column >= row_size) {
      row += column == row_size ? 1 : column / row_size;
      column = index - row * row_size;
    }
    count = min_of(range.end - index, call.step_size - (call.is_row_aligned ? column : 0));
    if (call.is_row_by_row) count = min_of(count, row_size - column);

    bool has_tiled_output = false;
    char* tile = workspace.get_tiles(operands.count);
    for (std::size_t i = 0; i < operands.count; ++i) {
      const Operand& operand = operands[i];
      arrays[i] = {tile, 0};
      if (operand.is_contiguous() ||
          (operand.has_contiguous_rows() && column + count <= row_size)) {
        arrays[i].data = operand.view.get_address(row, column);
      } else if (i >= operands.input_count) {
        has_tiled_output = true;
      } else if (call.is_row_aligned && operand.view.outer_stride == 0) {
        if (index == range.begin) repeat_row(operand, column + count, tile);
        arrays[i].data = tile + column * operand.kernel_element_size;
      } else {
        copy_range(operand, row, column, count, tile);
      }
      if (!operand.is_contiguous()) tile += call.step_size * operand.kernel_element_size;
    }
    call.kernel(call.parameters, 1, count, arrays, call.is_streaming && !has_tiled_output);
    for (std::size_t i = operands.input_count; has_tiled_output && i < operands.count; ++i) {
      if (operands[i].has_kernel_type &&
          arrays[i].data == operands[i].view.get_address(row, column))
        continue;
      copy_range(operands[i], row, column, count, static_cast<char*>(arrays[i].data));
    }
    column += count;
  }
  if (call.is_streaming) simd::native::finish_streaming();
}

/// Chooses the steps, and returns false if no operand needs a tile.
inline bool plan_tiles(MapCall& call) {
  std::size_t tile_element_bytes = 0;
  bool has_contiguous_rows = true;
  bool has_gaps = false;
  for (std::size_t i = 0; i < call.operands.count; ++i) {
    const Operand& operand = call.operands[i];
    if (operand.is_contiguous()) continue;
    tile_element_bytes += operand.kernel_element_size;
    has_contiguous_rows = has_contiguous_rows && operand.has_contiguous_rows();
    has_gaps = has_gaps || (operand.has_contiguous_rows() && operand.view.outer_stride != 0);
  }
  if (has_contiguous_rows &&
      (tile_element_bytes == 0 || prefers_separate_rows(call.row_count, call.column_count))) {
    if (tile_element_bytes == 0) call.column_count *= std::exchange(call.row_count, 1);
    return false;
  }
  const std::size_t capacity =
      MapWorkspace::get_tile_bytes(call.operands.count) / tile_element_bytes;
  call.step_size = capacity >= 64 ? capacity / 64 * 64 : capacity;
  call.is_row_by_row = has_gaps && call.column_count >= tuning::min_separate_row_size;
  call.is_row_aligned = !call.is_row_by_row && call.column_count <= call.step_size / 2;
  if (call.is_row_aligned) call.step_size -= call.step_size % call.column_count;
  return true;
}

/// If the operands' types make them all contiguous, a program needs none of the code for tiles.
template <bool AreContiguous>
ACTFN_NOINLINE void execute_map(MapCall& call) {
  const std::size_t size = call.row_count * call.column_count;
  if (size == 0) return;
  HeapBuffer buffer;
  const bool is_in_place = resolve_overlaps(call.operands, buffer);
  // In place, the output is in the cache already.
  if (!is_in_place && size >= tuning::min_parallel_size) {
    std::size_t element_bytes = 0;
    for (std::size_t i = 0; i < call.operands.count; ++i)
      element_bytes += call.operands[i].kernel_element_size;
    call.is_streaming = size > ACTFN_STREAMING_BYTES / element_bytes;
  }
  bool has_tiles = false;
  if constexpr (!AreContiguous) has_tiles = plan_tiles(call);
  process_ranges({size, 1, 64}, [&](core::IndexRange range) {
    if constexpr (!AreContiguous) {
      if (has_tiles) return process_tiled_range(call, range, nullptr);
    }
    process_direct_range(call, range);
  });
}

/// The same for a kernel that adds to `SumCount` sums. It gets one section of T at a time.
template <class T, std::size_t SumCount>
ACTFN_NOINLINE void execute_sum(MapCall& call, WideSum* sums) {
  HeapBuffer buffer;
  resolve_overlaps(call.operands, buffer);
  call.step_size = tuning::section_size<T>;
  sum_ranges<SumCount>({call.row_count * call.column_count, 1, call.step_size}, sums,
                       [&](core::IndexRange range, WideSum* partial_sums) {
                         process_tiled_range(call, range, partial_sums);
                       });
}

}  // namespace detail
ACTFN_END
