#pragma once

#include "actfn/activation.hpp"

ACTFN_BEGIN
namespace kernels {

/// x itself. Exact.
struct Identity : Smooth {
  static constexpr const char* name = "Identity";
  static constexpr bool has_bounded_derivative = true;
  static constexpr bool is_piecewise_linear = true;
  static constexpr Rounding rounding = Rounding::Exact;

  template <class Batch>
  static ACTFN_INLINE Batch value(const Batch& x) {
    return x;
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative(const Batch& x) {
    return propagate_nan(x, 1);
  }

  template <class Batch>
  static ACTFN_INLINE Batch backward(const Batch& x, const Batch& dy) {
    return propagate_nan(x, dy);
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative_from_output(const Batch& y) {
    return derivative(y);
  }
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct Identity : Activation<kernels::Identity, T, A> {};

ACTFN_END
