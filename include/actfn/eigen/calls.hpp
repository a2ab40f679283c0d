// Runs an operation on Eigen objects, inputs first.
#pragma once

#include "actfn/eigen/checks.hpp"
#include "actfn/eigen/fused_loop.hpp"
#include "actfn/runtime/run_map.hpp"
#include "actfn/runtime/run_slices.hpp"

ACTFN_BEGIN
namespace detail::eigen {

/// An argument that the library has built itself.
template <class Argument>
struct Passthrough {
  ACTFN_FORCE_INLINE const Argument& get_argument() const { return argument; }
  static void commit() {}

  const Argument& argument;
};

template <class Operation, bool ByRows, class Indices, class... X>
struct Caller;

/// The rows of the call's views are Eigen's rows if `ByRows`, else its columns.
template <class Operation, bool ByRows, std::size_t... I, class... X>
struct Caller<Operation, ByRows, std::index_sequence<I...>, X...> {
  using First = core::Nth<0, X...>;
  static constexpr std::size_t input_count = Operation::input_count;

  /// `size` is that of the first input.
  static ACTFN_FORCE_INLINE void call(Operation& operation, MatrixSize size, bool slices_are_rows,
                                      X&... x) {
    (check_size<I>(operation, size, slices_are_rows, x), ...);
    if constexpr (((I >= input_count && is_resizable_object<X>()) || ...)) {
      if (is_unlikely((needs_resize<I>(size, slices_are_rows, x) || ...))) {
        return resize_and_call(make_operation_copy(operation), size, slices_are_rows, x...);
      }
    }
    hold_and_call<false>(operation, size, slices_are_rows, x...);
  }

 private:
  static constexpr bool is_slice_operation = core::has<SliceTag, Operation>;

  /// A reduction over slices reads its input several times, so an expression is evaluated first.
  static constexpr bool allows_tiles =
      !is_slice_operation ||
      ((I >= input_count && is_per_element(Operation::get_role(I)) && !is_argument<X>) || ...);

  static ACTFN_FORCE_INLINE decltype(auto) make_operation_copy(Operation& operation) {
    if constexpr (is_slice_operation) {
      return operation;
    } else {
      return make_addressable(operation);
    }
  }

  template <class Object>
  static constexpr bool is_resizable_object() {
    if constexpr (is_argument<Object>) {
      return false;
    } else {
      return is_resizable<std::remove_const_t<Object>>;
    }
  }

  /// One element for each slice makes a column if the slices are rows, unless the type or the
  /// present shape of the output makes it the other kind of vector.
  template <std::size_t Index, class Out>
  static ACTFN_FORCE_INLINE MatrixSize get_output_size(MatrixSize size, bool slices_are_rows,
                                                       const Out& out) {
    if constexpr (!is_per_slice(Operation::get_role(Index))) return size;
    const Eigen::Index count = slices_are_rows ? size.rows : size.cols;
    const bool is_vector = out.size() == count && (out.rows() == 1 || out.cols() == 1);
    const bool is_column = Out::IsVectorAtCompileTime        ? Out::ColsAtCompileTime == 1
                           : is_vector && !is_resizable<Out> ? out.cols() == 1
                                                             : slices_are_rows;
    return {is_column ? count : 1, is_column ? 1 : count};
  }

  template <std::size_t Index, class Object>
  static ACTFN_FORCE_INLINE void check_size([[maybe_unused]] const Operation& operation,
                                            [[maybe_unused]] MatrixSize size,
                                            [[maybe_unused]] bool slices_are_rows,
                                            [[maybe_unused]] const Object& x) {
    if constexpr (is_argument<Object> || Index == 0) {
      return;
    } else if constexpr (Index < input_count) {
      require_input_size<Index>(operation, x, size,
                                to_size(slices_are_rows ? size.rows : size.cols));
    } else {
      require_output_size<Index>(operation, x, get_output_size<Index>(size, slices_are_rows, x));
    }
  }

  template <std::size_t Index, class Object>
  static ACTFN_FORCE_INLINE bool needs_resize([[maybe_unused]] MatrixSize size,
                                              [[maybe_unused]] bool slices_are_rows,
                                              [[maybe_unused]] const Object& x) {
    if constexpr (Index >= input_count && is_resizable_object<Object>()) {
      return !has_size(x, get_output_size<Index>(size, slices_are_rows, x));
    }
    return false;
  }

  template <std::size_t Index, bool MayResize, class Object>
  static ACTFN_FORCE_INLINE auto hold([[maybe_unused]] MatrixSize size,
                                      [[maybe_unused]] bool slices_are_rows, Object& x) {
    using Bare = std::remove_const_t<Object>;
    constexpr bool is_sliced = is_per_slice(Operation::get_role(Index));
    if constexpr (is_argument<Object>) {
      return Passthrough<Bare>{x};
    } else if constexpr (Index < input_count) {
      return Input<Bare, ByRows, is_sliced, allows_tiles>{x};
    } else {
      return Output<Bare, ByRows, is_sliced, MayResize>{
          x, get_output_size<Index>(size, slices_are_rows, x)};
    }
  }

  template <std::size_t Index, class Holder>
  static ACTFN_FORCE_INLINE void commit([[maybe_unused]] Holder& holder) {
    if constexpr (Index >= input_count) holder.commit();
  }

  template <class Holder>
  static ACTFN_FORCE_INLINE auto get_short_argument(Holder& holder) {
    if constexpr (is_tiled_input<Holder>) {
      return holder.evaluate_short();
    } else {
      return holder.get_argument();
    }
  }

  template <bool MayResize, std::size_t Index, class Object>
  static ACTFN_FORCE_INLINE void check_disjoint([[maybe_unused]] const Operation& operation,
                                                [[maybe_unused]] Object& output,
                                                [[maybe_unused]] X&... x) {
    if constexpr (Index > input_count && !is_argument<Object>) {
      simd::unroll<Index - input_count>([&](auto k) {
        auto& other = core::nth<input_count + k>(x...);
        using Other = std::remove_reference_t<decltype(other)>;
        if constexpr (!is_argument<Other> && (MayResize || !has_view<Other> || !has_view<Object>)) {
          require_disjoint_objects(operation.get_name(), output, other);
        }
      });
    }
  }

  template <class... Arguments>
  static ACTFN_FORCE_INLINE void run(Operation& operation, MatrixSize size,
                                     [[maybe_unused]] bool slices_are_rows,
                                     const Arguments&... arguments) {
    const std::size_t row_count = to_size(ByRows ? size.rows : size.cols);
    const std::size_t column_count = to_size(ByRows ? size.cols : size.rows);
    if constexpr (is_slice_operation) {
      run_slices(operation,
                 slices_are_rows == ByRows ? SliceShape{Layout::Row, row_count, column_count, 1}
                                           : SliceShape{Layout::Column, 1, row_count, column_count},
                 arguments...);
    } else {
      run_map(operation, row_count, column_count, arguments...);
    }
  }

  template <bool MayResize>
  static ACTFN_FORCE_INLINE bool try_fusing([[maybe_unused]] Operation& operation,
                                            [[maybe_unused]] X&... x) {
    if constexpr (!MayResize && !is_slice_operation) {
      return try_fused_loop(operation, std::make_index_sequence<input_count>(), x...);
    }
    return false;
  }

  template <bool MayResize>
  static ACTFN_FORCE_INLINE void hold_and_call(Operation& operation, MatrixSize size,
                                               bool slices_are_rows, X&... x) {
    (check_disjoint<MayResize, I>(operation, x, x...), ...);
    [&](auto&&... holders) ACTFN_FORCE_LAMBDA {
      constexpr int short_size =
          max_short_expression_bytes / sizeof(RealOf<typename First::Scalar>);
      constexpr int max_size = First::MaxSizeAtCompileTime;
      if constexpr (max_size != Eigen::Dynamic && max_size <= short_size) {
        run(operation, size, slices_are_rows, get_short_argument(holders)...);
      } else if (!MayResize && (is_tiled_input<std::decay_t<decltype(holders)>> || ...) &&
                 size.rows * size.cols <= short_size) {
        run(operation, size, slices_are_rows, get_short_argument(holders)...);
      } else if (!try_fusing<MayResize>(operation, x...)) {
        run(operation, size, slices_are_rows, holders.get_argument()...);
      }
      (commit<I>(holders), ...);
    }(hold<I, MayResize>(size, slices_are_rows, x)...);
  }

  static ACTFN_COLD void resize_and_call(Operation& operation, MatrixSize size,
                                         bool slices_are_rows, X&... x) {
    hold_and_call<true>(operation, size, slices_are_rows, x...);
  }
};

/// Returns x as the call needs it. An output is transposed if its type is a row and the type of
/// `First` a column, or the reverse, as in Eigen's own assignments.
template <class Operation, std::size_t Index, class First, class X>
ACTFN_FORCE_INLINE decltype(auto) prepare_operand(X& x) {
  if constexpr (is_argument<X>) {
    return x;
  } else if constexpr (!is_dense<X>) {
    // A number stands for a vector of one.
    using One = Eigen::Array<std::remove_const_t<X>, 1, 1>;
    return Eigen::Map<std::conditional_t<std::is_const_v<X>, const One, One>>(&x);
  } else if constexpr (Index < Operation::input_count) {
    return unwrap(std::as_const(x).derived());
  } else if constexpr (!is_per_slice(Operation::get_role(Index)) && X::SizeAtCompileTime != 1 &&
                       First::SizeAtCompileTime != 1 &&
                       ((X::RowsAtCompileTime == 1 && First::ColsAtCompileTime == 1) ||
                        (X::ColsAtCompileTime == 1 && First::RowsAtCompileTime == 1))) {
    return Eigen::Transpose<Derived<X>>(x.derived());
  } else {
    return x.derived();
  }
}

/// Which way the views of a call run: along the storage order, or along the slices.
enum class Orientation { Storage, Rows, Columns };

template <Orientation O, class Operation, class... X>
ACTFN_FORCE_INLINE void call_prepared(Operation& operation, bool slices_are_rows, X&&... x) {
  // The storage order is the first output's if that has elements, and else the first input's.
  constexpr std::size_t output = min_of(Operation::input_count, sizeof...(X) - 1);
  constexpr bool follows_output = Operation::output_count != 0 &&
                                  is_per_element(Operation::get_role(output)) &&
                                  !is_argument<core::Nth<output, X...>>;
  using Leader = core::Nth<follows_output ? output : 0, X...>;
  constexpr bool by_rows =
      O == Orientation::Storage ? bool{Leader::IsRowMajor} : O == Orientation::Rows;
  const auto& first = core::nth<0>(x...);
  Caller<Operation, by_rows, std::index_sequence_for<X...>, std::remove_reference_t<X>...>::call(
      operation, {first.rows(), first.cols()}, slices_are_rows, x...);
}

template <Orientation O, class Operation, std::size_t... I, class... X>
ACTFN_FORCE_INLINE void prepare_and_call(Operation& operation, bool slices_are_rows,
                                         std::index_sequence<I...> /*operands*/, X&... x) {
  call_prepared<O>(operation, slices_are_rows,
                   prepare_operand<Operation, I, Derived<core::Nth<0, X...>>>(x)...);
}

template <Orientation O = Orientation::Storage, class Operation, class... X>
ACTFN_FORCE_INLINE void call_slices(Operation& operation, bool slices_are_rows, X&... x) {
  prepare_and_call<O>(operation, slices_are_rows, std::index_sequence_for<X...>(), x...);
}

/// Whether X adds two objects that have views. The map loop can do that itself, with no tile.
template <class X>
inline constexpr bool is_sum_of_views = false;
template <class S, class A, class B>
inline constexpr bool
    is_sum_of_views<Eigen::CwiseBinaryOp<Eigen::internal::scalar_sum_op<S, S>, const A, const B>> =
        has_view<A>&& has_view<B>;

template <class Operation, class First, class... X>
ACTFN_FORCE_INLINE void call_map(const Operation& operation, First& first, X&... x) {
  if constexpr (Operation::fuses_addition && is_sum_of_views<Derived<First>>) {
    const WithAddition<Operation, simd::Format<typename First::Scalar>> fused{operation};
    call_map(fused, first.derived().lhs(), first.derived().rhs(), x...);
  } else {
    prepare_and_call<Orientation::Storage>(operation, false, std::index_sequence_for<First, X...>(),
                                           first, x...);
  }
}

}  // namespace detail::eigen
ACTFN_END
