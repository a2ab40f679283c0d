// A call on slices as an Eigen expression. Like a matrix product, it runs when it is assigned, or
// into a temporary inside a larger expression.
#pragma once

#include <tuple>

#include "actfn/eigen/calls.hpp"

ACTFN_BEGIN
namespace detail::eigen {
template <class Plain, class Call, class... Inputs>
class SliceExpression;

template <class Plain>
struct Temporary {
  Plain result;
};
}  // namespace detail::eigen
ACTFN_END

namespace Eigen::internal {

template <class Plain, class... Rest>
struct traits<actfn::detail::eigen::SliceExpression<Plain, Rest...>> : traits<Plain> {
  enum { Flags = (traits<Plain>::Flags & RowMajorBit) | EvalBeforeNestingBit };
};

template <class Plain, class... Rest>
struct evaluator<actfn::detail::eigen::SliceExpression<Plain, Rest...>>
    : actfn::detail::eigen::Temporary<Plain>, evaluator<Plain> {
  // With this flag, a node that would read its argument many times evaluates it once.
  enum { Flags = int{evaluator<Plain>::Flags} | int{EvalBeforeNestingBit} };

  explicit evaluator(const actfn::detail::eigen::SliceExpression<Plain, Rest...>& expression)
      : actfn::detail::eigen::Temporary<Plain>{Plain(expression)}, evaluator<Plain>(this->result) {}
};

template <class Out, class S, class Plain, class... Rest>
struct Assignment<Out, actfn::detail::eigen::SliceExpression<Plain, Rest...>, assign_op<S, S>,
                  Dense2Dense> {
  static ACTFN_FORCE_INLINE void run(
      Out& out, const actfn::detail::eigen::SliceExpression<Plain, Rest...>& expression,
      const assign_op<S, S>& /*assign*/) {
    expression.assign_to(out);
  }
};

}  // namespace Eigen::internal

ACTFN_BEGIN
namespace detail::eigen {

/// Stands for the `Plain` that call(inputs..., output) writes.
template <class Plain, class Call, class... Inputs>
class SliceExpression
    : public Eigen::internal::dense_xpr_base<SliceExpression<Plain, Call, Inputs...>>::type {
  using Base = typename Eigen::internal::dense_xpr_base<SliceExpression>::type;

 public:
  using Nested = const SliceExpression;
  using PlainObject = Plain;
  using Scalar = typename Plain::Scalar;

  ACTFN_FORCE_INLINE SliceExpression(MatrixSize size, const Call& call, const Inputs&... inputs)
      : size_(size), call_(call), inputs_(inputs...) {}
  SliceExpression(const SliceExpression&) = default;
  SliceExpression& operator=(const SliceExpression&) = delete;

  Index rows() const { return size_.rows; }
  Index cols() const { return size_.cols; }

  template <class Out>
  ACTFN_FORCE_INLINE void assign_to(Out& out) const {
    assign_to(out, std::index_sequence_for<Inputs...>());
  }

  // Each of these would compute the whole result to read one element.
  using Base::operator();
  Scalar operator()(Index /*index*/) const { return refuse_element_access(); }
  Scalar operator()(Index /*row*/, Index /*col*/) const { return refuse_element_access(); }
  Scalar operator[](Index /*index*/) const { return refuse_element_access(); }
  Scalar coeff(Index /*index*/) const { return refuse_element_access(); }
  Scalar coeff(Index /*row*/, Index /*col*/) const { return refuse_element_access(); }
  const Scalar* begin() const { return refuse_element_access(), nullptr; }
  const Scalar* end() const { return begin(); }
  const Scalar* cbegin() const { return begin(); }
  const Scalar* cend() const { return begin(); }

 private:
  static Scalar refuse_element_access() {
    static_assert(sizeof(Plain) == 0,
                  "actfn: a lazy softmax has no element access or iterators; call .eval(), or "
                  "assign it to a Matrix or an Array");
    return {};
  }

  template <class Out, std::size_t... I>
  ACTFN_FORCE_INLINE void assign_to(Out& out, std::index_sequence<I...> /*inputs*/) const {
    call_(std::get<I>(inputs_)..., out);
  }

  MatrixSize size_;
  Call call_;
  std::tuple<typename Eigen::internal::ref_selector<Inputs>::type...> inputs_;
};

/// The type of one S for each slice of a matrix X: a row or a column, as decided at run time.
template <class X, class S,
          int Order = X::MaxRowsAtCompileTime == 1 ? Eigen::RowMajor : Eigen::ColMajor>
using PerSliceResult =
    std::conditional_t<std::is_base_of_v<Eigen::MatrixBase<X>, X>,
                       Eigen::Matrix<S, Eigen::Dynamic, Eigen::Dynamic, Order,
                                     X::MaxRowsAtCompileTime, X::MaxColsAtCompileTime>,
                       Eigen::Array<S, Eigen::Dynamic, Eigen::Dynamic, Order,
                                    X::MaxRowsAtCompileTime, X::MaxColsAtCompileTime>>;

/// Returns the result of call(x, others..., output), which has one element for each slice if
/// `IsReduction`. It is lazy, unless it is a single number.
template <bool IsReduction, class Call, class X, class... Others>
ACTFN_FORCE_INLINE auto make_slice_expression(const Call& call, bool slices_are_rows, X&& x,
                                              Others&&... others) {
  using First = Derived<X>;
  using Real = RealOf<typename First::Scalar>;
  if constexpr (IsReduction && First::IsVectorAtCompileTime) {
    Real result = 0;
    call(x, others..., result);
    return result;
  } else {
    using Plain =
        std::conditional_t<IsReduction, PerSliceResult<First, Real>, typename First::PlainObject>;
    const MatrixSize size = {!IsReduction || slices_are_rows ? x.rows() : 1,
                             !IsReduction || !slices_are_rows ? x.cols() : 1};
    return SliceExpression<Plain, Call, NestedArgument<X>, NestedArgument<Others>...>(
        size, call, nest(std::forward<X>(x)), nest(std::forward<Others>(others))...);
  }
}

}  // namespace detail::eigen
ACTFN_END
