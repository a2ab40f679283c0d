// A small call on dense arrays, which `execute_slices` would take as long to plan as to run.
#pragma once

#include "actfn/kernels/pass.hpp"
#include "actfn/kernels/transpose.hpp"
#include "actfn/runtime/slice_plan.hpp"

ACTFN_BEGIN
namespace detail {

/// Whether the slices form one block that the kernel can access in place, or after a transpose.
template <class T>
ACTFN_FORCE_INLINE bool is_small_block(const SliceShape& shape) {
  return shape.get_slice_count() <= core::max_block_bytes / sizeof(T) &&
         shape.get_slice_count() * shape.axis_size - 1 < tuning::block_bytes / sizeof(T) &&
         !shape.has_ranges() &&
         (shape.layout == Layout::Row || (shape.outer_size == 1 && shape.inner_size > 1));
}

/// `pointers` has one or two inputs and then the output, which does not partly overlap them.
template <class T>
ACTFN_NOINLINE void execute_small_block(core::SliceKernel kernel, const void* parameters,
                                        const SliceShape& shape, std::size_t input_count,
                                        T* const* pointers) {
  const std::size_t size = shape.axis_size;
  const std::size_t count = shape.get_slice_count();
  const auto stride = static_cast<std::ptrdiff_t>(shape.get_column_count());
  const std::size_t transposed_count =
      shape.has_short_rows() ? count - count % transpose_granularity<T> : 0;
  core::UntypedArray arrays[3];
  core::SliceBlock block = make_block(Layout::Column, transposed_count, size, arrays);
  if (transposed_count != 0) {
    simd::UninitializedArray<T, 2 * tuning::block_bytes / sizeof(T)> tiles;
    const auto tile_stride = static_cast<std::ptrdiff_t>(transposed_count);
    for (std::size_t i = 0; i < input_count; ++i) {
      T* const tile = tiles.data() + i * transposed_count * size;
      select_kernel<TransposeLoop<T, std::true_type>>()(pointers[i], stride, tile, transposed_count,
                                                        size);
      arrays[i] = {tile, tile_stride};
    }
    arrays[input_count] = {tiles.data(), tile_stride};
    kernel(parameters, block);
    select_kernel<TransposeLoop<T, std::false_type>>()(pointers[input_count], stride, tiles.data(),
                                                       transposed_count, size);
  }
  if (transposed_count == count) return;
  for (std::size_t i = 0; i <= input_count; ++i)
    arrays[i] = {pointers[i] + transposed_count * size, stride};
  block.layout = shape.layout;
  block.slice_count = count - transposed_count;
  kernel(parameters, block);
}

}  // namespace detail
ACTFN_END
