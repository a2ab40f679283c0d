#pragma once

#include "actfn/activation.hpp"

ACTFN_BEGIN
namespace kernels {

/// x for x > threshold, else `replacement`. Exact.
template <class T>
struct Threshold : PiecewiseLinear {
  static constexpr const char* name = "Threshold";
  static constexpr bool has_bounded_derivative = true;

  template <class Batch>
  ACTFN_INLINE Batch value(const Batch& x) const {
    return select(x <= threshold, replacement, x);
  }

  template <class Batch>
  ACTFN_INLINE Batch backward(const Batch& x, const Batch& dy) const {
    return propagate_nan(x, zero_unless(x > threshold, dy));
  }

  template <class Batch>
  ACTFN_INLINE Batch derivative(const Batch& x) const {
    return backward<Batch>(x, 1);
  }

  template <class Batch>
  ACTFN_INLINE Batch derivative_from_output(const Batch& y) const {
    return derivative(y);
  }
  void round_thresholds(float (*round)(float)) {
    threshold = simd::max_of(threshold, round(replacement));
  }
  /// If replacement > threshold, the output y == replacement is ambiguous: x == replacement gives
  /// it too.
  void check_from_output() const {
    if (replacement <= threshold) return;
    core::fail(name, "backward_from_output needs value <= threshold, got %g and %g",
               double{replacement}, double{threshold});
  }

  std::array<T, 2> parameters() const { return {threshold, replacement}; }

  T threshold;
  T replacement;
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct Threshold : Activation<kernels::Threshold<RealOf<T>>, T, A> {
  Threshold(RealOf<T> threshold, RealOf<T> value) : Threshold::Activation({{}, threshold, value}) {
    kernels::require_finite(Threshold::name, "threshold", threshold);
    kernels::require_finite(Threshold::name, "value", value);
  }
};

ACTFN_END
