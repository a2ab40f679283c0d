// What the functors of the softmax family share: the axis, the temperature, and `forward`.
#pragma once

#include <array>

#include "actfn/runtime/calls.hpp"
#include "actfn/softmax/weights.hpp"

#ifndef ACTFN_NO_EIGEN
#include "actfn/eigen/slice_expression.hpp"
#endif

ACTFN_BEGIN
namespace detail {

/// Which slices of an Eigen argument a functor works on. For memory, the shape says that.
class Axis {
 public:
  Axis() = default;
  explicit Axis(Each each) : each_(each), is_given_(true) {}

  /// Runs the operation of a functor of type T. With `NoShape`, the arguments are Eigen objects, or
  /// containers that hold one slice. Beside Eigen objects, a number stands for a vector of one.
  template <class T, class Operation, class Shape, class First, class... X>
  ACTFN_FORCE_INLINE void call(Operation& operation, [[maybe_unused]] const Shape& shape,
                               First& first, X&... x) const {
    if constexpr (!std::is_same_v<Shape, NoShape>) {
      call_on_memory<T>(operation, make_slices(shape), first, x...);
#ifndef ACTFN_NO_EIGEN
    } else if constexpr (eigen::is_dense<First>) {
      if constexpr (eigen::require_types<T, Operation, First, X...>()) {
        eigen::call_slices(operation, slices_are_rows(operation.get_name(), first), first, x...);
      }
#endif
    } else if constexpr (require_containers<First, X...>()) {
      require_not_given(operation.get_name());
      call_on_memory<T>(operation, static_cast<std::size_t>(first.size()), first, x...);
    }
  }

#ifndef ACTFN_NO_EIGEN
  /// The axis is never guessed from a size at run time.
  template <class X>
  ACTFN_FORCE_INLINE bool slices_are_rows(const char* function_name, const X& x) const {
    const std::ptrdiff_t rows = x.rows();
    const std::ptrdiff_t cols = x.cols();
    if (!is_given_) {
      if (X::IsVectorAtCompileTime) return X::ColsAtCompileTime != 1;
      core::fail(function_name,
                 "x is a matrix by its type (%td x %td). Pass Each::Row or Each::Column to the "
                 "constructor.",
                 rows, cols);
    }
    const bool is_row = each_ == Each::Row;
    if ((is_row ? int{X::ColsAtCompileTime} : int{X::RowsAtCompileTime}) == 1) {
      core::fail(function_name,
                 "Each::%s was given, but x is a %s vector (%td x %td). Use Each::%s.",
                 is_row ? "Row" : "Column", is_row ? "column" : "row", rows, cols,
                 is_row ? "Column" : "Row");
    }
    return X::IsVectorAtCompileTime ? X::ColsAtCompileTime != 1 : is_row;
  }

  /// Checks the inputs of `operation`, and returns the lazy result of call(inputs..., output).
  template <class T, bool IsReduction, class Operation, class Call, class X, class... Others>
  ACTFN_FORCE_INLINE auto make_lazy(const Operation& operation, const Call& call, X&& x,
                                    Others&&... others) const {
    constexpr bool has_elements = Operation::get_role(sizeof...(Others)) == Role::Element;
    if constexpr (eigen::require_scalar<T, X, std::conditional_t<has_elements, Others, X>...>()) {
      const bool are_rows = slices_are_rows(operation.get_name(), x);
      (eigen::require_input_size<1>(operation, others, {x.rows(), x.cols()},
                                    eigen::to_size(are_rows ? x.rows() : x.cols())),
       ...);
      return eigen::make_slice_expression<IsReduction>(call, are_rows, std::forward<X>(x),
                                                       std::forward<Others>(others)...);
    } else {
      return typename eigen::Derived<X>::PlainObject();
    }
  }

  /// The same for an operation whose operands are just those inputs and one output.
  template <class T, class Operation, class... X>
  ACTFN_FORCE_INLINE auto make_lazy(const Operation& operation, X&&... x) const {
    return make_lazy<T, is_per_slice(Operation::get_role(sizeof...(X)))>(
        operation, DeferredCall<T, Operation>{*this, operation}, std::forward<X>(x)...);
  }
#endif

 private:
  template <class T, class Operation>
  struct DeferredCall;

  template <class Shape>
  static ACTFN_FORCE_INLINE Slices make_slices(const Shape& shape) {
    if constexpr (std::is_convertible_v<Shape, std::size_t>) {
      return static_cast<std::size_t>(shape);
    } else {
      return shape;
    }
  }

  void require_not_given(const char* function_name) const {
    if (!is_given_) return;
    core::fail(function_name,
               "Each::%s was given, but a container has no rows or columns. Pass an Extents or a "
               "Rows as the last argument, or the number of elements for one slice.",
               each_ == Each::Row ? "Row" : "Column");
  }

  Each each_ = Each::Column;
  bool is_given_ = false;
};

template <class T, class Operation>
struct Axis::DeferredCall {
  template <class... X>
  ACTFN_FORCE_INLINE void operator()(X&... x) const {
    Operation copy = operation;
    axis.call<T>(copy, NoShape(), x...);
  }

  Axis axis;
  Operation operation;
};

/// The base of the operations that have a temperature.
template <class T, std::size_t InputCount, Role... Roles>
struct TemperedOperation : SliceOperation<T, InputCount, Roles...> {
  Temperature<T> temperature;
};

template <class T>
using UnaryOperation = TemperedOperation<T, 1, Role::Element, Role::Element>;
template <class T>
using BinaryOperation = TemperedOperation<T, 2, Role::Element, Role::Element, Role::Element>;

/// Throws unless 2^-60 <= value <= 2^60.
template <class T>
ACTFN_FORCE_INLINE T require_moderate(const char* function_name, const char* parameter, T value,
                                      const char* advice_for_zero = "") {
  if (simd::is_finite(value) && value >= 0x1p-60F && value <= 0x1p60F) return value;
  core::fail(function_name, "%s must be positive and lie in [2^-60, 2^60], got %g%s", parameter,
             double{value}, value == 0 ? advice_for_zero : "");
}

/// The constructors of the functors that have a temperature. `Named` has their `get_name()`.
template <class T, class Named>
class TemperedFunctor {
  static_assert(require_supported<T>());

 public:
  using Scalar = T;
  static constexpr const char* name = Named::get_name();

  /// Without an `Each`, an Eigen argument must be a vector.
  TemperedFunctor() = default;
  explicit TemperedFunctor(RealOf<T> temperature) : TemperedFunctor(Axis(), temperature) {}
  explicit TemperedFunctor(Each each, RealOf<T> temperature = 1)
      : TemperedFunctor(Axis(each), temperature) {}

  std::array<RealOf<T>, 1> parameters() const { return {temperature_.value}; }

 protected:
  template <class Operation>
  ACTFN_FORCE_INLINE Operation make_operation() const {
    Operation operation{};
    operation.temperature = temperature_;
    return operation;
  }

  Axis axis_;
  Temperature<RealOf<T>> temperature_;

 private:
  TemperedFunctor(Axis axis, RealOf<T> temperature)
      : axis_(axis),
        temperature_(require_moderate(name, "temperature", temperature,
                                      "; for a greedy choice, use Hardmax")) {}
};

/// The constructors of the functors that have no parameter.
template <class T, class Named>
class PlainFunctor {
  static_assert(require_supported<T>());

 public:
  using Scalar = T;
  static constexpr const char* name = Named::get_name();

  PlainFunctor() = default;
  explicit PlainFunctor(Each each) : axis_(each) {}

  std::array<RealOf<T>, 0> parameters() const { return {}; }

 protected:
  template <class Operation>
  static Operation make_operation() {
    return {};
  }

  Axis axis_;
};

/// `forward` in every form, for an operation with one input and one output.
template <class T, class Forward, template <class, class> class Base = TemperedFunctor>
class SliceFunctor : public Base<T, Forward> {
 public:
  using Base<T, Forward>::Base;
  static constexpr bool takes_axis = true;
  static constexpr bool is_reduction = is_per_slice(Forward::get_role(1));

  template <class X, class Y, class Shape = NoShape>
  ACTFN_FORCE_INLINE void forward(const X& x, Y&& y, const Shape& shape = {}) const {
    call<Forward>(shape, x, y);
  }

#ifndef ACTFN_NO_EIGEN
  template <class X, eigen::IfDense<X> = 0>
  ACTFN_FORCE_INLINE auto operator()(X&& x) const {
    return make_lazy<Forward>(std::forward<X>(x));
  }
  template <class X, eigen::IfDense<X> = 0>
  ACTFN_FORCE_INLINE auto forward(X&& x) const {
    return make_lazy<Forward>(std::forward<X>(x));
  }

 protected:
  template <class Operation, class... X>
  ACTFN_FORCE_INLINE auto make_lazy(X&&... x) const {
    return this->axis_.template make_lazy<T>(this->template make_operation<Operation>(),
                                             std::forward<X>(x)...);
  }
#endif

 protected:
  template <class Operation, class Shape, class... X>
  ACTFN_FORCE_INLINE void call(const Shape& shape, X&... x) const {
    auto operation = this->template make_operation<Operation>();
    this->axis_.template call<T>(operation, shape, x...);
  }
};

}  // namespace detail
ACTFN_END

/// Inherited constructors deduce nothing by themselves.
#define ACTFN_DEDUCE_FLOAT(Name) \
  explicit Name(float)->Name<>;  \
  explicit Name(Each)->Name<>;   \
  explicit Name(Each, float)->Name<>
