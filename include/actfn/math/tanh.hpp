// The hyperbolic tangent and its derivative.
#pragma once

#include "actfn/math/exp.hpp"

ACTFN_BEGIN
namespace math {

/// tanh x by the addition formula, with x = n ln 2 / 2 + r and tanh(n ln 2 / 2) = (2^n - 1) / (2^n
/// + 1). Negating x scales the numerator and the denominator by a power of two, so the result is
/// exactly odd.
template <class V>
ACTFN_INLINE V tanh_by_addition(const V& x) {
  using T = typename V::Scalar;
  constexpr T cutoff = saturation<T> / 2;
  const RangeReduction<2, V> reduced(clamp(x, -cutoff, cutoff));
  const V square = normal_square(reduced.residual);
  const V t = reduced.residual * fma(square, coefficients::tanh<T>(square), 1);
  const V difference = 1 - reduced.power;
  const V sum = 1 + reduced.power;
  return fms(t, sum, difference) / fnma(t, difference, sum);
}

/// tanh'(x) = e / (1 + e / 4)^2 with e = 4 e^(-2|x|). The form 1 - tanh^2 x cancels in the tails.
template <class V>
ACTFN_INLINE V tanh_derivative(const V& x) {
  const V e = exp_nonpositive<-2, V::precision>(abs(x), 2);
  return e / fma(e, fma(e, 0.0625, 0.5), 1);
}

}  // namespace math
ACTFN_END
