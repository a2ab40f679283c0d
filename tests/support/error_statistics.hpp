// Checks elementwise results against the documented error bounds.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "support/tested_function.hpp"

namespace test {

/// The maximum error of one function: in ULP or, for the fast tier, relative to max(1, |result|).
/// `max_error` excludes the results that pass only through an exception to the ULP bound.
template <class S, class Wide>
class ErrorStatistics {
  using Limits = std::numeric_limits<S>;
  static constexpr bool is_16_bit = sizeof(S) == 2;
  static constexpr bool keeps_subnormals = is_16_bit && Limits::min_exponent > -100;
  // Eigen 3.4's numeric_limits has the wrong epsilon for half.
  static constexpr Wide epsilon = keeps_subnormals ? 0x1p-10
                                  : is_16_bit      ? 0x1p-7
                                  : sizeof(S) == 4 ? 0x1p-23
                                                   : 0x1p-52;
  static constexpr double bound_factor = fast_math ? 2 : 1;

 public:
  double max_error = 0;
  Wide max_error_input = 0;
  std::size_t failure_count = 0;
  Wide failing_input = 0;
  Wide failing_actual = 0;
  Wide failing_expected = 0;

  void add(const TestedFunction<S, Wide>& function, const S* x, const S* actual,
           const Wide* expected, std::size_t n) {
    for (std::size_t i = 0; i < n; ++i) {
      const Wide result = widen<Wide>(actual[i]);
      if (result == expected[i] ||
          is_within_bound(function, widen<Wide>(x[i]), result, expected[i]))
        continue;
      if (failure_count++ != 0) continue;
      failing_input = widen<Wide>(x[i]);
      failing_actual = result;
      failing_expected = expected[i];
    }
  }

  void merge(const ErrorStatistics& other) {
    record_error(other.max_error_input, other.max_error);
    if (failure_count == 0) {
      failing_input = other.failing_input;
      failing_actual = other.failing_actual;
      failing_expected = other.failing_expected;
    }
    failure_count += other.failure_count;
  }

  static Wide get_ulp(Wide magnitude) {
    magnitude = std::max(magnitude, widen<Wide>(Limits::min()));
    if constexpr (sizeof(Wide) == 8) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &magnitude, 8);
      bits &= 0x7ff0000000000000;
      std::memcpy(&magnitude, &bits, 8);
      return magnitude * epsilon;
    } else {
      return std::ldexp(epsilon, std::ilogb(magnitude));
    }
  }

 private:
  bool is_within_bound(const TestedFunction<S, Wide>& function, Wide x, Wide actual,
                       Wide expected) {
    const Wide magnitude = std::abs(expected);
    const Wide largest = widen<Wide>(Limits::max());
    if (std::isnan(expected) || std::isnan(actual))
      return std::isnan(expected) && std::isnan(actual);
    // An overflow may round to the largest number or to infinity.
    if (std::abs(actual) > largest || magnitude > 2 * largest)
      return std::abs(actual) > largest && actual * expected > 0 &&
             magnitude > largest * (1 - 8 * epsilon);
    const FunctionMetadata& metadata = function.metadata;
    if (function.order == 0 && ((actual < metadata.range.low && metadata.range.low > -unbounded) ||
                                (actual > metadata.range.high && metadata.range.high < unbounded)))
      return false;

    const Wide ulp = get_ulp(magnitude);
    const Wide error = std::abs(actual - expected);
    if (std::isinf(x)) return error <= ulp;
    if (function.has_fast_bound()) {
      const Wide scaled = (error - (is_16_bit ? ulp / 2 : 0)) / std::max(Wide{1}, magnitude);
      return record_error(x, static_cast<double>(scaled)) <= 5e-4 * bound_factor;
    }
    const Wide smallest = widen<Wide>(Limits::min());
    if (magnitude < ulp / 4) return actual == 0;
    if (expected == x || expected == 0 || expected == 1 || expected == metadata.range.high) {
      if (!is_16_bit && function.is_exact_at(x) && !(fast_math && magnitude < smallest))
        return false;
    }
    if (actual == 0 && magnitude < smallest && !keeps_subnormals && (expected != x || fast_math))
      return true;

    const ErrorBound& bound = metadata.bound;
    // Under flush-to-zero, a 0 may have been any number below the smallest normal one.
    const auto ulps =
        static_cast<double>((fast_math && actual == 0 ? magnitude - smallest : error) / ulp);
    if (is_16_bit) return record_error(x, ulps) <= bound_factor;
    const double limits[] = {bound.value, bound.derivative, ErrorBound::second_derivative};
    const double ulp_limit = bound_factor * limits[function.order];
    if (ulps <= max_error && ulps <= ulp_limit) return true;
    const auto is_near = [&](double root) { return std::abs(x * bound.rate - root) <= 0.5; };
    if (function.order == 1 && is_near(bound.root) && error <= bound_factor * 4 * epsilon)
      return true;
    if (function.order == 2 && (is_near(bound.inflections[0]) || is_near(bound.inflections[1])) &&
        error <= bound_factor * 4 * epsilon * std::abs(bound.rate))
      return true;
    if (function.order == 0 && bound.largest_term) {
      return record_error(
                 x, static_cast<double>(
                        error / get_ulp(std::max<Wide>(
                                    magnitude, bound.largest_term(static_cast<double>(x)))))) <=
             ulp_limit;
    }
    const double exponent_allowance =
        bound.exponent ? bound_factor * 4 * std::abs(bound.exponent(static_cast<double>(x))) : 0;
    return record_error(x, ulps - exponent_allowance) <= ulp_limit;
  }

  double record_error(Wide x, double error) {
    if (error > max_error) {
      max_error = error;
      max_error_input = x;
    }
    return error;
  }
};

}  // namespace test
