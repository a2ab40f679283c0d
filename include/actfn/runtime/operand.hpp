// Operands with their types erased, as the executors take them, and the arguments that become such.
#pragma once

#include "actfn/runtime/copy.hpp"
#include "actfn/runtime/scratch_buffer.hpp"

ACTFN_BEGIN
namespace detail {

struct Operand {
  /// Fills `tile` from an input, or writes it to an output. The tile has the kernel's element type,
  /// and stands for the elements from `row` and `column` on.
  using Copy = void (*)(const Operand& operand, std::size_t row, std::size_t column,
                        const StridedView& tile);

  /// `view.data` is null if the operand is absent or is computed by `copy`.
  StridedView view;
  /// Null if the operand is absent.
  Copy copy;
  std::size_t kernel_element_size;
  /// Whether `view` has the kernel's element type.
  bool has_kernel_type;
  Role role;
  /// For a computed input: what `copy` computes it from, and the views that this reads.
  const void* source = nullptr;
  const StridedView* source_views = nullptr;
  std::size_t source_view_count = 0;

  ACTFN_FORCE_INLINE bool has_contiguous_rows() const {
    return has_kernel_type && view.has_unit_inner_stride();
  }
  ACTFN_FORCE_INLINE bool is_contiguous() const { return has_kernel_type && view.is_contiguous(); }
};

template <void (*CopyView)(StridedView, StridedView), bool IsInput>
void copy_operand(const Operand& operand, std::size_t row, std::size_t column,
                  const StridedView& tile) {
  StridedView part = operand.view;
  part.data = part.get_address(row, column);
  part.row_count = tile.row_count;
  part.column_count = tile.column_count;
  IsInput ? CopyView(tile, part) : CopyView(part, tile);
}

/// The strides that an argument's type allows, besides those of a dense array.
enum class Strides { Contiguous, Outer, Any };

/// An argument in memory. S is a `simd::Format`, const for an input. With no data it is absent.
///
/// Other kinds of argument have the same members, except for the data and the view.
template <class S, Strides AllowedStrides = Strides::Outer>
struct ArrayArgument {
  using Element = S;
  static constexpr bool is_array = true;
  static constexpr Strides strides = AllowedStrides;

  /// A call that is not inlined takes a copy, so that the caller's need not be stored to memory.
  ACTFN_FORCE_INLINE ArrayArgument copy() const { return {data, outer_stride, inner_stride}; }

  ACTFN_FORCE_INLINE StridedView get_view(std::size_t row_count, std::size_t column_count) const {
    return make_view(data, row_count, column_count, outer_stride, inner_stride);
  }

  /// K is the kernel's element type.
  template <class K>
  ACTFN_FORCE_INLINE Operand make_operand(Role role, std::size_t row_count,
                                          std::size_t column_count) const {
    constexpr bool is_input = std::is_const_v<S>;
    constexpr bool has_kernel_type = std::is_same_v<const S, const K>;
    Operand::Copy copy_tile = nullptr;
    if constexpr (strides != Strides::Any && has_kernel_type) {
      copy_tile = copy_operand<copy_rows, is_input>;
    } else if constexpr (is_input) {
      copy_tile = copy_operand<copy_view<K, std::remove_const_t<S>>, true>;
    } else {
      copy_tile = copy_operand<copy_view<S, K>, false>;
    }
    return {get_view(row_count, column_count), data == nullptr ? nullptr : copy_tile, sizeof(K),
            has_kernel_type, role};
  }

  S* data = nullptr;
  std::ptrdiff_t outer_stride = 0;
  std::ptrdiff_t inner_stride = 1;
};

/// An input that is computed on demand: generator(row, column, tile) fills a tile of S.
template <class S, class Generator>
struct GeneratedArgument {
  using Element = const S;
  static constexpr bool is_array = false;
  static constexpr Strides strides = Strides::Any;

  ACTFN_FORCE_INLINE const GeneratedArgument& copy() const { return *this; }

  template <class K>
  ACTFN_FORCE_INLINE Operand make_operand(Role role, std::size_t row_count,
                                          std::size_t column_count) const {
    static_assert(std::is_same_v<K, S>);
    const Operand::Copy generate = [](const Operand& operand, std::size_t row, std::size_t column,
                                      const StridedView& tile) {
      (*static_cast<const Generator*>(operand.source))(row, column, tile);
    };
    return {make_view<S>(nullptr, row_count, column_count, 1),
            generate,
            sizeof(S),
            false,
            role,
            &generator};
  }

  Generator generator;
};

template <class S, class Generator>
GeneratedArgument<S, Generator> generate_argument(const Generator& generator) {
  return {generator};
}

/// The operands of one call, inputs first.
struct Operands {
  ACTFN_FORCE_INLINE Operand& operator[](std::size_t i) const { return items[i]; }

  Operand* items;
  std::size_t input_count;
  std::size_t count;
};

/// Returns the worst overlap of input `index` with an output.
ACTFN_NOINLINE inline Overlap find_output_overlap(const Operands& operands, std::size_t index) {
  const Operand& input = operands[index];
  const bool is_computed = input.source != nullptr;
  const StridedView* views = is_computed ? input.source_views : &input.view;
  Overlap worst = Overlap::Disjoint;
  for (std::size_t k = operands.input_count; k < operands.count; ++k) {
    for (std::size_t i = 0; i < (is_computed ? input.source_view_count : 1); ++i) {
      const Overlap overlap = find_overlap(views[i], operands[k].view);
      if (overlap == Overlap::Disjoint) continue;
      const bool is_elementwise = is_per_element(input.role) && is_per_element(operands[k].role);
      worst = max_of(worst, is_elementwise ? overlap : Overlap::Partial);
    }
  }
  return worst;
}

/// Replaces each input that partly overlaps an output by a copy in `buffer`.
ACTFN_COLD inline void copy_overlapping_inputs(const Operands& operands, HeapBuffer& buffer) {
  char* memory = nullptr;
  // The first round measures the copies, so that there is one allocation.
  for (const bool is_measuring : {true, false}) {
    std::size_t offset = 0;
    for (std::size_t i = 0; i < operands.input_count; ++i) {
      if (find_output_overlap(operands, i) != Overlap::Partial) continue;
      Operand& input = operands[i];
      const bool repeats_row = input.source == nullptr && input.view.outer_stride == 0;
      StridedView copy =
          make_dense_view(memory + offset * !is_measuring, input.kernel_element_size,
                          repeats_row ? 1 : input.view.row_count, input.view.column_count);
      offset += (copy.size() * copy.element_size + 15) / 16 * 16;
      if (is_measuring) continue;
      input.copy(input, 0, 0, copy);
      copy.row_count = input.view.row_count;
      if (repeats_row) copy.outer_stride = 0;
      input = {copy, copy_operand<copy_rows, true>, copy.element_size, true, input.role};
    }
    if (is_measuring) memory = buffer.allocate(offset);
  }
}

/// Makes it safe to write the outputs, and returns whether any input is exactly an output.
ACTFN_FORCE_INLINE bool resolve_overlaps(const Operands& operands, HeapBuffer& buffer) {
  bool is_in_place = false;
  bool needs_copy = false;
  for (std::size_t i = 0; i < operands.input_count; ++i) {
    if (operands[i].copy == nullptr) continue;
    const Overlap overlap = find_output_overlap(operands, i);
    is_in_place = is_in_place || overlap == Overlap::Exact;
    needs_copy = needs_copy || overlap == Overlap::Partial;
  }
  if (needs_copy) copy_overlapping_inputs(operands, buffer);
  return is_in_place;
}

}  // namespace detail
ACTFN_END
