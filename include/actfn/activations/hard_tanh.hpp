#pragma once

#include "actfn/activation.hpp"

ACTFN_BEGIN
namespace kernels {

/// x clamped to [low, high]. Exact.
template <class T>
struct HardTanh : PiecewiseLinear {
  static constexpr const char* name = "HardTanh";
  static constexpr bool has_bounded_derivative = true;

  template <class Batch>
  ACTFN_INLINE Batch value(const Batch& x) const {
    return clamp(x, low, high);
  }

  template <class Batch>
  ACTFN_INLINE Batch backward(const Batch& x, const Batch& dy) const {
    return propagate_nan(x, zero_unless((x > low) & (x < high), dy));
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
    low = round(low);
    high = round(high);
  }

  std::array<T, 2> parameters() const { return {low, high}; }

  T low;
  T high;
};

template <class T>
struct Relu6 : HardTanh<T> {
  static constexpr const char* name = "Relu6";
  static constexpr Rounding rounding = Rounding::Exact;

  Relu6() : HardTanh<T>{{}, 0, 6} {}
  std::array<T, 0> parameters() const { return {}; }
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct HardTanh : Activation<kernels::HardTanh<RealOf<T>>, T, A> {
  HardTanh() : HardTanh(-1) {}
  explicit HardTanh(RealOf<T> low, RealOf<T> high = 1) : HardTanh::Activation({{}, low, high}) {
    if (simd::is_finite(low) && simd::is_finite(high) && low < high) return;
    core::fail(HardTanh::name, "needs finite low < high, got %g and %g", double{low}, double{high});
  }
};

template <class T = float, Accuracy A = Accuracy::Full>
struct Relu6 : Activation<kernels::Relu6<RealOf<T>>, T, A> {};

ACTFN_END
