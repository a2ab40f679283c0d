#pragma once

#include "actfn/activation.hpp"
#include "actfn/math/logistic.hpp"

ACTFN_BEGIN
namespace kernels {

/// log(1 + e^(beta x)) / beta, as max(x, 0) + log(1 + e^-|beta x|) / beta.
/// Worst float error: 5.03 ULP at x = -4.18523407; derivative 3.99 ULP at x = -40.9218826.
/// Second derivative: 3.78 ULP at x = 4.13201666.
template <class T>
class Softplus : public Transcendental {
 public:
  static constexpr const char* name = "Softplus";

  explicit Softplus(T beta)
      : beta_(beta),
        inverse_(1 / beta),
        inverse_scale_(simd::power_of_two<T>(-inverse_.exponent_offset)) {
    require_positive(name, "beta", beta);
  }

  template <class Batch>
  ACTFN_INLINE Batch value(const Batch& x) const {
    if (beta_ == 1) return math::softplus_tail_plus(x, max_propagate_nan(x, 0));
    const Batch e = math::softplus_exp<Precision::Full>(x * beta_, inverse_.exponent_offset);
    const Batch w = e / fma(e * inverse_scale_, 0.5, 1);
    return fma(w * inverse_.residual, math::log1p_ratio(w * inverse_scale_),
               max_propagate_nan(x, 0));
  }

  template <class Batch>
  ACTFN_INLINE Batch derivative(const Batch& x) const {
    return math::logistic(beta_ == 1 ? x : x * beta_);
  }

  // beta e / (1 + e)^2, with e = e^-|beta x|.
  template <class Batch>
  ACTFN_INLINE Batch second(const Batch& x) const {
    if (beta_ == 1) return math::logistic_derivative<Precision::Full>(x);
    const math::Decay<Batch> decay(x * beta_,
                                   math::get_decay_cutoff<T>(simd::exponent_of(beta_) + 1));
    return decay.root * beta_ * decay.root / fma(decay.e, decay.e + 2, 1);
  }

  template <class Batch>
  ACTFN_INLINE Batch derivative_from_output(const Batch& y) const {
    return 0 - math::expm1_nonpositive(y * -beta_);
  }

  std::array<T, 1> parameters() const { return {beta_}; }

 private:
  T beta_;
  math::Factor<T> inverse_;
  T inverse_scale_;
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct Softplus : Activation<kernels::Softplus<RealOf<T>>, T, A> {
  Softplus() : Softplus(1) {}
  explicit Softplus(RealOf<T> beta) : Softplus::Activation(typename Softplus::KernelType(beta)) {}
};

ACTFN_END
