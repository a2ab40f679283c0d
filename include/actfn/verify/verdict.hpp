// The tolerance that a check takes, and the verdict that it returns.
#pragma once

#include <cstddef>
#include <ostream>
#include <string>
#include <utility>

#include "actfn/core/error.hpp"
#include "actfn/reference/real.hpp"
#include "actfn/verify/text.hpp"

namespace actfn::verify {

/// A result passes if it satisfies any one of the three bounds.
struct Tolerance {
  /// In units in the last place of the result's type.
  double ulp = 0;
  double absolute = 0;
  /// As a fraction of the expected value's magnitude.
  double relative = 0;
};

/// True for a pass. Printed, it says "passed" or "failed", and then why.
class [[nodiscard]] Verdict {
 public:
  Verdict(bool passed, std::string message) : passed_(passed), message_(std::move(message)) {}

  operator bool() const { return passed_; }
  const std::string& message() const { return message_; }

  friend std::ostream& operator<<(std::ostream& out, const Verdict& verdict) {
    return out << verdict.message_;
  }

 private:
  bool passed_;
  std::string message_;
};

namespace detail {

using reference::detail::infinity;
using reference::detail::is_finite;
using reference::detail::is_nan;
using reference::detail::not_a_number;

template <class Values>
bool all_finite(const Values& values) {
  for (const auto value : values) {
    if (!is_finite(value)) return false;
  }
  return true;
}

template <class... Parts>
Verdict make_pass(const Parts&... reason) {
  return {true, format_rounded("passed: ", reason...)};
}

template <class... Parts>
Verdict make_failure(const Parts&... reason) {
  return {false, format_rounded("failed: ", reason...)};
}

/// Inserts `context` after "passed: " or "failed: ".
inline Verdict add_context(const Verdict& verdict, const char* context) {
  std::string message = verdict.message();
  message.insert(message.find(' ') + 1, context);
  return {verdict, std::move(message)};
}

/// An infinite error exceeds every limit, also under -ffast-math.
inline bool is_within(double error, double limit) { return error <= limit && is_finite(error); }

inline std::string describe_tolerance(const Tolerance& tolerance) {
  std::string description =
      format_text(6, {tolerance.ulp, " ULP or ", tolerance.absolute, " absolute"});
  if (tolerance.relative != 0)
    description += format_text(6, {" or ", tolerance.relative, " relative"});
  return description;
}

inline void require_length(const char* function_name, const char* array_name, std::size_t actual,
                           std::size_t expected) {
  if (actual != expected) {
    core::fail(function_name, "%s has %zu elements, expected %zu", array_name, actual, expected);
  }
}

inline void validate_tolerance(const char* function_name, const Tolerance& tolerance) {
  const auto is_valid = [](double bound) { return is_finite(bound) && bound >= 0; };
  if (!is_valid(tolerance.ulp) || !is_valid(tolerance.absolute) || !is_valid(tolerance.relative)) {
    core::fail(function_name,
               "a tolerance must be finite and not negative, got ulp = %g, absolute = %g and "
               "relative = %g",
               tolerance.ulp, tolerance.absolute, tolerance.relative);
  }
  // Correct rounding is 0.5 ULP, so a smaller bound is an absolute one in the wrong position.
  if (tolerance.ulp > 0 && tolerance.ulp < 0.5) {
    core::fail(function_name,
               "a tolerance's ulp must be 0 or at least 0.5, got %g. The members are {ulp, "
               "absolute, relative}, in that order",
               tolerance.ulp);
  }
}

}  // namespace detail
}  // namespace actfn::verify
