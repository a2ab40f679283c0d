// What functors call: an operation on any kind of arguments that are written to, inputs first.
#pragma once

#include "actfn/runtime/memory_arguments.hpp"
#include "actfn/runtime/run_map.hpp"
#include "actfn/runtime/run_slices.hpp"

#ifndef ACTFN_NO_EIGEN
#include "actfn/eigen/calls.hpp"
#endif

ACTFN_BEGIN
namespace detail {

/// The default for the last argument of a call, whose arguments then carry their own shape.
struct NoShape {};

template <class T, class Operation, std::size_t... I, class... X>
ACTFN_FORCE_INLINE void call_on_memory(Operation& operation, const Slices& slices,
                                       std::index_sequence<I...> operands, X&... x) {
  if constexpr (require_memory<T, std::remove_const_t<Operation>, X...>(operands)) {
    if constexpr (core::has<SliceTag, Operation>) {
      slices.validate(operation.get_name());
      run_slices(operation, slices.shape, make_memory_argument<T, I>(operation, slices, x)...);
    } else {
      run_map(operation, slices.shape.get_row_count(), slices.shape.get_column_count(),
              make_memory_argument<T, I>(operation, slices, x)...);
    }
  }
}

/// Runs the operation of a functor of type T on pointers or containers.
template <class T, class Operation, class... X>
ACTFN_FORCE_INLINE void call_on_memory(Operation& operation, const Slices& slices, X&... x) {
  call_on_memory<T>(operation, slices, std::index_sequence_for<X...>(), x...);
}

/// Runs an elementwise operation. With `NoShape` for a count, the arguments are containers of one
/// size or Eigen objects of one shape.
template <class T, class Operation, class Count, class First, class... X>
ACTFN_FORCE_INLINE void call_map(const Operation& operation, [[maybe_unused]] const Count& count,
                                 First& first, X&... x) {
  if constexpr (!std::is_same_v<Count, NoShape>) {
    static_assert(std::is_convertible_v<Count, std::size_t>,
                  "actfn: the last argument must be the number of elements");
    call_on_memory<T>(operation, static_cast<std::size_t>(count), first, x...);
#ifndef ACTFN_NO_EIGEN
  } else if constexpr (eigen::is_dense<First, X...>) {
    if constexpr (eigen::require_types<T, Operation, First, X...>()) {
      eigen::call_map(operation, first, x...);
    }
#endif
  } else if constexpr (require_containers<First, X...>()) {
    call_on_memory<T>(operation, static_cast<std::size_t>(first.size()), first, x...);
  }
}

}  // namespace detail
ACTFN_END
