// The one path from an elementwise call to its kernel.
#pragma once

#include "actfn/runtime/disjoint_outputs.hpp"
#include "actfn/runtime/execute_map.hpp"
#include "actfn/runtime/slice_shape.hpp"

ACTFN_BEGIN
namespace detail {

template <class Operation, class Indices, class... Arguments>
class MapRunner;

template <class Operation, std::size_t... I, class... Arguments>
class MapRunner<Operation, std::index_sequence<I...>, Arguments...> {
  using First = typename core::Nth<0, Arguments...>::Element;
  using T = RealOf<First>;

  /// Dispatch has no kernel for each mixture of formats, so there the arrays are converted.
  static constexpr bool is_converted =
      (simd::can_dispatch || !instantiates_kernels) &&
      ((Operation::get_role(I) == Role::Element &&
        !std::is_same_v<const typename Arguments::Element, First>) ||
       ...);
  template <class S>
  using KernelElement =
      std::conditional_t<is_converted, std::conditional_t<std::is_const_v<S>, const T, T>, S>;
  using Loop =
      typename Operation::template Loop<Operation, KernelElement<typename Arguments::Element>...>;

  static constexpr bool are_arrays =
      Operation::sum_count == 0 && !is_converted && (Arguments::is_array && ...);
  static constexpr bool are_contiguous =
      are_arrays && ((Arguments::strides == Strides::Contiguous) && ...);

 public:
  static ACTFN_FORCE_INLINE void run(const Operation& operation, std::size_t row_count,
                                     std::size_t column_count, const Arguments&... arguments) {
    if constexpr (are_arrays) {
      const std::size_t size = row_count * column_count;
      // One batch is loaded whole before it is stored, so it may overlap in any way.
      const bool is_one_batch = Operation::output_count == 1 && size <= simd::lanes<T>;
      if (!is_unlikely(size >= tuning::min_parallel_size ||
                       !(arguments.get_view(row_count, column_count).is_contiguous() && ...) ||
                       (!is_one_batch && has_any_unsafe_overlap(Span<typename Arguments::Element>{
                                             arguments.data, size}...)))) {
        return run_contiguous(operation, size, arguments.data...);
      }
    }
    execute(make_addressable(operation), row_count, column_count, arguments.copy()...);
  }

 private:
  template <class... S>
  static ACTFN_FORCE_INLINE void run_contiguous(const Operation& operation, std::size_t size,
                                                S*... data) {
    if constexpr (instantiates_kernels) {
      if (Loop::is_short(size)) return Loop::run_inline(operation, size, true, data...);
    }
    const core::MapKernel kernel = find_target_kernel<Loop>();
    if constexpr (instantiates_kernels) {
      if (kernel == nullptr)
        return Loop::run_row(make_addressable(operation), size, false, data...);
    }
    const Operation parameters = operation;
    const core::UntypedArray arrays[] = {{const_cast<std::remove_const_t<S>*>(data), 0}...};
    kernel(&parameters, 1, size, arrays, false);
  }

  /// Runs a small call whose rows are contiguous, such as those of a block or a bias, with no plan.
  static ACTFN_FORCE_INLINE bool try_run_rows(const Operation& operation, std::size_t row_count,
                                              std::size_t column_count,
                                              const Arguments&... arguments) {
    const auto& output = core::nth<sizeof...(I) - 1>(arguments...);
    const auto is_simple = [&](const auto& argument) ACTFN_FORCE_LAMBDA {
      return argument.inner_stride == 1 && argument.outer_stride >= 0 &&
             (static_cast<const void*>(argument.data) != output.data ||
              argument.outer_stride == output.outer_stride);
    };
    const auto get_span = [&](const auto& argument) ACTFN_FORCE_LAMBDA {
      return (row_count - 1) * static_cast<std::size_t>(argument.outer_stride) + column_count;
    };
    if (row_count * column_count - 1 >= tuning::min_parallel_size - 1 ||
        !prefers_separate_rows(row_count, column_count) || !(is_simple(arguments) && ...) ||
        has_any_unsafe_overlap(
            Span<typename Arguments::Element>{arguments.data, get_span(arguments)}...)) {
      return false;
    }
    const core::UntypedArray arrays[] = {
        {const_cast<std::remove_const_t<typename Arguments::Element>*>(arguments.data),
         arguments.outer_stride}...};
    select_kernel<Loop>()(&operation, row_count, column_count, arrays, false);
    return true;
  }

  static ACTFN_NOINLINE void execute(const Operation& operation, std::size_t row_count,
                                     std::size_t column_count, const Arguments&... arguments) {
    require_addressable(operation.get_name(), 1, row_count, column_count);
    if constexpr (are_contiguous) {
      column_count *= std::exchange(row_count, 1);
    } else if constexpr (are_arrays && Operation::output_count == 1) {
      if (try_run_rows(operation, row_count, column_count, arguments...)) return;
    }
    Operand operands[] = {
        arguments
            .template make_operand<std::remove_const_t<KernelElement<typename Arguments::Element>>>(
                Operation::get_role(I), row_count, column_count)...};
    MapCall call = {select_kernel<Loop>(),
                    &operation,
                    {operands, Operation::input_count, Operation::operand_count},
                    row_count,
                    column_count};
    if constexpr (Operation::output_count > 1) {
      require_disjoint_outputs(operation.get_name(), call.operands);
    }
    if constexpr (Operation::sum_count == 0) {
      execute_map<are_contiguous>(call);
    } else {
      static_assert(Operation::operand_count * sizeof(T) * tuning::section_size<T> <=
                    tuning::map_tile_bytes);
      execute_sum<T, Operation::sum_count>(call, operation.sums);
    }
  }
};

/// Runs an elementwise operation on arguments of one shape, inputs first. A small call on arrays
/// with no unsafe overlap goes straight to the kernel, and any other to `execute_map`.
template <class Operation, class... Arguments>
ACTFN_FORCE_INLINE void run_map(const Operation& operation, std::size_t row_count,
                                std::size_t column_count, const Arguments&... arguments) {
  MapRunner<Operation, std::index_sequence_for<Arguments...>, Arguments...>::run(
      operation, row_count, column_count, arguments...);
}

}  // namespace detail
ACTFN_END
