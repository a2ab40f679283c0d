// A vector that is repeated along the rows or the columns of a matrix, as decided at run time.
#pragma once

#include "actfn/eigen/owned.hpp"

ACTFN_BEGIN
namespace detail::eigen {

/// Gives each row, or each column, its element of the vector.
template <class Vector, bool IsOverVector>
struct Broadcast {
  using Scalar = typename Vector::Scalar;

  // Eigen reads a vector by one index, and offers that only if this is the sole overload.
  template <bool IsLinear = IsOverVector, std::enable_if_t<IsLinear, int> = 0>
  Scalar operator()(Index i) const {
    return (*vector)[vector->size() == 1 ? 0 : i];
  }
  template <bool IsLinear = IsOverVector, std::enable_if_t<!IsLinear, int> = 0>
  Scalar operator()(Index row, Index col) const {
    return (*vector)[is_per_row ? row : col];
  }

  const Vector* vector;
  bool is_per_row;
};

template <class Vector, bool IsOverVector, class Plain>
struct ViewOf<Eigen::CwiseNullaryOp<Broadcast<Vector, IsOverVector>, Plain>, false> {
  static constexpr bool exists = true;
  static StridedView get(const Eigen::CwiseNullaryOp<Broadcast<Vector, IsOverVector>, Plain>& x) {
    const bool is_per_row = x.functor().is_per_row;
    return make_view(x.functor().vector->data(), to_size(x.rows()), to_size(x.cols()),
                     is_per_row ? 1 : 0, is_per_row ? 0 : 1);
  }
};

/// The result has the kind and the shape of x, and refers to the vector.
template <class X, class Vector>
auto broadcast(const Vector& vector, bool is_per_row, const X& x) {
  using Plain = std::decay_t<decltype(std::declval<typename X::PlainObject>()
                                          .template cast<typename Vector::Scalar>()
                                          .eval())>;
  return Eigen::CwiseNullaryOp<Broadcast<Vector, X::IsVectorAtCompileTime != 0>, Plain>(
      x.rows(), x.cols(), {&vector, is_per_row});
}

}  // namespace detail::eigen
ACTFN_END
