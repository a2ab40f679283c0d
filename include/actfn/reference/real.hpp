// What the references and the checks need of a real type, in a form that survives -ffast-math.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "actfn/core/error.hpp"

namespace actfn::reference {

// Unqualified calls use these for the built-in types, and argument-dependent lookup for classes.
using std::abs;
using std::acos;
using std::cosh;
using std::erfc;
using std::exp;
using std::expm1;
using std::log;
using std::log1p;
using std::sqrt;
using std::tanh;
using std::trunc;

namespace detail {

/// The type in which a constant of type `Real` is computed before it is rounded.
template <class Real>
using Widest = std::conditional_t<std::is_floating_point_v<Real>, long double, Real>;

/// Whether `Real` is a supported number type.
template <class Real>
inline constexpr bool is_real =
    std::is_constructible_v<double, Real> || std::is_constructible_v<float, Real>;

/// Callers skip their formulas for an unsupported type, so that this is the only compile error.
template <class Real>
constexpr void require_real() {
  static_assert(is_real<Real>,
                "actfn: a reference takes floating-point or multiprecision numbers; for an "
                "automatic-differentiation scalar, call forward and derivative on its value");
}

template <class Real>
double to_double(const Real& x) {
  if constexpr (is_real<Real>) {
    return static_cast<double>(x);
  } else {
    require_real<Real>();
    return 0;
  }
}

inline constexpr std::uint64_t infinity_bits = 0x7ff0000000000000;
inline constexpr std::uint64_t nan_bits = 0x7ff8000000000000;

// -ffast-math assumes that no value is NaN or infinite. It assumes nothing of a volatile integer.
inline std::uint64_t magnitude_bits(double x) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &x, sizeof bits);
  const volatile std::uint64_t barrier = bits;
  return barrier & (~std::uint64_t{0} >> 1U);
}

inline double from_bits(std::uint64_t bits) {
  const volatile std::uint64_t barrier = bits;
  const std::uint64_t copy = barrier;
  double x = 0;
  std::memcpy(&x, &copy, sizeof x);
  return x;
}

template <class Real>
Real infinity() {
  return static_cast<Real>(from_bits(infinity_bits));
}

template <class Real>
Real not_a_number() {
  return static_cast<Real>(from_bits(nan_bits));
}

template <class Real>
bool is_nan(const Real& x) {
  return magnitude_bits(to_double(x)) > infinity_bits;
}

template <class Real>
bool is_finite(const Real& x) {
  const std::uint64_t bits = magnitude_bits(to_double(x));
  if (bits != infinity_bits) return bits < infinity_bits;
  return abs(x) < infinity<Real>();  // A wider type has finite values that overflow a double.
}

/// factor * weight, and 0 for a weight of 0 even if the factor has overflowed.
template <class Real>
Real multiply_unless_zero(const Real& factor, const Real& weight) {
  if (weight == 0) return Real(0);
  return factor * weight;
}

template <class Real>
Real clamp_to_non_negative(const Real& x) {
  return x < 0 ? Real(0) : x;
}

template <class Real>
void require_finite(const char* function_name, const char* parameter, const Real& value) {
  if (!is_finite(value)) {
    core::fail(function_name, "%s must be finite, got %g", parameter, to_double(value));
  }
}

template <class Real>
void require_positive(const char* function_name, const char* parameter, const Real& value) {
  if (!is_finite(value) || value <= 0) {
    core::fail(function_name, "%s must be positive and finite, got %g", parameter,
               to_double(value));
  }
}

template <class Real>
void require_not_negative(const char* function_name, const char* parameter, const Real& value) {
  if (!is_finite(value) || value < 0) {
    core::fail(function_name, "%s must be finite and not negative, got %g", parameter,
               to_double(value));
  }
}

}  // namespace detail
}  // namespace actfn::reference
