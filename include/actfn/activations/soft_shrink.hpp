#pragma once

#include "actfn/activation.hpp"
#include "actfn/activations/hard_shrink.hpp"

ACTFN_BEGIN
namespace kernels {

/// sign(x) max(|x| - lambda, 0). The value is rounded once, and the derivative is that of
/// `HardShrink`.
template <class T>
struct SoftShrink : HardShrink<T> {
  static constexpr const char* name = "SoftShrink";
  static constexpr Rounding rounding = Rounding::TiesToEven;

  explicit SoftShrink(T lambda) : HardShrink<T>(lambda, name) {}

  template <class Batch>
  ACTFN_INLINE Batch value(const Batch& x) const {
    return x - clamp(x, -this->lambda_, this->lambda_);
  }
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct SoftShrink : Activation<kernels::SoftShrink<RealOf<T>>, T, A> {
  SoftShrink() : SoftShrink(0.5) {}
  explicit SoftShrink(RealOf<T> lambda)
      : SoftShrink::Activation(typename SoftShrink::KernelType(lambda)) {}
};

ACTFN_END
