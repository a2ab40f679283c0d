#pragma once

#include "actfn/activation.hpp"
#include "actfn/math/logistic.hpp"

ACTFN_BEGIN
namespace kernels {

/// The tanh form of GELU, x (1 + tanh(u / 2)) / 2 with u = sqrt(8 / pi) (x + 0.044715 x^3).
/// It is computed as x sigmoid(u), which does not cancel.
/// Worst float error beyond 4 |u|: 2.60 ULP at x = -0.0158113055; derivative 3.26 ULP at x =
/// -0.00931956246.
/// Second derivative: 3.84 ULP at x = 0.054897517.
struct GeluTanh : Transcendental {
  static constexpr const char* name = "GeluTanh";
  static constexpr double linear = 1.5957691216057308;
  static constexpr double cubic = 0.07135481627260025;

  template <class Batch>
  static ACTFN_INLINE Batch argument(const Batch& x) {
    return x * fma(math::normal_square(x), cubic, linear);
  }

  // Each function passes the cutoff for u beyond which its result underflows.
  template <class Batch>
  static ACTFN_INLINE Batch value(const Batch& x) {
    return math::times_logistic(x, argument(x),
                                simd::by_type<typename Batch::Scalar>(-89.65, -711.45));
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative(const Batch& x) {
    using T = typename Batch::Scalar;
    const Batch clamped = min_propagate_nan(x, 10);
    return math::times_logistic_derivative(
        argument(clamped), clamped * fma(math::normal_square(clamped), 3 * cubic, linear),
        simd::by_type<T>(-92.84, -716.04));
  }

  template <class Batch>
  static ACTFN_INLINE Batch second(const Batch& x) {
    // Below the lower bound the result is constant, and the square could be subnormal.
    const Batch a = clamp(abs(x), 0x1p-30, 32);
    const Batch slope = fma(a * a, 3 * cubic, linear);
    const math::Decay<Batch> decay(argument(a),
                                   simd::by_type<typename Batch::Scalar>(96.07, 720.64));
    const Batch even_term = fma(a * a, 12 * cubic, 2 * linear);
    return math::times_logistic_second(decay, even_term, a * slope * slope) * decay.root;
  }
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct GeluTanh : Activation<kernels::GeluTanh, T, A> {};

ACTFN_END
