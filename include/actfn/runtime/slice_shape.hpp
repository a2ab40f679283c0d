// The shape of a call on slices, and the rules that it must satisfy.
#pragma once

#include "actfn/core/options.hpp"
#include "actfn/kernels/cursor.hpp"

ACTFN_BEGIN
namespace detail {

ACTFN_COLD inline void require_addressable_product(const char* function_name, std::size_t a,
                                                   std::size_t b, std::size_t c) {
  std::size_t limit = PTRDIFF_MAX / sizeof(double);
  for (const std::size_t factor : {a, b, c}) {
    if (factor > limit) {
      core::fail(function_name,
                 "the shape is too large: %zu x %zu x %zu elements overflow an address", a, b, c);
    }
    limit /= max_of<std::size_t>(factor, 1);
  }
}

ACTFN_FORCE_INLINE void require_addressable(const char* function_name, std::size_t a, std::size_t b,
                                            std::size_t c) {
  // Three factors that each have a quarter of the bits cannot overflow.
  constexpr std::size_t safe_factor = std::size_t{1} << 2 * sizeof(std::size_t);
  if (is_unlikely((a | b | c) >= safe_factor)) require_addressable_product(function_name, a, b, c);
}

/// There are `outer_size * inner_size` slices of `axis_size` elements. An operand is a matrix of
/// `outer_size` by `axis_size` in row layout, where `inner_size` is 1, and of
/// `outer_size * axis_size` by `inner_size` in column layout.
struct SliceShape {
  Layout layout;
  std::size_t outer_size;
  std::size_t axis_size;
  std::size_t inner_size;
  /// In row layout, row r keeps the columns from r + lowest_diagonal to r + highest_diagonal, and
  /// below valid[r] if `valid` is not null. The others are masked.
  const std::size_t* valid = nullptr;
  std::ptrdiff_t lowest_diagonal = -no_diagonal;
  std::ptrdiff_t highest_diagonal = no_diagonal;

  /// Larger than any shape, and small enough for a row's index to be added.
  static constexpr std::ptrdiff_t no_diagonal = PTRDIFF_MAX / 2;

  ACTFN_FORCE_INLINE std::size_t get_slice_count() const { return outer_size * inner_size; }
  ACTFN_FORCE_INLINE std::size_t get_row_count(Role role = Role::Element) const {
    return !is_per_element(role) ? 1 : layout == Layout::Row ? outer_size : outer_size * axis_size;
  }
  ACTFN_FORCE_INLINE std::size_t get_column_count(Role role = Role::Element) const {
    if (is_per_slice(role)) return get_slice_count();
    return layout == Layout::Row || role == Role::PerIndex ? axis_size : inner_size;
  }

  ACTFN_FORCE_INLINE bool has_ranges() const {
    return valid != nullptr || lowest_diagonal != -no_diagonal || highest_diagonal != no_diagonal;
  }
  /// Whether groups of rows are best transposed.
  ACTFN_FORCE_INLINE bool has_short_rows() const {
    return layout == Layout::Row && !has_ranges() && axis_size - 1 < tuning::max_short_row_size;
  }
  ACTFN_FORCE_INLINE core::IndexRange get_range(std::size_t row) const {
    const std::size_t size = valid != nullptr ? valid[row] : axis_size;
    const auto clip = [&](std::ptrdiff_t diagonal) {
      const std::ptrdiff_t column = static_cast<std::ptrdiff_t>(row) + diagonal;
      return min_of(static_cast<std::size_t>(max_of<std::ptrdiff_t>(column, 0)), size);
    };
    const std::size_t begin = clip(lowest_diagonal);
    return {begin, max_of(begin, clip(highest_diagonal + 1))};
  }
};

}  // namespace detail

/// The slices of raw memory: a count for one vector, an `Extents` or a `Rows`.
struct Slices {
  // NOLINTBEGIN(google-explicit-constructor)
  ACTFN_FORCE_INLINE Slices(std::size_t n) : shape{core::Layout::Row, 1, n, 1}, row_stride(n) {}
  ACTFN_FORCE_INLINE Slices(const Rows& rows)
      : shape{core::Layout::Row, rows.count, rows.length, 1, rows.valid},
        row_stride(rows.count > 1 ? rows.stride : rows.length),
        allows_padding(true) {}
  ACTFN_FORCE_INLINE Slices(const Extents& extents)
      : shape{extents.inner == 1 ? core::Layout::Row : core::Layout::Column, extents.outer,
              extents.length, extents.inner},
        row_stride(shape.get_column_count()) {}
  // NOLINTEND(google-explicit-constructor)

  /// Returns the number of elements from the first to the last, with the padding between rows.
  ACTFN_FORCE_INLINE std::size_t get_span() const {
    const std::size_t row_count = shape.get_row_count();
    return row_count == 0 ? 0 : (row_count - 1) * row_stride + shape.get_column_count();
  }

  ACTFN_FORCE_INLINE void validate(const char* function_name) const {
    const bool has_rows = shape.layout == core::Layout::Row;
    detail::require_addressable(function_name, shape.outer_size,
                                simd::max_of(shape.axis_size, has_rows ? row_stride : 0),
                                shape.inner_size);
    if (has_rows && row_stride < shape.axis_size) {
      core::fail(function_name, "the rows' stride must be at least their length, got %zu and %zu",
                 row_stride, shape.axis_size);
    }
    for (std::size_t row = 0; shape.valid != nullptr && row < shape.outer_size; ++row) {
      if (shape.valid[row] <= shape.axis_size) continue;
      core::fail(function_name, "valid[%zu] must be at most the length, %zu, got %zu", row,
                 shape.axis_size, shape.valid[row]);
    }
  }

  detail::SliceShape shape;
  std::size_t row_stride;
  /// Whether a container may be longer than `get_span()`.
  bool allows_padding = false;
};

ACTFN_END
