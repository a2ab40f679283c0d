// The expressions that can be evaluated a tile at a time, in any order and more than once.
//
// Those are trees of coefficient-wise nodes with pure functors, whose leaves have views.
#pragma once

#include "actfn/eigen/owned.hpp"

namespace Eigen::internal {
/// Argument-dependent lookup finds this only for the functors of this namespace.
template <class Functor>
std::true_type actfn_is_eigen_functor(const Functor* functor, int preferred);
}  // namespace Eigen::internal

ACTFN_BEGIN
namespace detail::eigen {

std::false_type actfn_is_eigen_functor(const void* functor, long fallback);

template <class Functor>
inline constexpr bool is_eigen_functor =
    decltype(actfn_is_eigen_functor(std::declval<const Functor*>(), 0))::value;

/// Whether a functor's result depends on its arguments alone. A user's may call `rand()` or read
/// the output, even if it is empty. map_expression.hpp adds the library's own.
template <class Functor>
inline constexpr bool is_pure_functor = is_eigen_functor<Functor>;
template <class S>
inline constexpr bool is_pure_functor<Eigen::internal::scalar_random_op<S>> = false;

/// `Node<X>::visit(x, f)` calls f(children...).
template <class X>
struct Node {
  static constexpr bool is_coefficientwise = has_view<X>;
  static constexpr std::size_t leaf_count = 1;
};

template <class X>
inline constexpr bool is_coefficientwise =
    has_view<X> || Node<std::remove_const_t<X>>::is_coefficientwise;
template <class X>
inline constexpr std::size_t leaf_count =
    has_view<X> ? 1 : Node<std::remove_const_t<X>>::leaf_count;

template <bool IsPure, class... Children>
struct Branch {
  static constexpr bool is_coefficientwise = (IsPure && ... && eigen::is_coefficientwise<Children>);
  static constexpr std::size_t leaf_count = (0 + ... + eigen::leaf_count<Children>);

  template <class X, class F>
  static ACTFN_FORCE_INLINE void visit([[maybe_unused]] const X& x, const F& f) {
    if constexpr (sizeof...(Children) == 0) f();
    if constexpr (sizeof...(Children) == 1) f(x.nestedExpression());
    if constexpr (sizeof...(Children) == 2) f(x.lhs(), x.rhs());
    if constexpr (sizeof...(Children) == 3) f(x.arg1(), x.arg2(), x.arg3());
  }
};

template <class Plain>
struct Node<Owned<Plain>> : Branch<true> {};
template <class X>
struct Node<Eigen::ArrayWrapper<X>> : Branch<true, X> {};
template <class X>
struct Node<Eigen::MatrixWrapper<X>> : Branch<true, X> {};
template <class Functor, class Plain>
struct Node<Eigen::CwiseNullaryOp<Functor, Plain>> : Branch<is_pure_functor<Functor>> {};
template <class Functor, class X>
struct Node<Eigen::CwiseUnaryOp<Functor, X>> : Branch<is_pure_functor<Functor>, X> {};
template <class Functor, class A, class B>
struct Node<Eigen::CwiseBinaryOp<Functor, A, B>> : Branch<is_pure_functor<Functor>, A, B> {};
template <class Functor, class A, class B, class C>
struct Node<Eigen::CwiseTernaryOp<Functor, A, B, C>> : Branch<is_pure_functor<Functor>, A, B, C> {};

#if !EIGEN_VERSION_AT_LEAST(3, 4, 90)  // Later, a selection is a ternary operation.
template <class If, class Then, class Else>
struct Node<Eigen::Select<If, Then, Else>> : Branch<true, If, Then, Else> {
  template <class X, class F>
  static ACTFN_FORCE_INLINE void visit(const X& x, const F& f) {
    f(x.conditionMatrix(), x.thenMatrix(), x.elseMatrix());
  }
};
#endif

/// Calls visit(leaf) for each leaf of a coefficient-wise expression.
template <class X, class Visit>
ACTFN_FORCE_INLINE void visit_leaves(const X& x, const Visit& visit) {
  if constexpr (has_view<X>) {
    visit(x);
  } else {
    Node<X>::visit(x, [&](const auto&... children)
                          ACTFN_FORCE_LAMBDA { (visit_leaves(children, visit), ...); });
  }
}

}  // namespace detail::eigen
ACTFN_END
