// The error of one result, in units in the last place.
#pragma once

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "actfn/verify/format.hpp"
#include "actfn/verify/verdict.hpp"

namespace actfn::verify {
namespace detail {

/// The type in which a result is compared with an `Expected` value.
template <class Expected>
using Wide = std::conditional_t<std::is_arithmetic_v<Expected>, long double, Expected>;

/// The exponent of the format's spacing around `x`. Subnormals share one spacing.
template <class Real>
int get_spacing_exponent(const Format& format, const Real& x) {
  using std::frexp;
  int exponent = format.min_exponent;
  if (x != 0) static_cast<void>(Real(frexp(x, &exponent)));
  return std::clamp(exponent, format.min_exponent, format.max_exponent) - format.digits;
}

template <class Real>
double compute_ulp_error(const Format& format, const Real& actual, const Real& expected) {
  using std::abs;
  using std::ldexp;
  const auto zero_or_infinity = [](bool agree) { return agree ? 0 : infinity<double>(); };

  if (is_nan(actual) || is_nan(expected))
    return zero_or_infinity(is_nan(actual) && is_nan(expected));
  if (!is_finite(actual)) {
    const Real half_spacing = ldexp(Real(1), format.max_exponent - format.digits - 1);
    const bool overflows =
        !is_finite(expected) || abs(expected) - format.get_largest<Real>() >= half_spacing;
    return zero_or_infinity(overflows && (actual > 0) == (expected > 0));
  }
  if (!is_finite(expected)) return zero_or_infinity(false);
  const Real error = ldexp(abs(actual - expected), -get_spacing_exponent(format, expected));
  return static_cast<double>(error);
}

}  // namespace detail

/// |actual - expected| over the spacing of T at `expected`: a correctly rounded result is within
/// 0.5. Two NaNs agree, as do an infinity and a value that rounds to it. Any other NaN or infinity
/// has an infinite error. T may be a 16-bit type, or any type with `std::numeric_limits`.
template <class T, class Expected>
double ulp_error(const T& actual, const Expected& expected) {
  using Real = detail::Wide<detail::Value<Expected>>;
  return detail::compute_ulp_error(
      detail::get_format<T>(),
      static_cast<Real>(static_cast<long double>(detail::to_value(actual))),
      static_cast<Real>(detail::to_value(expected)));
}

}  // namespace actfn::verify
