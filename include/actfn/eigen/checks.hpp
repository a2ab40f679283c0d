// The rules for the types and the shapes of Eigen arguments.
#pragma once

#include "actfn/eigen/outputs.hpp"
#include "actfn/runtime/memory_arguments.hpp"

ACTFN_BEGIN
namespace detail::eigen {

template <bool AreRight>
constexpr bool require_right_types() {
  static_assert(AreRight, "actfn: the array's scalar type must be the functor's T; use .cast<T>()");
  return AreRight;
}

/// The arguments of a lazy result must be of T itself.
template <class T, class... X>
constexpr bool require_scalar() {
  return require_right_types<(std::is_same_v<T, typename Derived<X>::Scalar> && ...)>();
}

template <class T, class Operation, class... X, std::size_t... I>
constexpr bool require_types(std::index_sequence<I...> /*operands*/) {
  return require_right_types<(accepts_elements<T, X>(Operation::get_role(I)) && ...)>();
}
template <class T, class Operation, class... X>
constexpr bool require_types() {
  return require_types<T, Operation, X...>(std::index_sequence_for<X...>());
}

/// Checks that input `Index` has the size of the first, or one element for each slice.
template <std::size_t Index, class Operation, class X>
ACTFN_FORCE_INLINE void require_input_size(const Operation& operation, const X& x, MatrixSize size,
                                           [[maybe_unused]] std::size_t slice_count = 0) {
  const std::ptrdiff_t rows = x.rows();
  const std::ptrdiff_t cols = x.cols();
  if constexpr (is_per_slice(Operation::get_role(Index))) {
    if (to_size(x.size()) == slice_count && (rows == 1 || cols == 1 || slice_count == 0)) return;
    core::fail(operation.get_name(),
               "%s must be a vector with one element for each of the %zu slices, got %td x %td",
               get_operand_name<Operation>(Index).text, slice_count, rows, cols);
  } else {
    if (has_size(x, size)) return;
    core::fail(operation.get_name(),
               "%s and %s must have the same shape, got %td x %td and %td x %td",
               get_operand_name<Operation>(0).text, get_operand_name<Operation>(Index).text,
               std::ptrdiff_t{size.rows}, std::ptrdiff_t{size.cols}, rows, cols);
  }
}

template <std::size_t Index, class Operation, class X>
ACTFN_FORCE_INLINE void require_output_size(const Operation& operation, const X& x,
                                            MatrixSize size) {
  if (has_size(x, size) || can_resize<X>(size)) return;
  core::fail(operation.get_name(), "%s must have the result's shape, %td x %td, got %td x %td",
             get_operand_name<Operation>(Index).text, std::ptrdiff_t{size.rows},
             std::ptrdiff_t{size.cols}, std::ptrdiff_t{x.rows()}, std::ptrdiff_t{x.cols()});
}

}  // namespace detail::eigen
ACTFN_END
