#pragma once

#include "actfn/activation.hpp"
#include "actfn/math/fast.hpp"
#include "actfn/math/logistic.hpp"

ACTFN_BEGIN
namespace kernels {

/// Logistic sigmoid, 1 / (1 + e^-x). Range [0, 1].
/// Worst float error: 3.99 ULP at x = -40.9218826; derivative 3.78 ULP at x = 4.13201666.
/// Second derivative: 8.48 ULP at x = 6.23498869.
struct Sigmoid : Transcendental {
  static constexpr const char* name = "Sigmoid";

  template <class Batch>
  static ACTFN_INLINE Batch value(const Batch& x) {
    return math::logistic(x);
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative(const Batch& x) {
    return math::logistic_derivative<Batch::precision>(x);
  }

  template <class Batch>
  static ACTFN_INLINE Batch second(const Batch& x) {
    return math::logistic_second(x);
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative_from_output(const Batch& y) {
    return y * (1 - y);
  }
};

/// Worst float error: 1.3e-04 at x = 0.91840589; derivative 6.3e-05 at x = 1.18831253.
struct FastSigmoid : Sigmoid {
  using FullTier = Sigmoid;
  static constexpr Accuracy accuracy = Accuracy::Fast;

  template <class Batch>
  static ACTFN_INLINE Batch value(const Batch& x) {
    return math::fast_logistic(x);
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative(const Batch& x) {
    return derivative_from_output(value(x));
  }
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct Sigmoid : Activation<kernels::ByAccuracy<A, kernels::Sigmoid, kernels::FastSigmoid>, T, A> {
};

ACTFN_END
