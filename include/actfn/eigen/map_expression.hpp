// Elementwise calls as Eigen expressions. Assigning one runs the map loop; inside a larger
// expression, Eigen's own loop calls the operation.
#pragma once

#include "actfn/eigen/calls.hpp"

ACTFN_BEGIN
namespace detail::eigen {

struct OwnsNothing {};

/// An operation in the form that Eigen's coefficient-wise nodes call. `Owner` keeps alive whatever
/// the operation refers to. The result is an S, and has packets only if the arguments are too.
template <class Operation, class S, class Owner = OwnsNothing, bool HasPackets = true>
struct MapFunctor : Owner {
  template <class... In>
  ACTFN_FORCE_INLINE S operator()(const In&... in) const {
    S result;
    apply_to_registers<S, 1>(operation, &result, &in...);
    return result;
  }

  template <class Packet, class... Others>
  ACTFN_FORCE_INLINE Packet packetOp(const Packet& x, const Others&... others) const {
    constexpr std::size_t size = Eigen::internal::unpacket_traits<Packet>::size;
    struct Lanes {
      explicit ACTFN_FORCE_INLINE Lanes(const Packet& packet) {
        Eigen::internal::pstoreu(values, packet);
      }
      S values[size];
    };
    S result[size];
    apply_to_registers<S, size>(operation, result, +Lanes(x).values, +Lanes(others).values...);
    return Eigen::internal::ploadu<Packet>(result);
  }

  Operation operation;
};

template <class S, class Operation>
ACTFN_FORCE_INLINE MapFunctor<Operation, S> make_map_functor(const Operation& operation,
                                                             std::nullptr_t /*owner*/) {
  return {{}, operation};
}
template <class S, class Operation, class X>
ACTFN_FORCE_INLINE MapFunctor<Operation, S, SharedOwner<X>> make_map_functor(
    const Operation& operation, const std::shared_ptr<const X>& owner) {
  return {SharedOwner<X>(owner), operation};
}

template <class Operation, class S, class Owner, bool HasPackets>
inline constexpr bool is_pure_functor<MapFunctor<Operation, S, Owner, HasPackets>> =
    Operation::is_pure;

template <class S, bool HasPackets = true>
struct FunctorTraits {
  enum { Cost = 20, PacketAccess = HasPackets && Eigen::internal::packet_traits<S>::Vectorizable };
};

template <class F, class X>
Eigen::CwiseUnaryOp<F, const X> deduce_node(const X&);
template <class F, class X, class Y>
Eigen::CwiseBinaryOp<F, const X, const Y> deduce_node(const X&, const Y&);
template <class F, class X, class Y, class Z>
Eigen::CwiseTernaryOp<F, const X, const Y, const Z> deduce_node(const X&, const Y&, const Z&);

template <class Operation, std::size_t... I, class... X>
ACTFN_FORCE_INLINE void require_same_size(const Operation& operation,
                                          std::index_sequence<I...> /*inputs*/, const X&... x) {
  const auto& first = core::nth<0>(x...);
  (require_input_size<I>(operation, x, {first.rows(), first.cols()}), ...);
}

template <class F, class... X>
ACTFN_FORCE_INLINE auto make_map_expression(const F& functor, X&&... x) {
  require_same_size(functor.operation, std::index_sequence_for<X...>(), x...);
  using Result = decltype(deduce_node<F>(std::declval<NestedArgument<X>>()...));
  return Result(nest(std::forward<X>(x))..., functor);
}

struct MapAssignment {
  template <class Out, class Expression, class S>
  static ACTFN_FORCE_INLINE void run(Out& out, const Expression& expression,
                                     const Eigen::internal::assign_op<S, S>& /*assign*/) {
    // With a copy, the rest of the expression need not be stored to memory.
    const auto operation = expression.functor().operation;
    Node<Expression>::visit(
        expression, [&](const auto&... in) ACTFN_FORCE_LAMBDA { call_map(operation, in..., out); });
  }

  /// `+=` and the other compound assignments.
  template <class Out, class Expression, class Update>
  static ACTFN_FORCE_INLINE void run(Out& out, const Expression& expression, const Update& update) {
    bool is_unsafe = false;
    Node<Expression>::visit(expression, [&](const auto&... in) ACTFN_FORCE_LAMBDA {
      is_unsafe = (has_unsafe_overlap(out, in) || ...);
    });
    if (is_unlikely(is_unsafe)) return update_from_copy(out, expression, update);
    Eigen::internal::call_dense_assignment_loop(out, expression, update);
  }

 private:
  template <class Out, class Expression, class Update>
  static ACTFN_NOINLINE void update_from_copy(Out& out, const Expression& expression,
                                              const Update& update) {
    EvaluatedInput<Expression, Out::IsRowMajor> copy(expression);
    Eigen::internal::call_dense_assignment_loop(out, copy.get_map(), update);
  }
};

}  // namespace detail::eigen

template <class Kernel, class T, Accuracy A>
class Activation;
template <class F>
class SinglePeaked;

namespace detail::eigen {

// The functors as arguments of `unaryExpr`. Only the library's own take an `Accuracy`.
template <template <class, Accuracy> class F, class S, Accuracy A>
inline constexpr bool is_pure_functor<F<S, A>> = F<S, A>::is_pure;
template <class F>
inline constexpr bool is_pure_functor<SinglePeaked<F>> = is_pure_functor<F>;

}  // namespace detail::eigen
ACTFN_END

namespace Eigen {

// A 16-bit type may meet the float slopes of a `Prelu`. For float, Eigen's own rule matches too.
template <class Operation, class S, class Owner>
struct ScalarBinaryOpTraits<S, float, actfn::detail::eigen::MapFunctor<Operation, S, Owner>> {
  using ReturnType = S;
};
template <class Operation, class Owner>
struct ScalarBinaryOpTraits<float, float,
                            actfn::detail::eigen::MapFunctor<Operation, float, Owner>> {
  using ReturnType = float;
};

namespace internal {

template <class Operation, class S, class Owner, bool HasPackets>
struct functor_traits<actfn::detail::eigen::MapFunctor<Operation, S, Owner, HasPackets>>
    : actfn::detail::eigen::FunctorTraits<S, HasPackets> {};

// These vectorise `x.unaryExpr(f)`.
template <template <class, actfn::Accuracy> class F, class S, actfn::Accuracy A>
struct functor_traits<F<S, A>> : actfn::detail::eigen::FunctorTraits<S> {};
template <class Kernel, class S, actfn::Accuracy A>
struct functor_traits<actfn::Activation<Kernel, S, A>> : actfn::detail::eigen::FunctorTraits<S> {};
template <class F>
struct functor_traits<actfn::SinglePeaked<F>> : functor_traits<F> {};

template <class Out, class Update, class Operation, class S, class Owner, bool P, class X>
struct Assignment<Out, CwiseUnaryOp<actfn::detail::eigen::MapFunctor<Operation, S, Owner, P>, X>,
                  Update, Dense2Dense> : actfn::detail::eigen::MapAssignment {};
template <class Out, class Update, class Operation, class S, class Owner, bool P, class X, class Y>
struct Assignment<Out,
                  CwiseBinaryOp<actfn::detail::eigen::MapFunctor<Operation, S, Owner, P>, X, Y>,
                  Update, Dense2Dense> : actfn::detail::eigen::MapAssignment {};
template <class Out, class Update, class Operation, class S, class Owner, bool P, class X, class Y,
          class Z>
struct Assignment<Out,
                  CwiseTernaryOp<actfn::detail::eigen::MapFunctor<Operation, S, Owner, P>, X, Y, Z>,
                  Update, Dense2Dense> : actfn::detail::eigen::MapAssignment {};

}  // namespace internal
}  // namespace Eigen
