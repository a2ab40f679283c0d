// Validation of functor parameters.
#pragma once

#include "actfn/core/error.hpp"
#include "actfn/simd/scalar.hpp"

ACTFN_BEGIN
namespace math {

template <class T>
void require_not_negative(const char* function_name, const char* parameter, T x) {
  if (simd::is_finite(x) && x >= 0) return;
  core::fail(function_name, "%s must be finite and not negative, got %g", parameter,
             static_cast<double>(x));
}

template <class T>
void require_finite(const char* function_name, const char* parameter, T x) {
  if (simd::is_finite(x)) return;
  core::fail(function_name, "%s must be finite, got %g", parameter, static_cast<double>(x));
}

/// Also rejects subnormal numbers: their reciprocals overflow, and some builds treat them as 0.
template <class T>
void require_positive(const char* function_name, const char* parameter, T x) {
  if (simd::is_finite(x) && x >= simd::smallest_normal<T>) return;
  core::fail(function_name, "%s must be positive, finite and normal, got %g", parameter,
             static_cast<double>(x));
}

}  // namespace math
ACTFN_END
