#pragma once

#include "actfn/activation.hpp"
#include "actfn/activations/tanh.hpp"

ACTFN_BEGIN
namespace kernels {

/// cap tanh(x / cap). Range [-cap, cap].
/// Worst float error beyond 4 |u|: 3.30 ULP at x = 0.245614737;
/// derivative 1.56 ULP at x = 0.468389571.
/// Second derivative: 6.08 ULP at x = 0.575556338.
template <class T>
class SoftCap : public Transcendental {
 public:
  static constexpr const char* name = "SoftCap";

  explicit SoftCap(T cap) : cap_(cap), inverse_(1 / cap), curvature_(inverse_, 3) {
    // This bound keeps the exponent offset of `curvature_` in range.
    constexpr T min_cap = 64 * simd::smallest_normal<T>;
    if (simd::is_finite(cap) && cap >= min_cap && cap <= 1 / min_cap) return;
    core::fail(name, "cap must be positive, from %g to %g, got %g", double{min_cap},
               double{1 / min_cap}, double{cap});
  }

  // x / cap can underflow where the result does not.
  template <class Batch>
  ACTFN_INLINE Batch value(const Batch& x) const {
    const Batch u = x * inverse_;
    const auto nonlinear_mask = not_less(abs(u), 0x1p-30);
    return multiply_else(nonlinear_mask, Tanh::value(zero_unless(nonlinear_mask, u)), cap_, x);
  }

  template <class Batch>
  ACTFN_INLINE Batch derivative(const Batch& x) const {
    return Tanh::derivative(x * inverse_);
  }

  // 8 s''(2 u) / cap.
  template <class Batch>
  ACTFN_INLINE Batch second(const Batch& x) const {
    const Batch two_u = x * (2 * inverse_);
    const Batch result =
        math::logistic_second(two_u, curvature_.exponent_offset, curvature_.residual);
    if (!simd::is_unlikely(inverse_ > 4)) return result;
    // A small cap amplifies the rounding error of a subnormal u, so -2 u / cap is computed with u
    // scaled by 2^30.
    const auto is_tiny = abs(two_u) < 0x1p-60;
    return select(is_tiny, zero_unless(is_tiny, x) * 0x1p30 * inverse_ * inverse_ * -0x1p-29,
                  result);
  }

  // Rounding to 16 bits can make |y| exceed the cap.
  template <class Batch>
  ACTFN_INLINE Batch derivative_from_output(const Batch& y) const {
    const Batch distance = max_propagate_nan(cap_ - abs(y), 0) * inverse_;
    return distance * (2 - distance);
  }

  std::array<T, 1> parameters() const { return {cap_}; }

 private:
  T cap_;
  T inverse_;
  math::Factor<T> curvature_;
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct SoftCap : Activation<kernels::SoftCap<RealOf<T>>, T, A> {
  explicit SoftCap(RealOf<T> cap) : SoftCap::Activation(typename SoftCap::KernelType(cap)) {}
};

ACTFN_END
