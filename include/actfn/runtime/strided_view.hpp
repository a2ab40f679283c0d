// The memory of an operand, and whether two operands share any.
#pragma once

#include "actfn/kernels/operation.hpp"

ACTFN_BEGIN
namespace detail {

/// A matrix in memory. The strides count elements; a stride of 0 repeats a row or a column.
struct StridedView {
  char* data;
  std::size_t element_size;
  std::size_t row_count;
  std::size_t column_count;
  std::ptrdiff_t outer_stride;
  std::ptrdiff_t inner_stride;

  ACTFN_FORCE_INLINE char* get_address(std::size_t row, std::size_t column) const {
    return data + (static_cast<std::ptrdiff_t>(row) * outer_stride +
                   static_cast<std::ptrdiff_t>(column) * inner_stride) *
                      static_cast<std::ptrdiff_t>(element_size);
  }
  ACTFN_FORCE_INLINE StridedView transposed() const {
    return {data, element_size, column_count, row_count, inner_stride, outer_stride};
  }
  ACTFN_FORCE_INLINE std::size_t size() const { return row_count * column_count; }
  ACTFN_FORCE_INLINE bool has_unit_inner_stride() const {
    return inner_stride == 1 || column_count <= 1;
  }
  ACTFN_FORCE_INLINE bool is_contiguous() const {
    return has_unit_inner_stride() &&
           (outer_stride == static_cast<std::ptrdiff_t>(column_count) || row_count <= 1);
  }
};

template <class S>
ACTFN_FORCE_INLINE StridedView make_view(const S* data, std::size_t row_count,
                                         std::size_t column_count, std::ptrdiff_t outer_stride,
                                         std::ptrdiff_t inner_stride = 1) {
  auto* bytes = const_cast<char*>(reinterpret_cast<const char*>(data));
  return {bytes, sizeof(S), row_count, column_count, outer_stride, inner_stride};
}

ACTFN_FORCE_INLINE StridedView make_dense_view(char* data, std::size_t element_size,
                                               std::size_t row_count, std::size_t column_count) {
  return {data, element_size, row_count, column_count, static_cast<std::ptrdiff_t>(column_count),
          1};
}

/// `Exact` means element for element, which is safe for a kernel that reads before it writes.
enum class Overlap { Disjoint, Exact, Partial };

/// The bytes of a view that is not empty, with its negative strides reversed.
struct Footprint {
  explicit ACTFN_FORCE_INLINE Footprint(const StridedView& view)
      : begin(reinterpret_cast<std::uintptr_t>(view.data)), element_size(view.element_size) {
    add_axis(0, view.row_count, view.outer_stride);
    add_axis(1, view.column_count, view.inner_stride);
  }

  ACTFN_FORCE_INLINE std::uintptr_t get_end() const {
    return begin + extents[0] + extents[1] + element_size;
  }

  /// Returns the bytes spanned by the axes whose stride is not a multiple of `period`.
  std::size_t get_span_modulo(std::size_t period) const {
    return element_size + (strides[0] % period != 0 ? extents[0] : 0) +
           (strides[1] % period != 0 ? extents[1] : 0);
  }

  std::uintptr_t begin;
  std::size_t element_size;
  std::size_t strides[2] = {};
  /// For each axis, the distance from its first element to its last.
  std::size_t extents[2] = {};

 private:
  ACTFN_FORCE_INLINE void add_axis(int axis, std::size_t count, std::ptrdiff_t stride) {
    strides[axis] = static_cast<std::size_t>(stride < 0 ? -stride : stride) * element_size;
    extents[axis] = (count - 1) * strides[axis];
    if (stride < 0) begin -= extents[axis];
  }
};

/// Whether two footprints interleave as blocks of one matrix do: modulo some stride, each stays in
/// its own interval.
ACTFN_COLD inline bool are_interleaved(const Footprint& a, const Footprint& b) {
  for (const std::size_t period : {a.strides[0], a.strides[1], b.strides[0], b.strides[1]}) {
    if (period == 0) continue;
    const std::size_t gap = (b.begin % period + period - a.begin % period) % period;
    if (a.get_span_modulo(period) <= gap && gap + b.get_span_modulo(period) <= period) return true;
  }
  return false;
}

/// Disjoint views that interleave in an unusual way may be reported as `Partial`.
ACTFN_NOINLINE inline Overlap find_overlap(const StridedView& a, const StridedView& b) {
  if (a.data == nullptr || b.data == nullptr || a.size() == 0 || b.size() == 0)
    return Overlap::Disjoint;
  const Footprint first(a);
  const Footprint second(b);
  if (first.get_end() <= second.begin || second.get_end() <= first.begin) return Overlap::Disjoint;
  if (a.data == b.data && a.element_size == b.element_size && a.row_count == b.row_count &&
      a.column_count == b.column_count && (a.row_count == 1 || a.outer_stride == b.outer_stride) &&
      (a.column_count == 1 || a.inner_stride == b.inner_stride)) {
    return Overlap::Exact;
  }
  return are_interleaved(Footprint(a), Footprint(b)) ? Overlap::Disjoint : Overlap::Partial;
}

/// The elements of a contiguous array. `IsElementwise` says whether kernels read each before they
/// write the element with the same index.
template <class S, bool IsElementwise = true>
struct Span {
  /// Whether this output may be the same array as an `Other`.
  template <class Other>
  static constexpr bool allows_exact_overlap = IsElementwise&& std::is_same_v<Other, Span<const S>>;

  S* data;
  std::size_t size;
};

template <class Output, class Other>
ACTFN_FORCE_INLINE bool has_unsafe_overlap(const Output& output, const Other& other) {
  // With wrap-around, one comparison finds an overlap in either direction.
  const std::uintptr_t distance =
      reinterpret_cast<std::uintptr_t>(output.data) - reinterpret_cast<std::uintptr_t>(other.data);
  const std::size_t bytes = output.size * sizeof *output.data;
  if (!is_unlikely(distance + bytes - 1 < bytes + other.size * sizeof *other.data - 1))
    return false;
  return distance != 0 || !Output::template allows_exact_overlap<Other>;
}

/// Whether writing the spans that are not const could overwrite an earlier one too soon.
template <class First, class... Rest>
ACTFN_FORCE_INLINE bool has_any_unsafe_overlap([[maybe_unused]] const First& first,
                                               const Rest&... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return false;
  } else {
    return ((!std::is_const_v<std::remove_pointer_t<decltype(rest.data)>> &&
             has_unsafe_overlap(rest, first)) ||
            ... || has_any_unsafe_overlap(rest...));
  }
}

}  // namespace detail
ACTFN_END
