#pragma once

#include "actfn/activation.hpp"
#include "actfn/activations/elu.hpp"

ACTFN_BEGIN
namespace kernels {

/// Scaled ELU, with the constants of Klambauer, Unterthiner, Mayr and Hochreiter (2017).
/// Worst float error: 1.92 ULP at x = -0.152589262; derivative 3.28 ULP at x = -1.95473528.
/// Second derivative: 3.28 ULP at x = -1.95473528.
template <class T>
struct Selu : ExponentialUnit<T, false, true> {
  static constexpr const char* name = "Selu";
  static constexpr T gain = static_cast<T>(1.0507009873554805);
  // gain * 1.6732632423543772848, and the error of rounding that to T.
  static constexpr T scaled_alpha = static_cast<T>(1.7580993408473768);
  static constexpr T scaled_alpha_residual =
      simd::by_type<T>(2.329671768e-08, 1.4153519380084499e-17);

  Selu() : Selu::ExponentialUnit(scaled_alpha, 1, scaled_alpha, gain) {}

  template <class Batch>
  static ACTFN_INLINE Batch times(const Batch& x, const Batch& factor) {
    return x * factor * gain;
  }

  template <class Batch>
  ACTFN_INLINE Batch derivative_from_output(const Batch& y) const {
    return select(y > 0, gain,
                  zero_if(y <= -scaled_alpha, (y + scaled_alpha) + scaled_alpha_residual));
  }
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct Selu : Activation<kernels::Selu<RealOf<T>>, T, A> {};

ACTFN_END
