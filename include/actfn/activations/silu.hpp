#pragma once

#include "actfn/activation.hpp"
#include "actfn/math/fast.hpp"
#include "actfn/math/logistic.hpp"

ACTFN_BEGIN
namespace kernels {

/// Sigmoid linear unit (swish), x sigmoid(x).
/// Worst float error: 4.02 ULP at x = -8.38860226; derivative 5.05 ULP at x = -0.535234869.
/// Second derivative: 7.40 ULP at x = 5.40550184.
struct Silu : Transcendental {
  static constexpr const char* name = "Silu";

  template <class Batch>
  static ACTFN_INLINE Batch value(const Batch& x) {
    return math::times_logistic(x, x, math::tail_cutoff<typename Batch::Scalar>);
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative(const Batch& x) {
    using T = typename Batch::Scalar;
    return math::times_logistic_derivative(x, min_propagate_nan(x, math::saturation<T>),
                                           math::tail_cutoff<T>);
  }

  template <class Batch>
  static ACTFN_INLINE Batch second(const Batch& x) {
    const math::Decay<Batch> decay(x, -math::tail_cutoff<typename Batch::Scalar>);
    return math::times_logistic_second<Batch>(decay, 2, decay.magnitude) * decay.root;
  }
};

/// Worst float error: 2.9e-04 at x = -10.5002937; derivative 2.6e-04 at x = -10.5002937.
struct FastSilu : Silu {
  using FullTier = Silu;
  static constexpr Accuracy accuracy = Accuracy::Fast;

  template <class Batch>
  static ACTFN_INLINE Batch value(const Batch& x) {
    return max_propagate_nan(x, -math::fast_cutoff) * math::fast_logistic(x);
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative(const Batch& x) {
    const Batch s = math::fast_logistic(x);
    return fma(clamp(x, -math::fast_cutoff, math::fast_cutoff), fnma(s, s, s), s);
  }
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct Silu : Activation<kernels::ByAccuracy<A, kernels::Silu, kernels::FastSilu>, T, A> {};

ACTFN_END
