#pragma once

#include "actfn/activation.hpp"

ACTFN_BEGIN
namespace kernels {

/// 0 for |x| <= lambda, else x. Exact.
template <class T>
class HardShrink : public PiecewiseLinear {
 public:
  static constexpr const char* name = "HardShrink";
  static constexpr bool has_bounded_derivative = true;
  static constexpr Rounding rounding = Rounding::Exact;

  explicit HardShrink(T lambda, const char* function_name = name) : lambda_(lambda) {
    if (simd::is_finite(lambda) && lambda >= 0) return;
    core::fail(function_name, "lambda must be finite and not negative, got %g", double{lambda});
  }

  template <class Batch>
  ACTFN_INLINE Batch value(const Batch& x) const {
    return zero_if(abs(x) <= lambda_, x);
  }

  template <class Batch>
  ACTFN_INLINE Batch backward(const Batch& x, const Batch& dy) const {
    return propagate_nan(x, zero_unless(abs(x) > lambda_, dy));
  }

  template <class Batch>
  ACTFN_INLINE Batch derivative(const Batch& x) const {
    return backward<Batch>(x, 1);
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative_from_output(const Batch& y) {
    return if_positive(abs(y), 1);
  }

  std::array<T, 1> parameters() const { return {lambda_}; }

 protected:
  T lambda_;
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct HardShrink : Activation<kernels::HardShrink<RealOf<T>>, T, A> {
  HardShrink() : HardShrink(0.5) {}
  explicit HardShrink(RealOf<T> lambda)
      : HardShrink::Activation(typename HardShrink::KernelType(lambda)) {}
};

ACTFN_END
