// The sigmoidal functions of `Accuracy::Fast`. Each is an odd rational function x R(x^2), and needs
// no exponential.
#pragma once

#include "actfn/math/coefficients.hpp"

ACTFN_BEGIN
namespace math {

// x^2 is clamped to the range of the fit. Beyond it x R(x^2) grows linearly, so the outer clamp
// returns the exact asymptote.
template <class V>
ACTFN_INLINE V fast_tanh(const V& x) {
  return clamp(x * coefficients::fast_tanh(min_propagate_nan(x * x, coefficients::fast_tanh_limit)),
               -1, 1);
}

template <class V, class RationalFunction>
ACTFN_INLINE V fast_distribution(const V& x, const RationalFunction& rational_function,
                                 float limit) {
  return clamp(fma(x, rational_function(min_propagate_nan(x * x, limit)), 0.5), 0, 1);
}

template <class V>
ACTFN_INLINE V fast_logistic(const V& x) {
  return fast_distribution(x, coefficients::fast_logistic, coefficients::fast_logistic_limit);
}

template <class V>
ACTFN_INLINE V fast_normal(const V& x) {
  return fast_distribution(x, coefficients::fast_normal, coefficients::fast_normal_limit);
}

/// `fast_logistic` and `fast_normal` are exactly 0 or 1 for |x| beyond this cutoff. Clamping a
/// factor to it avoids inf * 0.
inline constexpr int fast_cutoff = 16;

}  // namespace math
ACTFN_END
