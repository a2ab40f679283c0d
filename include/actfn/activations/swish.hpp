#pragma once

#include "actfn/activation.hpp"
#include "actfn/activations/silu.hpp"

ACTFN_BEGIN
namespace kernels {

/// x sigmoid(beta x), for any finite beta (Ramachandran, Zoph and Le, 2017).
/// Worst float error beyond 4 |u|: 3.27 ULP at x = -0.00768371718;
/// derivative 3.24 ULP at x = -0.00873307791.
/// Second derivative: 3.99 ULP at x = 0.0129151223.
template <class T>
struct Swish : Smooth {
  static constexpr const char* name = "Swish";
  static constexpr bool has_bounded_derivative = true;

  // With e = e^-|u|, the sigmoid is 1 / (1 + e), or e / (1 + e) for a negative u.
  template <class Batch>
  ACTFN_INLINE Batch value(const Batch& x) const {
    const Batch u = argument(x);
    const math::Decay<Batch> decay(u, get_cutoff(-1));
    const Batch x_times_root = zero_unless(decay.in_range_mask, x) * decay.root;
    return multiply_else(u < 0, x_times_root, decay.root, x) / (decay.e + 1);
  }

  template <class Batch>
  ACTFN_INLINE Batch derivative(const Batch& x) const {
    return Silu::derivative(argument(x));
  }

  template <class Batch>
  ACTFN_INLINE Batch second(const Batch& x) const {
    const math::Decay<Batch> decay(argument(x), get_cutoff(1));
    return math::times_logistic_second<Batch>(decay, 2, decay.magnitude) * (decay.root * beta);
  }

  std::array<T, 1> parameters() const { return {beta}; }

  // x^2 s'(u). `correction` compensates for the rounding of u, since the derivative of log s' is
  // approximately -clamp(u / 2, -1, 1). The result is 0 where e^(-|u| / 2) underflows.
  template <class Batch>
  ACTFN_INLINE std::array<Batch, 1> parameter_derivatives(const Batch& x) const {
    const math::Decay<Batch> decay(argument(x), get_cutoff(-2));
    const Batch masked_x = zero_unless(decay.in_range_mask, abs(x));
    const Batch x_times_root = masked_x * decay.root;
    const Batch rounding_error = math::product_error<Batch>(
        zero_unless(decay.magnitude > 1, masked_x), simd::max_of(beta, -beta),
        zero_unless(decay.magnitude > 1, decay.magnitude));
    const Batch correction = fnma(rounding_error, min_propagate_nan(decay.magnitude * 0.5, 1), 1);
    return {x_times_root / fma(decay.e, decay.e + 2, 1) * correction * x_times_root};
  }

  /// A beta of 0 gives 0 even at infinity.
  template <class Batch>
  ACTFN_INLINE Batch argument(const Batch& x) const {
    return (beta == 0 ? clamp(x, -1, 1) : x) * beta;
  }

  /// The |u| beyond which a tail of at most beta^power u^|power| e^-|u| underflows.
  ACTFN_INLINE T get_cutoff(int power) const {
    constexpr int log2_max_u = sizeof(T) == 4 ? 8 : 11;
    return math::get_decay_cutoff<T>(power * simd::exponent_of(beta) +
                                     simd::max_of(power, -power) * log2_max_u + 1);
  }

  T beta;
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct Swish : Activation<kernels::Swish<RealOf<T>>, T, A> {
  Swish() : Swish(1) {}
  explicit Swish(RealOf<T> beta) : Swish::Activation({{}, beta}) {
    kernels::require_finite(Swish::name, "beta", beta);
    if (beta >= -0x1p60F && beta <= 0x1p60F) return;
    core::fail(Swish::name, "beta must lie in [-2^60, 2^60], got %g", double{beta});
  }
};

ACTFN_END
