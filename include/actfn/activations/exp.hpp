#pragma once

#include "actfn/activation.hpp"
#include "actfn/math/exp.hpp"

ACTFN_BEGIN
namespace kernels {

/// e^x.
/// Worst float error: 1.74 ULP at x = 88.6632538; derivative 1.74 ULP at x = 88.6632538.
/// Second derivative: 1.74 ULP at x = 88.6632538.
struct Exp : Smooth {
  static constexpr const char* name = "Exp";

  template <class Batch>
  static ACTFN_INLINE Batch value(const Batch& x) {
    return math::exp_full_range(x);
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative(const Batch& x) {
    return math::exp_full_range(x);
  }

  template <class Batch>
  static ACTFN_INLINE Batch second(const Batch& x) {
    return math::exp_full_range(x);
  }

  template <class Batch>
  static ACTFN_INLINE Batch backward(const Batch& x, const Batch& dy) {
    using T = typename Batch::Scalar;
    if (simd::is_unlikely(any(x > math::overflow<T> - 1))) return kernels::times(Exp(), x, dy);
    // Below the last binade, this is bit-identical to `math::exp_full_range`.
    return math::exp_nonpositive(x) * dy;
  }

  template <class Batch>
  static ACTFN_INLINE Batch times(const Batch& x, const Batch& factor) {
    return math::times_large_exp(x, factor);
  }

  template <class Batch>
  static ACTFN_INLINE Batch derivative_from_output(const Batch& y) {
    return y;
  }
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct Exp : Activation<kernels::Exp, T, A> {};

ACTFN_END
