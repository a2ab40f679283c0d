#pragma once

#include "actfn/activation.hpp"

ACTFN_BEGIN
namespace kernels {

/// 1 for x >= 0, else 0. Exact.
struct Step : PiecewiseLinear {
  static constexpr const char* name = "Step";
  static constexpr bool has_bounded_derivative = true;
  static constexpr Rounding rounding = Rounding::Exact;

  template <class Batch>
  static ACTFN_INLINE Batch value(const Batch& x) {
    return propagate_nan(x, zero_unless(x >= 0, 1));
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative(const Batch& x) {
    return propagate_nan(x, 0);
  }

  template <class Batch>
  static ACTFN_INLINE Batch backward(const Batch& x, const Batch& /*dy*/) {
    return derivative(x);
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative_from_output(const Batch& y) {
    return derivative(y);
  }
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct Step : Activation<kernels::Step, T, A> {};

ACTFN_END
