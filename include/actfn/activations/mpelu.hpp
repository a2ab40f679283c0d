#pragma once

#include "actfn/activation.hpp"
#include "actfn/activations/elu.hpp"

ACTFN_BEGIN
namespace kernels {

/// Multiple parametric ELU: x for x > 0, else alpha (e^(beta x) - 1) (Li and others, 2016).
/// Worst float error beyond 4 |u|: 2.00 ULP at x = -1.5894588e-07; derivative 1.91 ULP at x =
/// -0.194879144.
/// Second derivative: 3.36 ULP at x = -0.0441643.
template <class T>
struct Mpelu : ExponentialUnit<T, true> {
  static constexpr const char* name = "Mpelu";

  Mpelu(T alpha, T beta)
      : Mpelu::ExponentialUnit(alpha, beta, alpha * beta),
        beta_power_(simd::power_of_two<T>(simd::exponent_of(beta))),
        ratio_(simd::min_of(alpha / beta_power_ * 1024, simd::largest<T>)) {
    require_positive(name, "alpha", alpha);
    require_positive(name, "beta", beta);
    require_positive(name, "alpha * beta", this->slope_);
  }
  std::array<T, 2> parameters() const { return {this->alpha_, this->beta_}; }

  // The derivative with respect to beta is alpha x e^u. It is computed as (approximately u) * e^u *
  // (approximately alpha / beta), with an exponent offset on e^u, so that no intermediate overflows
  // or underflows unless the result does.
  template <class Batch>
  ACTFN_INLINE std::array<Batch, 2> parameter_derivatives(const Batch& x) const {
    const Batch negative_part = min_propagate_nan(x, 0);
    const auto in_range_mask = this->argument(negative_part) > -2000;
    const Batch masked_x = zero_unless(in_range_mask, negative_part);
    const Batch u = this->argument(masked_x);
    const Batch e = math::exp_nonpositive(u, ratio_.exponent_offset);
    const Batch corrected_e = fma(e, math::product_error<Batch>(masked_x, this->beta_, u), e);
    return {select(in_range_mask, math::expm1_nonpositive(u), -1),
            select(u > -0x1p-60, masked_x * this->alpha_,
                   masked_x * beta_power_ * corrected_e * (ratio_.residual / 1024))};
  }

 private:
  T beta_power_;
  math::Factor<T> ratio_;
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct Mpelu : Activation<kernels::Mpelu<RealOf<T>>, T, A> {
  Mpelu() : Mpelu(1, 1) {}
  Mpelu(RealOf<T> alpha, RealOf<T> beta) : Mpelu::Activation({alpha, beta}) {}
};

ACTFN_END
