// The general path of a call on slices: overlap, blocks, tiles, transposes and threads.
#pragma once

#include "actfn/kernels/transpose.hpp"
#include "actfn/runtime/slice_plan.hpp"
#include "actfn/runtime/threads.hpp"

ACTFN_BEGIN
namespace detail {

/// The kernel that adds the results of some slices to a sum.
template <class T>
struct SliceSumLoop {
  static void run(const T* values, std::size_t count, WideSum& sum) {
    add_values(values, count, sum);
  }
};

/// Passes the kernel one block after another. Each thread has its own.
template <class T, std::size_t TileBytes>
class BlockRunner : core::SliceBlock {
 public:
  /// It is not inlined, so that a thread has only one runner on its stack. If `sum` is not null,
  /// `add_results` adds the last output to it.
  static ACTFN_NOINLINE void run(const SliceCall& call, const SlicePlan& plan,
                                 core::IndexRange slices, WideSum* sum = nullptr,
                                 KernelOf<SliceSumLoop<T>> add_results = nullptr) {
    BlockRunner(call, plan).process(slices, sum, add_results);
  }

 private:
  BlockRunner(const SliceCall& call, const SlicePlan& plan) : call_(call), plan_(plan) {
    const bool is_chunked = plan.chunk_size < call.shape.axis_size;
    axis_size = call.shape.axis_size;
    ranges = call.shape.has_ranges() ? ranges_ : nullptr;
    arrays = arrays_;
    chunk = {0, axis_size};
    chunk_size = plan.chunk_size;
    keeps_output = !is_chunked || !plan.is_tiled(call.operands.input_count);
    pending_operands = 0;
    load_chunk = is_chunked ? load_pending_chunk : nullptr;
    store_chunk = is_chunked ? store_current_chunk : nullptr;
    for (std::size_t i = 0; i < call.operands.count; ++i) arrays_[i] = {nullptr, 0};
  }

  ACTFN_FORCE_INLINE void process(core::IndexRange slices, WideSum* sum,
                                  KernelOf<SliceSumLoop<T>> add_results) {
    const SliceShape& shape = call_.shape;
    const std::size_t last_output = call_.operands.count - 1;
    for (first_slice_ = slices.begin; first_slice_ != slices.end; first_slice_ += slice_count) {
      // Sums are taken over fixed groups of slices, so that the size of a block changes no bit.
      const std::size_t group_offset =
          sum != nullptr ? (first_slice_ - slices.begin) % group_size : 0;
      select_block(min_of(slices.end - first_slice_, group_size - group_offset));
      const std::size_t remaining = slices.end - first_slice_ - slice_count;
      prefetch_distance = remaining != 0 ? get_prefetch_distance() : 0;
      for (std::size_t i = 0; ranges != nullptr && i < slice_count; ++i) {
        ranges_[i] = shape.get_range(first_slice_ + i);
      }
      // A chunked block moves its elements on demand.
      const unsigned moved =
          plan_.present_operands & ~(load_chunk != nullptr ? plan_.element_operands : 0);
      const unsigned copied =
          moved & (plan_.tiled_operands | (is_transposed_ ? plan_.element_operands : 0));
      for (std::size_t i = 0; moved >> i != 0; ++i) {
        if ((copied >> i & 1) != 0) {
          load_tile(i);
        } else if ((moved >> i & 1) != 0) {
          point_at_operand(i);
        }
      }
      if (sum != nullptr) arrays_[last_output].data = get_tile(last_output) + group_offset;

      call_.kernel(call_.parameters, *this);

      for (std::size_t i = call_.operands.input_count; copied >> i != 0; ++i) {
        if ((copied >> i & 1) != 0) store_tile(i);
      }
      if (sum != nullptr && (remaining == 0 || group_offset + slice_count == group_size)) {
        add_results(get_tile(last_output), group_offset + slice_count, *sum);
      }
    }
  }

  static constexpr std::size_t group_size = core::max_block_bytes / sizeof(T);

  T* get_tile(std::size_t index) {
    return reinterpret_cast<T*>(tiles_.data() + plan_.tile_offsets[index]);
  }

  /// Sets the layout, the size and the position of the block that starts at `first_slice_`.
  ACTFN_FORCE_INLINE void select_block(std::size_t max_count) {
    const SliceShape& shape = call_.shape;
    is_transposed_ = plan_.transposed_block_size != 0 && max_count >= transpose_granularity<T>;
    layout = is_transposed_ ? Layout::Column : plan_.is_one_column ? Layout::Row : shape.layout;
    slice_count = is_transposed_ ? min_of(plan_.transposed_block_size,
                                          max_count - max_count % transpose_granularity<T>)
                                 : min_of(plan_.block_size, max_count);
    first_row_ = first_slice_;
    first_column_ = 0;
    if (shape.layout == Layout::Column) {
      const std::size_t outer_index = shape.outer_size == 1 ? 0 : first_slice_ / shape.inner_size;
      first_row_ = outer_index * axis_size;
      first_column_ = first_slice_ - outer_index * shape.inner_size;
      slice_count = min_of(slice_count, shape.inner_size - first_column_);
    }
  }

  ACTFN_FORCE_INLINE std::ptrdiff_t get_prefetch_distance() const {
    if (is_transposed_ || plan_.is_tiled(0) ||
        slice_count * axis_size * sizeof(T) > tuning::max_prefetched_bytes) {
      return 0;
    }
    const auto count = static_cast<std::ptrdiff_t>(slice_count);
    return layout == Layout::Column ? count : count * call_.operands[0].view.outer_stride;
  }

  /// The part of an operand that the current chunk covers.
  struct Part {
    std::size_t row;
    std::size_t column;
    std::size_t row_count;
    std::size_t column_count;
  };

  ACTFN_FORCE_INLINE Part get_part(Role role) const {
    const std::size_t size = chunk.end - chunk.begin;
    if (role == Role::PerIndex) return {0, 0, 1, axis_size};
    if (is_per_slice(role)) return {0, first_slice_, 1, slice_count};
    if (call_.shape.layout == Layout::Row) return {first_row_, chunk.begin, slice_count, size};
    return {first_row_ + chunk.begin, first_column_, size, slice_count};
  }

  ACTFN_NOINLINE void copy_part(std::size_t index, const Part& part, void* tile) const {
    if (part.row_count == 0 || part.column_count == 0) return;
    const Operand& operand = call_.operands[index];
    if (plan_.is_one_column && operand.has_kernel_type && is_per_element(operand.role)) {
      // `operand.copy` may take a call for each row.
      const Array<T> column = {
          reinterpret_cast<T*>(operand.view.get_address(part.row, part.column)),
          operand.view.outer_stride};
      const Array<T> row = {static_cast<T*>(tile), 1};
      const auto [to, from] =
          index < call_.operands.input_count ? std::pair(row, column) : std::pair(column, row);
      return copy_strided<T, T>(to.data, to.stride, from.data, from.stride, part.row_count);
    }
    const StridedView view = make_dense_view(static_cast<char*>(tile), operand.kernel_element_size,
                                             part.row_count, part.column_count);
    operand.copy(operand, part.row, part.column, view);
  }

  ACTFN_FORCE_INLINE void point_at_operand(std::size_t index) {
    const Part part = get_part(call_.operands[index].role);
    const StridedView& view = call_.operands[index].view;
    const Array<char> bytes = {view.data,
                               view.outer_stride * static_cast<std::ptrdiff_t>(sizeof(T))};
    arrays_[index] = {bytes.get_address(part.row, part.column * view.element_size),
                      view.outer_stride};
  }

  /// Points `arrays_[index]` at an operand's tile, and fills that if the operand is an input.
  ACTFN_NOINLINE void load_tile(std::size_t index) {
    const Operand& operand = call_.operands[index];
    const bool is_input = index < call_.operands.input_count;
    Part part = get_part(operand.role);
    if (is_transposed_ && is_per_element(operand.role)) {
      arrays_[index] = {get_tile(index), static_cast<std::ptrdiff_t>(slice_count)};
      if (is_input) transpose<true>(index, part);
      return;
    }
    // The first input's tile may also be the output's, so it must hold every row.
    const bool repeats_row =
        is_input && index != 0 && operand.view.outer_stride == 0 && !plan_.is_one_column;
    if (repeats_row) part.row_count = min_of<std::size_t>(part.row_count, 1);
    arrays_[index] = {get_tile(index),
                      repeats_row ? 0 : static_cast<std::ptrdiff_t>(part.column_count)};
    if (is_input) copy_part(index, part, get_tile(index));
  }

  ACTFN_NOINLINE void store_tile(std::size_t index) {
    const Operand& operand = call_.operands[index];
    if (operand.copy == nullptr) return;
    const Part part = get_part(operand.role);
    if (is_transposed_ && is_per_element(operand.role)) return transpose<false>(index, part);
    copy_part(index, part, get_tile(index));
  }

  template <bool ToTile>
  ACTFN_FORCE_INLINE void transpose(std::size_t index, const Part& part) {
    const Operand& operand = call_.operands[index];
    const auto dense_stride = static_cast<std::ptrdiff_t>(axis_size);
    const bool is_staged = !operand.has_contiguous_rows() ||
                           (axis_size < 4 && operand.view.outer_stride != dense_stride);
    char* const rows =
        is_staged ? tiles_.data() + plan_.staging_offset : operand.view.get_address(part.row, 0);
    if (ToTile && is_staged) copy_part(index, part, rows);
    select_kernel<TransposeLoop<T, std::bool_constant<ToTile>>>()(
        reinterpret_cast<T*>(rows), is_staged ? dense_stride : operand.view.outer_stride,
        get_tile(index), slice_count, axis_size);
    if (!ToTile && is_staged) copy_part(index, part, rows);
  }

  static void load_pending_chunk(core::SliceBlock& block, std::size_t index) {
    block.pending_operands &= ~(1U << index);
    auto& runner = static_cast<BlockRunner&>(block);
    if ((runner.plan_.present_operands >> index & 1) == 0) return;
    runner.plan_.is_tiled(index) ? runner.load_tile(index) : runner.point_at_operand(index);
  }
  static void store_current_chunk(core::SliceBlock& block) {
    auto& runner = static_cast<BlockRunner&>(block);
    if (!block.keeps_output) runner.store_tile(runner.call_.operands.input_count);
  }

  const SliceCall& call_;
  const SlicePlan& plan_;
  std::size_t first_slice_ = 0;
  std::size_t first_row_ = 0;
  std::size_t first_column_ = 0;
  bool is_transposed_ = false;
  core::UntypedArray arrays_[max_slice_operands];
  core::IndexRange ranges_[max_masked_block_size];
  simd::UninitializedArray<char, TileBytes> tiles_;
};

/// `MayHaveSum` is false if `call.sum` is null by the operation's type. A program then needs no
/// kernel for sums.
template <class T, bool MayHaveSum>
ACTFN_NOINLINE void execute_slices(const SliceCall& call) {
  const SliceShape& shape = call.shape;
  constexpr std::size_t tile_bytes =
      MayHaveSum ? tuning::loss_tile_bytes : tuning::slice_tile_bytes;
  using Runner = BlockRunner<T, tile_bytes>;
  HeapBuffer buffer;
  const SlicePlan plan = plan_slices<T>(call, resolve_overlaps(call.operands, buffer), tile_bytes);
  const bool fills_lanes =
      shape.layout == Layout::Column || shape.axis_size <= tuning::max_short_row_size;
  const Workload workload = {shape.get_slice_count(), shape.axis_size, fills_lanes ? 32U : 1U};
  if constexpr (MayHaveSum) {
    if (call.sum != nullptr) {
      return sum_ranges<1>(workload, call.sum, [&](core::IndexRange slices, WideSum* sum) {
        Runner::run(call, plan, slices, sum, select_kernel<SliceSumLoop<T>>());
      });
    }
  }
  process_ranges(workload, [&](core::IndexRange slices) { Runner::run(call, plan, slices); });
}

}  // namespace detail
ACTFN_END
