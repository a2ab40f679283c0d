#pragma once

#include "actfn/activation.hpp"
#include "actfn/math/exp.hpp"

ACTFN_BEGIN
namespace kernels {

/// gain * x for x > 0, else alpha (e^(beta x) - 1): the common form of ELU, CELU, SELU and MPELU.
/// `HasBeta` and `HasGain` are true if beta and the gain, respectively, can differ from 1.
template <class T, bool HasBeta, bool HasGain = false>
class alignas(copy_alignment) ExponentialUnit : public Smooth {
 public:
  template <class Batch>
  ACTFN_INLINE Batch value(const Batch& x) const {
    const Batch negative_part = min_propagate_nan(x, 0);
    const Batch positive_part = HasGain ? max_propagate_nan(x, 0) * gain_ : max_propagate_nan(x, 0);
    const Batch u = argument(negative_part);
    const Batch y = fma(math::expm1_nonpositive(u), alpha_, positive_part);
    // beta x can underflow where the result does not.
    if constexpr (HasBeta)
      return select(u > -0x1p-60, fma(negative_part, slope_, positive_part), y);
    return y;
  }

  template <class Batch>
  ACTFN_INLINE Batch derivative(const Batch& x) const {
    using Exponential = math::Exponential<Batch, std::ratio<1>, Precision::Full>;
    const Batch u = argument(x);
    const auto is_nonpositive = not_greater(x, 0);
    const auto in_range_mask = is_nonpositive & not_less(u, cutoff_);
    return multiply_else(
        is_nonpositive,
        zero_unless(in_range_mask, Exponential::where(in_range_mask, u, exponent_offset_).value()),
        residual_, gain_);
  }

  template <class Batch>
  ACTFN_INLINE Batch second(const Batch& x) const {
    if constexpr (!HasBeta) return zero_if(x > 0, derivative(x));
    // alpha beta^2 may exceed the largest exponent offset, so each of two factors e^(u / 2) is
    // scaled by half of its exponent.
    using Root = math::Exponential<Batch, std::ratio<1, 2>, Precision::Full>;
    const int half_exponent = (simd::exponent_of(slope_) + simd::exponent_of(beta_) + 3) / 2;
    const int exponent_offset = simd::min_of(half_exponent, simd::exponent_bias<T> - 1);
    const T inverse_scale = simd::power_of_two<T>(-exponent_offset);
    const Batch u = argument(x);
    const auto in_range_mask =
        not_greater(x, 0) & not_less(u, math::underflow<T>(2 * exponent_offset));
    const Batch root = zero_unless(
        in_range_mask, Root::where(in_range_mask, u, static_cast<T>(exponent_offset)).value());
    return root * (Batch(slope_ * inverse_scale) * (beta_ * inverse_scale)) * root;
  }

  template <class Batch>
  ACTFN_INLINE Batch derivative_from_output(const Batch& y) const {
    return select(y > 0, gain_, argument(max_propagate_nan(y + alpha_, 0)));
  }

 protected:
  /// `slope` is alpha * beta.
  ExponentialUnit(T alpha, T beta, T slope, T gain = 1)
      : alpha_(alpha), beta_(beta), slope_(slope), gain_(gain) {
    const math::Factor<T> factor(slope);
    exponent_offset_ = static_cast<T>(factor.exponent_offset);
    residual_ = factor.residual;
    cutoff_ = math::underflow<T>(factor.exponent_offset);
  }

  template <class Batch>
  ACTFN_INLINE Batch argument(const Batch& x) const {
    return HasBeta ? x * beta_ : x;
  }

  T alpha_;
  T beta_;
  T slope_;
  T gain_;

 private:
  /// The slope as a `math::Factor`, and the u at which 2^exponent_offset_ e^u underflows.
  T exponent_offset_;
  T residual_;
  T cutoff_;
};

/// Exponential linear unit (Clevert, Unterthiner and Hochreiter, 2015).
/// Worst float error: 1.01 ULP at x = -0.284578174; derivative 1.74 ULP at x = -0.0595381334.
/// Second derivative: 1.74 ULP at x = -0.0595381334.
template <class T>
struct Elu : ExponentialUnit<T, false> {
  static constexpr const char* name = "Elu";

  explicit Elu(T alpha) : Elu::ExponentialUnit(alpha, 1, alpha) {
    require_positive(name, "alpha", alpha);
  }
  std::array<T, 1> parameters() const { return {this->alpha_}; }
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct Elu : Activation<kernels::Elu<RealOf<T>>, T, A> {
  Elu() : Elu(1) {}
  explicit Elu(RealOf<T> alpha) : Elu::Activation(kernels::Elu<RealOf<T>>(alpha)) {}
};

ACTFN_END
