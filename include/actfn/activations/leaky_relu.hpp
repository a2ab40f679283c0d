#pragma once

#include "actfn/activation.hpp"

ACTFN_BEGIN
namespace kernels {

/// x for x > 0, else slope * x. `Slope` is a scalar here, and a pack for `Prelu`.
/// Worst float error: 0.50 ULP at x = -5; derivative exact.
template <class Slope>
struct LeakyRelu : PiecewiseLinear {
  static constexpr const char* name = "LeakyRelu";

  // A slope of 0 gives 0 even at -inf.
  template <class Batch>
  ACTFN_INLINE Batch value(const Batch& x) const {
    return select(x <= 0, math::times_unless_zero<Batch>(slope, x), x);
  }

  template <class Batch>
  ACTFN_INLINE Batch times(const Batch& x, const Batch& factor) const {
    return math::product_of_three<Batch>(slope, x, factor);
  }

  template <class Batch>
  ACTFN_INLINE Batch derivative(const Batch& x) const {
    return propagate_nan(x, select(x > 0, 1, slope));
  }

  template <class Batch>
  ACTFN_INLINE Batch derivative_from_output(const Batch& y) const {
    return derivative(y);
  }
  void check_from_output() const { require_no_negative_slope(name, slope); }

  std::array<Slope, 1> parameters() const { return {slope}; }

  template <class Batch>
  static ACTFN_INLINE std::array<Batch, 1> parameter_derivatives(const Batch& x) {
    return {min_propagate_nan(x, 0)};
  }

  Slope slope;
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct LeakyRelu : Activation<kernels::LeakyRelu<RealOf<T>>, T, A> {
  LeakyRelu() : LeakyRelu(static_cast<RealOf<T>>(0.01)) {}
  explicit LeakyRelu(RealOf<T> slope) : LeakyRelu::Activation({{}, slope}) {
    kernels::require_finite(LeakyRelu::name, "slope", slope);
  }
};

ACTFN_END
