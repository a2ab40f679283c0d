#pragma once

#include "actfn/activation.hpp"

ACTFN_BEGIN
namespace kernels {

/// Rectified linear unit, max(x, 0). Exact.
struct Relu : PiecewiseLinear {
  static constexpr const char* name = "Relu";
  static constexpr bool has_bounded_derivative = true;
  static constexpr Rounding rounding = Rounding::Exact;

  template <class Batch>
  static ACTFN_INLINE Batch value(const Batch& x) {
    return max_propagate_nan(x, 0);
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative(const Batch& x) {
    return if_positive(x, 1);
  }

  template <class Batch>
  static ACTFN_INLINE Batch backward(const Batch& x, const Batch& dy) {
    return if_positive(x, dy);
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative_from_output(const Batch& y) {
    return derivative(y);
  }
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct Relu : Activation<kernels::Relu, T, A> {};

ACTFN_END
