// Transposes short rows into the columns of a tile and back, so that each row has its own lane.
#pragma once

#include "actfn/kernels/operation.hpp"
#include "actfn/simd/transpose.hpp"

ACTFN_BEGIN
namespace detail {

/// Copies `row_count` rows of `row_size` elements to the tile if `ToTile`, else from it.
/// `row_count` is a whole number of batches. Rows of fewer than 4 elements must have no padding.
template <class T, class ToTile>
struct TransposeLoop {
  static void run(T* rows, std::ptrdiff_t row_stride, T* tile, std::size_t row_count,
                  std::size_t row_size) {
    if (row_size <= tuning::max_interleaved_size &&
        row_stride == static_cast<std::ptrdiff_t>(row_size)) {
      select_dense(row_size, std::make_index_sequence<tuning::max_interleaved_size>())(rows, tile,
                                                                                       row_count);
    } else {
      transpose_groups(rows, row_stride, tile, row_count, row_size);
    }
  }

 private:
  template <std::size_t RowSize>
  static ACTFN_FLATTEN void transpose_dense(T* rows, T* tile, std::size_t row_count) {
    constexpr std::make_index_sequence<RowSize> indices;
    for (std::size_t row = 0; row < row_count; row += simd::lanes<T>) {
      if constexpr (ToTile::value) {
        simd::rows_to_columns(rows + row * RowSize, tile + row, row_count, indices);
      } else {
        simd::columns_to_rows(tile + row, row_count, rows + row * RowSize, indices);
      }
    }
  }

  template <std::size_t... I>
  static auto select_dense(std::size_t row_size, std::index_sequence<I...> /*sizes*/) {
    static constexpr void (*functions[])(T*, T*, std::size_t) = {transpose_dense<I + 1>...};
    return functions[row_size - 1];
  }

  /// Moves groups of up to four elements. A batch holds one group of several rows, which leaves
  /// small squares to transpose. The last group of a row overlaps the one before it.
  static ACTFN_FLATTEN ACTFN_NOINLINE void transpose_groups(T* rows, std::ptrdiff_t row_stride,
                                                            T* tile, std::size_t row_count,
                                                            std::size_t row_size) {
    constexpr std::size_t group_size = simd::quad_lanes<T>;
    constexpr std::make_index_sequence<group_size> indices;
    for (std::size_t row = 0; row < row_count; row += simd::lanes<T>) {
      for (std::size_t next = 0; next < row_size; next += group_size) {
        const std::size_t first = min_of(next, row_size - group_size);
        T* in_rows = rows + static_cast<std::ptrdiff_t>(row) * row_stride + first;
        T* in_tile = tile + first * row_count + row;
        simd::Batch<T> square[group_size];
        if constexpr (ToTile::value) {
          simd::unroll<group_size>([&](auto i) ACTFN_LAMBDA {
            square[i] = simd::native::load_quads(in_rows + std::ptrdiff_t{i} * row_stride,
                                                 std::ptrdiff_t{group_size} * row_stride);
          });
          simd::transpose_quads(square, indices);
          simd::unroll<group_size>(
              [&](auto i) ACTFN_LAMBDA { simd::store(in_tile + i * row_count, square[i]); });
        } else {
          simd::unroll<group_size>(
              [&](auto i) ACTFN_LAMBDA { square[i] = simd::load(in_tile + i * row_count); });
          simd::transpose_quads(square, indices);
          simd::unroll<simd::lanes<T>>([&](auto i) ACTFN_LAMBDA {
            if (i != 0) in_rows += row_stride;
            simd::native::store_quad<i / group_size>(in_rows, square[i % group_size]);
          });
        }
      }
    }
  }
};

}  // namespace detail
ACTFN_END
