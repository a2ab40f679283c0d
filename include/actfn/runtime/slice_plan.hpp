// Decides how a call on slices is divided into blocks, and which operands go through tiles.
#pragma once

#include "actfn/runtime/operand.hpp"
#include "actfn/runtime/slice_shape.hpp"

ACTFN_BEGIN
namespace detail {

inline constexpr std::size_t max_slice_operands = 8;

/// The bytes of the tile for an operand that has one element for each slice.
inline constexpr std::size_t per_slice_tile_bytes =
    core::max_block_bytes / sizeof(float) * sizeof(std::int64_t);

/// The most rows in a block that has ranges, which take stack space.
inline constexpr std::size_t max_masked_block_size = 32;

/// Indices within a chunk fit in 30 bits, so that passes can hold them in lanes.
inline constexpr std::size_t max_chunk_size = std::size_t{1} << 30;

struct SliceCall {
  core::SliceKernel kernel;
  const void* parameters;
  Operands operands;
  SliceShape shape;
  /// See `SliceOperation`.
  bool needs_work_array;
  core::WideSum* sum;
};

struct SlicePlan {
  /// Bit i of each is set if the kernel sees operand i; if that also has a value for each element;
  /// and if it is copied to or from a tile.
  unsigned present_operands;
  unsigned element_operands;
  unsigned tiled_operands;
  std::size_t tile_offsets[max_slice_operands];
  /// The most slices in a block, and the most indices in a chunk.
  std::size_t block_size;
  std::size_t chunk_size;
  /// If not 0, rows are transposed in blocks of up to this many. Every operand that has elements
  /// then has a tile, and any that needs converting passes through one more, at `staging_offset`.
  std::size_t transposed_block_size;
  std::size_t staging_offset;
  /// Whether the one slice is a column, which the kernel sees as a row.
  bool is_one_column;

  ACTFN_FORCE_INLINE bool is_tiled(std::size_t index) const {
    return (tiled_operands >> index & 1) != 0;
  }
};

/// The rows in a transposed block are a multiple of this: a batch of any instruction set in use.
template <class T>
inline constexpr std::size_t transpose_granularity = simd::can_dispatch ? 64 / sizeof(T)
                                                                        : simd::lanes<T>;

/// Returns the largest power of two up to `limit` for which size * count <= capacity, or 1.
constexpr std::size_t fit_power_of_two(std::size_t size, std::size_t capacity, std::size_t limit) {
  while (limit > 1 && size * limit > capacity) limit /= 2;
  return limit;
}

/// Assigns the tiles of the operands in `selected`, and returns the elements that each can hold.
/// The output shares the first input's tile, unless it is a work array.
template <class T>
ACTFN_FORCE_INLINE std::size_t assign_tiles(const SliceCall& call, unsigned selected,
                                            std::size_t first_offset, std::size_t end_offset,
                                            bool has_staging, SlicePlan& plan) {
  const std::size_t output = call.operands.input_count;
  const bool shares_tile = !call.needs_work_array && (selected & selected >> output & 1) != 0;
  if (shares_tile) selected -= 1U << output;
  unsigned tile_count = has_staging ? 1 : 0;
  for (unsigned rest = selected; rest != 0; rest &= rest - 1) ++tile_count;
  const unsigned tile_bytes =
      static_cast<unsigned>(end_offset - first_offset) / 256 / tile_count * 256;
  plan.staging_offset = first_offset;
  for (std::size_t i = 0; i < call.operands.count; ++i) {
    if ((selected >> i & 1) == 0) continue;
    plan.tile_offsets[i] = std::exchange(plan.staging_offset, plan.staging_offset + tile_bytes);
  }
  if (shares_tile) plan.tile_offsets[output] = plan.tile_offsets[0];
  return tile_bytes / sizeof(T);
}

template <class T>
ACTFN_FORCE_INLINE SlicePlan plan_slices(const SliceCall& call, bool is_in_place,
                                         std::size_t tile_bytes) {
  constexpr std::size_t max_block_size = core::max_block_bytes / sizeof(T);
  const SliceShape& shape = call.shape;
  SlicePlan plan;
  plan.present_operands = plan.element_operands = plan.tiled_operands = 0;
  plan.is_one_column = shape.layout == Layout::Column && shape.inner_size == 1;
  std::size_t offset = 0;
  for (std::size_t i = 0; i < call.operands.count; ++i) {
    const Operand& operand = call.operands[i];
    const bool is_absent = operand.copy == nullptr;
    const bool is_substituted =
        (i == call.operands.input_count && call.needs_work_array && (is_absent || is_in_place)) ||
        (i + 1 == call.operands.count && call.sum != nullptr);
    if (is_absent && !is_substituted) continue;
    plan.present_operands |= 1U << i;
    if (is_per_element(operand.role)) plan.element_operands |= 1U << i;
    const bool is_contiguous = plan.is_one_column && is_per_element(operand.role)
                                   ? operand.view.outer_stride == 1
                                   : operand.view.has_unit_inner_stride();
    if (!is_substituted && operand.has_kernel_type && is_contiguous) continue;
    plan.tiled_operands |= 1U << i;
    if (!is_per_element(operand.role)) {
      plan.tile_offsets[i] = std::exchange(offset, offset + per_slice_tile_bytes);
    }
  }

  const std::size_t axis_size = max_of<std::size_t>(shape.axis_size, 1);
  const bool transposes = shape.has_short_rows() && shape.outer_size >= transpose_granularity<T>;
  const unsigned selected = plan.element_operands & (transposes ? ~0U : plan.tiled_operands);
  const std::size_t capacity =
      selected == 0 ? max_chunk_size
                    : assign_tiles<T>(call, selected, offset, tile_bytes, transposes, plan);
  const std::size_t preferred_size = min_of(capacity, tuning::block_bytes / sizeof(T));
  plan.transposed_block_size =
      transposes ? fit_power_of_two(axis_size, capacity, max_block_size) : 0;
  plan.chunk_size = axis_size;
  if (shape.layout == Layout::Row || plan.is_one_column) {
    plan.block_size = min_of(max_of<std::size_t>(preferred_size / axis_size, 1),
                             shape.has_ranges() ? max_masked_block_size : max_block_size);
    if (axis_size > capacity) plan.chunk_size = capacity - capacity % tuning::section_size<T>;
    return plan;
  }
  // A block of columns spans several cache lines, even if that divides it into chunks.
  const std::size_t min_block_size =
      fit_power_of_two(tuning::max_plain_terms, capacity,
                       (selected == 0 ? 2 : 1) * core::max_chunked_block_bytes / 2 / sizeof(T));
  plan.block_size =
      max_of(fit_power_of_two(axis_size, preferred_size, max_block_size), min_block_size);
  const std::size_t column_count = min_of(plan.block_size, shape.inner_size);
  if (axis_size > max_chunk_size || (selected != 0 && axis_size * column_count > capacity)) {
    plan.chunk_size = capacity / column_count / tuning::max_plain_terms * tuning::max_plain_terms;
  }
  return plan;
}

}  // namespace detail
ACTFN_END
