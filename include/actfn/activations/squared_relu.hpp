#pragma once

#include "actfn/activation.hpp"

ACTFN_BEGIN
namespace kernels {

/// max(x, 0)^2 (So and others, 2021). The value is rounded once, and the derivatives are exact.
struct SquaredRelu : Piecewise {
  static constexpr const char* name = "SquaredRelu";

  template <class Batch>
  static ACTFN_INLINE Batch value(const Batch& x) {
    return max_propagate_nan(x, 0) * max_propagate_nan(x, 0);
  }

  template <class Batch>
  static ACTFN_INLINE Batch times(const Batch& x, const Batch& factor) {
    return x * factor * x;
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative(const Batch& x) {
    return max_propagate_nan(x, 0) * 2;
  }

  template <class Batch>
  static ACTFN_INLINE Batch second(const Batch& x) {
    return if_positive(x, 2);
  }

  // 2 x may overflow where its product with dy does not, so a large x is doubled last.
  template <class Batch>
  static ACTFN_INLINE Batch backward(const Batch& x, const Batch& dy) {
    const auto is_small = not_greater(x, 1);
    const Batch product =
        math::times_unless_zero(multiply_else(is_small, max_propagate_nan(x, 0), 2, x), dy);
    return select(is_small, product, product + product);
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative_from_output(const Batch& y) {
    return sqrt(max_propagate_nan(y, 0)) * 2;
  }
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct SquaredRelu : Activation<kernels::SquaredRelu, T, A> {};

ACTFN_END
