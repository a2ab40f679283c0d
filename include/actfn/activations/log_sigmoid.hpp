#pragma once

#include "actfn/activation.hpp"
#include "actfn/math/logistic.hpp"

ACTFN_BEGIN
namespace kernels {

/// log(sigmoid(x)), which is -softplus(-x).
/// Worst float error: 5.03 ULP at x = 4.18523407; derivative 3.99 ULP at x = 40.9218826.
/// Second derivative: 3.78 ULP at x = 4.13201666.
struct LogSigmoid : Transcendental {
  static constexpr const char* name = "LogSigmoid";

  template <class Batch>
  static ACTFN_INLINE Batch value(const Batch& x) {
    return -math::softplus_tail_plus(x, max_propagate_nan(-x, 0));
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative(const Batch& x) {
    return math::logistic<-1>(x);
  }

  template <class Batch>
  static ACTFN_INLINE Batch second(const Batch& x) {
    return -math::logistic_derivative<Precision::Full>(x);
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative_from_output(const Batch& y) {
    return 0 - math::expm1_nonpositive(y);
  }
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct LogSigmoid : Activation<kernels::LogSigmoid, T, A> {};

ACTFN_END
