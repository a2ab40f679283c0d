#pragma once

#include "actfn/activation.hpp"

ACTFN_BEGIN
namespace kernels {

/// x (x + 3) / 6 between -3 and 3, 0 below and x above.
/// Worst float error: 2.48 ULP at x = 0.00194513809; derivative 1.33 ULP at x = 1.00000131.
/// Second derivative: 0.33 ULP at x = 0.
struct HardSwish : Piecewise {
  static constexpr const char* name = "HardSwish";
  static constexpr bool has_bounded_derivative = true;

  // 6 times the rounded 1 / 6 is exactly 1 in float and in double.
  template <class Batch>
  static ACTFN_INLINE Batch value(const Batch& x) {
    const Batch clamped = max_propagate_nan(x, -3);
    return clamped * (min_propagate_nan(clamped + 3, 6) * (1.0 / 6));
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative(const Batch& x) {
    return select(x >= 3, 1, zero_if(x <= -3, (x + 1.5) * (1.0 / 3)));
  }

  template <class Batch>
  static ACTFN_INLINE Batch second(const Batch& x) {
    return propagate_nan(x, zero_unless(abs(x) < 3, 1.0 / 3));
  }
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct HardSwish : Activation<kernels::HardSwish, T, A> {};

ACTFN_END
