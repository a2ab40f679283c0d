#pragma once

#include "actfn/activation.hpp"

ACTFN_BEGIN
namespace kernels {

/// x / (1 + |x|). Range [-1, 1].
/// Worst float error: 1.50 ULP at x = 2047.37488; derivative 3.37 ULP at x = 4095.93677.
/// Second derivative: 5.32 ULP at x = 0.00388342165.
struct Softsign : Smooth {
  static constexpr const char* name = "Softsign";
  static constexpr bool has_bounded_derivative = true;

  // Clamping |x| avoids inf / inf.
  template <class Batch>
  static ACTFN_INLINE Batch value(const Batch& x) {
    const Batch magnitude = min_propagate_nan(abs(x), 0x1p60);
    return copy_sign(magnitude / (magnitude + 1), x);
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative(const Batch& x) {
    const Batch magnitude = abs(x);
    return 1 / fma(magnitude, magnitude + 2, 1);
  }

  template <class Batch>
  static ACTFN_INLINE Batch second(const Batch& x) {
    const Batch denominator = abs(x) + 1;
    return select(x > 0, -2, 2) / (denominator * denominator * denominator);
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative_from_output(const Batch& y) {
    const Batch distance = 1 - abs(y);
    return distance * distance;
  }
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct Softsign : Activation<kernels::Softsign, T, A> {};

ACTFN_END
