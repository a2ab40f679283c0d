// Polynomials and rational functions with constant coefficients.
#pragma once

#include "actfn/simd/pack.hpp"

ACTFN_BEGIN
namespace math {

using simd::Precision;

template <class T, std::size_t Terms>
struct Polynomial {
  T coefficient[Terms];

  /// Evaluates the terms of index `First` and above by Horner's rule.
  template <std::size_t First = 0, class V>
  ACTFN_INLINE V operator()(const V& x) const {
    if constexpr (First + 1 == Terms) {
      return coefficient[First];
    } else {
      return fma(operator()<First + 1>(x), x, coefficient[First]);
    }
  }

  /// Horner's rule for a leading coefficient of 1, which saves a multiplication.
  template <std::size_t First = 0, class V>
  ACTFN_INLINE V monic(const V& x) const {
    if constexpr (First + 2 == Terms) {
      return x + coefficient[First];
    } else {
      return fma(monic<First + 1>(x), x, coefficient[First]);
    }
  }

  /// scale * factor * p(factor * x). Exact for powers of two.
  constexpr Polynomial rescale(T factor, T scale) const {
    Polynomial result = *this;
    T power = scale;
    for (T& term : result.coefficient) term *= power *= factor;
    return result;
  }
};

template <class Numerator, class Denominator>
struct Rational {
  Numerator numerator;
  Denominator denominator;

  template <class V>
  ACTFN_INLINE V operator()(const V& x) const {
    return numerator(x) / denominator.monic(x);
  }
};

template <class Numerator, class Denominator>
constexpr Rational<Numerator, Denominator> rational(Numerator numerator, Denominator denominator) {
  return {numerator, denominator};
}

}  // namespace math
ACTFN_END
