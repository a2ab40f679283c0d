#pragma once

#include "actfn/activation.hpp"
#include "actfn/activations/elu.hpp"

ACTFN_BEGIN
namespace kernels {

/// Continuously differentiable ELU: x for x > 0, else alpha (e^(x / alpha) - 1) (Barron, 2017).
/// Worst float error: 1.01 ULP at x = -0.284578174; derivative 1.74 ULP at x = -0.0595381334.
/// Second derivative: 4.97 ULP at x = -15.9747086.
template <class T>
struct Celu : ExponentialUnit<T, true> {
  static constexpr const char* name = "Celu";

  explicit Celu(T alpha) : Celu::ExponentialUnit(alpha, 1 / alpha, 1) {
    require_positive(name, "alpha", alpha);
    require_positive(name, "1 / alpha", this->beta_);
  }
  std::array<T, 1> parameters() const { return {this->alpha_}; }
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct Celu : Activation<kernels::Celu<RealOf<T>>, T, A> {
  Celu() : Celu(1) {}
  explicit Celu(RealOf<T> alpha) : Celu::Activation(kernels::Celu<RealOf<T>>(alpha)) {}
};

ACTFN_END
