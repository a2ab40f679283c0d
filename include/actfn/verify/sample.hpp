// One result, its expected value and its errors.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <memory>
#include <string>

#include "actfn/verify/format.hpp"
#include "actfn/verify/rows.hpp"
#include "actfn/verify/text.hpp"
#include "actfn/verify/ulp_error.hpp"
#include "actfn/verify/verdict.hpp"

namespace actfn::verify {
namespace detail {

/// The error of one result in each metric. All are infinite for an unexpected NaN or infinity.
struct Errors {
  double ulp = 0;
  double absolute = 0;
  double relative = 0;

  bool within(const Tolerance& tolerance) const {
    return is_within(ulp, tolerance.ulp) || is_within(absolute, tolerance.absolute) ||
           is_within(relative, tolerance.relative);
  }
};

}  // namespace detail

/// One result, with the call that produced it.
template <class T>
struct Sample : detail::Errors {
  T input = 0;
  T actual = 0;
  long double expected = 0;
  /// The arguments of a slice function, or null.
  std::shared_ptr<const Row<T>> row = nullptr;
  /// The index of the result in the output, or -1 if there is none or it does not matter.
  std::ptrdiff_t index = -1;
  /// The length of the long call of an elementwise function that gave the result, or 0.
  std::size_t call_length = 0;

  std::string describe_location() const {
    if (row && index < 0) return "for " + row->describe();
    if (row) return detail::format_exact<T>("at x[", index, "] = ", input, " of ", row->describe());
    if (call_length == 0) return detail::format_exact<T>("at x = ", input);
    return detail::format_exact<T>("at x = ", input, " (index ", index,
                                   " of a call with n = ", call_length, ")");
  }
  std::string describe_result() const {
    return detail::format_exact<T>("actual ", actual, ", expected ", expected) +
           detail::format_rounded(" (error ", ulp, " ULP, ", absolute, " absolute, ", relative,
                                  " relative)");
  }
  std::string describe() const { return describe_location() + ": " + describe_result(); }
};

namespace detail {

/// The errors of `actual`, which is the value of a result in `format`. Zero is accepted for an
/// expected value that is subnormal in T, since kernels may flush it.
template <class T, class Real>
Errors measure_errors(const Format& format, const Real& actual, const Real& expected) {
  using std::abs;
  const double ulp = compute_ulp_error(format, actual, expected);
  if (!is_finite(actual) || !is_finite(expected)) return {ulp, ulp, ulp};
  const bool is_flushed = actual == 0 && abs(expected) < Real((std::numeric_limits<T>::min)());
  if (actual == expected || is_flushed) return {};

  // An error that underflows a double must not become 0, which every tolerance accepts.
  const auto to_nonzero = [](const Real& error) {
    return (std::max)(static_cast<double>(error), (std::numeric_limits<double>::min)());
  };
  const Real difference = abs(actual - expected);
  return {to_nonzero(ulp), to_nonzero(difference),
          expected == 0 ? infinity<double>() : to_nonzero(difference / abs(expected))};
}

/// The sample of an audit, in which NaN is always accepted for the input NaN.
template <class T, class Real>
Sample<T> make_sample(T input, T actual, const Real& expected, const Format& format) {
  static_assert(std::numeric_limits<Real>::digits10 > std::numeric_limits<T>::digits10,
                "actfn::verify: long double is no wider than the type under test here, so the "
                "reference must compute in and return a wider type, such as "
                "boost::multiprecision::cpp_bin_float_quad");
  const bool propagates_nan = is_nan(actual) && is_nan(input);
  return {propagates_nan ? Errors() : measure_errors<T>(format, Real(actual), expected), input,
          actual, static_cast<long double>(expected)};
}

/// Like !=, but two NaNs are equal.
template <class T>
bool are_different(T a, T b) {
  return is_nan(a) || is_nan(b) ? is_nan(a) != is_nan(b) : a != b;
}

}  // namespace detail
}  // namespace actfn::verify
