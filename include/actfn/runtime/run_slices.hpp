// The one path from a call on slices to its kernel.
#pragma once

#include "actfn/kernels/slice_block.hpp"
#include "actfn/runtime/disjoint_outputs.hpp"
#include "actfn/runtime/execute_slices.hpp"
#include "actfn/runtime/execute_small_block.hpp"

ACTFN_BEGIN
namespace detail {

template <class Operation, class Indices, class... Arguments>
struct SliceRunner;

template <class Operation, std::size_t... I, class... Arguments>
struct SliceRunner<Operation, std::index_sequence<I...>, Arguments...> {
  using T = typename Operation::Scalar;
  template <std::size_t Index>
  using KernelElement =
      std::conditional_t<Operation::get_role(Index) == Role::Label, std::int64_t, T>;

  static ACTFN_FORCE_INLINE void run(Operation& operation, const SliceShape& shape,
                                     const Arguments&... arguments) {
    operation.validate(shape, arguments...);
    if constexpr (have_kernel_types) {
      if (shape.layout == Layout::Row && shape.outer_size == 1 && !shape.has_ranges() &&
          shape.axis_size - 1 < max_chunk_size && !operation.needs_work_array() &&
          ((arguments.inner_stride == 1 || is_per_slice(Operation::get_role(I))) && ...) &&
          !has_any_unsafe_overlap(get_span<I>(shape, arguments)...)) {
        return run_one_row(operation, shape.axis_size, arguments.data...);
      }
    }
    // With copies, the originals need not be stored to memory on the path above.
    execute(operation, SliceShape(shape), arguments.copy()...);
  }

 private:
  static constexpr bool may_have_sum =
      !std::is_same_v<decltype(&Operation::get_sum), WideSum* (*)()>;

  static constexpr bool have_kernel_types =
      ((Arguments::is_array && (Operation::get_role(I) == Role::Label ||
                                std::is_same_v<const typename Arguments::Element, const T>)) &&
       ...);
  static constexpr bool accepts_small_block = have_kernel_types && Operation::output_count == 1 &&
                                              Operation::input_count <= 2 &&
                                              ((Operation::get_role(I) == Role::Element) && ...);

  template <std::size_t Index, class Argument>
  static ACTFN_FORCE_INLINE auto get_span(const SliceShape& shape, const Argument& argument) {
    constexpr Role role = Operation::get_role(Index);
    const std::size_t size = argument.data == nullptr ? 0 : shape.get_column_count(role);
    return Span<typename Argument::Element, role == Role::Element>{argument.data, size};
  }

  /// Sets up a block directly, since `execute_slices` would take as long as a short row does.
  template <class... S>
  static ACTFN_FORCE_INLINE void run_one_row(const Operation& operation, std::size_t size,
                                             S*... data) {
    [[maybe_unused]] std::int64_t label = 0;
    const auto get_data = [&](auto* pointer, auto is_label) ACTFN_FORCE_LAMBDA -> void* {
      if constexpr (is_label) {
        label = static_cast<std::int64_t>(*pointer);
        return &label;
      } else {
        return const_cast<T*>(pointer);
      }
    };
    void* pointers[] = {
        get_data(data, std::bool_constant<Operation::get_role(I) == Role::Label>())...};
    T result = 0;
    if (operation.get_sum() != nullptr) pointers[sizeof...(I) - 1] = &result;
    select_kernel<SingleRowLoop<Operation>>()(&operation, size, pointers);
    if constexpr (may_have_sum) {
      if (operation.get_sum() != nullptr) operation.get_sum()->value[0] = result;
    }
  }

  static ACTFN_NOINLINE void execute(const Operation& operation, const SliceShape& shape,
                                     const Arguments&... arguments) {
    static_assert(sizeof...(I) <= max_slice_operands);
    if constexpr (accepts_small_block) {
      const auto stride = static_cast<std::ptrdiff_t>(shape.get_column_count());
      const std::size_t size = shape.get_slice_count() * shape.axis_size;
      if (is_small_block<T>(shape) && !operation.needs_work_array() &&
          ((arguments.inner_stride == 1 && arguments.outer_stride == stride) && ...) &&
          !has_any_unsafe_overlap(Span<typename Arguments::Element>{arguments.data, size}...)) {
        T* const pointers[] = {const_cast<T*>(arguments.data)...};
        return execute_small_block<T>(select_kernel<SliceLoop<Operation>>(), &operation, shape,
                                      Operation::input_count, pointers);
      }
    }
    // There may be countless empty slices.
    constexpr bool has_per_slice_output =
        ((I >= Operation::input_count && is_per_slice(Operation::get_role(I))) || ...);
    if (shape.get_slice_count() == 0 || (shape.axis_size == 0 && !has_per_slice_output)) return;
    Operand operands[] = {arguments.template make_operand<KernelElement<I>>(
        Operation::get_role(I), shape.get_row_count(Operation::get_role(I)),
        shape.get_column_count(Operation::get_role(I)))...};
    const SliceCall call = {select_kernel<SliceLoop<Operation>>(),
                            &operation,
                            {operands, Operation::input_count, Operation::operand_count},
                            shape,
                            operation.needs_work_array(),
                            operation.get_sum()};
    if constexpr (Operation::output_count > 1) {
      require_disjoint_outputs(operation.get_name(), call.operands);
    }
    execute_slices<T, may_have_sum>(call);
  }
};

/// Runs an operation on slices, inputs first. One contiguous row goes straight to the kernel, a
/// small call to `execute_small_block`, and any other call to `execute_slices`.
template <class Operation, class... Arguments>
ACTFN_FORCE_INLINE void run_slices(Operation& operation, const SliceShape& shape,
                                   const Arguments&... arguments) {
  SliceRunner<Operation, std::index_sequence_for<Arguments...>, Arguments...>::run(
      operation, operation.adjust_shape(shape), arguments...);
}

}  // namespace detail
ACTFN_END
