// The gradients of `Softmax` and `LogSoftmax` in every form, given their operations.
#pragma once

#include "actfn/softmax/slice_functor.hpp"

ACTFN_BEGIN
namespace detail {

template <class T, class Forward, class Backward, class BackwardFromOutput>
class DifferentiableFunctor : public SliceFunctor<T, Forward> {
 public:
  using SliceFunctor<T, Forward>::SliceFunctor;
  using Operations = core::List<Forward, Backward, BackwardFromOutput>;

  /// Writes dy times the Jacobian, in O(n). The dy of a masked element is ignored.
  template <class X, class Dy, class Dx, class Shape = NoShape>
  ACTFN_FORCE_INLINE void backward(const X& x, const Dy& dy, Dx&& dx,
                                   const Shape& shape = {}) const {
    this->template call<Backward>(shape, x, dy, dx);
  }

  /// The same from the output, which is faster.
  template <class Y, class Dy, class Dx, class Shape = NoShape>
  ACTFN_FORCE_INLINE void backward_from_output(const Y& y, const Dy& dy, Dx&& dx,
                                               const Shape& shape = {}) const {
    this->template call<BackwardFromOutput>(shape, y, dy, dx);
  }

  /// Writes the n-by-n Jacobian row by row. Row i is the backward pass of the i-th unit vector.
  template <class X, class Jacobian>
  void derivative(const X& x, Jacobian&& jacobian, std::size_t n) const {
    using Real = RealOf<T>;
    if constexpr (require_memory<T, Forward, const X, Jacobian>(std::make_index_sequence<2>())) {
      auto repeated_x = make_memory_argument<T, 0>(Forward(), n, x);
      repeated_x.outer_stride = 0;
      const auto unit_vectors = generate_argument<Real>(
          [](std::size_t first_row, std::size_t first_column, const StridedView& tile) {
            auto* to = reinterpret_cast<Real*>(tile.data);
            for (std::size_t row = first_row; row != first_row + tile.row_count; ++row) {
              for (std::size_t i = 0; i != tile.column_count; ++i) *to++ = first_column + i == row;
            }
          });
      this->template call<Backward>(Extents{n, n, 1}, repeated_x, unit_vectors, jacobian);
    }
  }
  template <class X, class Jacobian>
  void derivative(const X& x, Jacobian&& jacobian) const {
    if constexpr (require_containers<X, Jacobian>()) derivative(x, jacobian, x.size());
  }

#ifndef ACTFN_NO_EIGEN
  template <class X, class Dy, eigen::IfDense<X, Dy> = 0>
  ACTFN_FORCE_INLINE auto backward(X&& x, Dy&& dy) const {
    return this->template make_lazy<Backward>(std::forward<X>(x), std::forward<Dy>(dy));
  }
  template <class Y, class Dy, eigen::IfDense<Y, Dy> = 0>
  ACTFN_FORCE_INLINE auto backward_from_output(Y&& y, Dy&& dy) const {
    return this->template make_lazy<BackwardFromOutput>(std::forward<Y>(y), std::forward<Dy>(dy));
  }

  /// Returns the Jacobian of one vector: element (i, j) is the derivative of output i by input j.
  template <class X, eigen::IfDense<X> = 0>
  Eigen::Matrix<T, X::SizeAtCompileTime, X::SizeAtCompileTime> derivative(const X& x) const {
    eigen::require_scalar<T, X>();
    if ((this->axis_.slices_are_rows(this->name, x) ? x.rows() : x.cols()) != 1) {
      core::fail(this->name, "the Jacobian needs one vector, got %td x %td",
                 std::ptrdiff_t{x.rows()}, std::ptrdiff_t{x.cols()});
    }
    Eigen::Matrix<T, X::SizeAtCompileTime, X::SizeAtCompileTime> jacobian;
    jacobian.resize(x.size(), x.size());
    const typename X::PlainObject& input = x;
    derivative(input.data(), jacobian.data(), eigen::to_size(x.size()));
    if (!jacobian.IsRowMajor) jacobian.transposeInPlace();
    return jacobian;
  }
#endif
};

}  // namespace detail
ACTFN_END
