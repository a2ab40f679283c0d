// The result of an audit, and its comparison with a tolerance.
#pragma once

#include <cstddef>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "actfn/verify/error_statistics.hpp"
#include "actfn/verify/messages.hpp"
#include "actfn/verify/sample.hpp"
#include "actfn/verify/text.hpp"
#include "actfn/verify/verdict.hpp"

namespace actfn::verify {

/// What an audit measured. The audit of a 16-bit type gives an `Audit<float>`.
template <class T>
class Audit {
 public:
  /// The number of finite inputs, and their largest error in each metric.
  std::size_t count = 0;
  double max_ulp = 0;
  T worst_input = 0;
  double max_absolute = 0;
  T worst_absolute_input = 0;
  /// The sample with the largest ULP error for NaN and for each infinity in the range. For slices,
  /// that of each kind of row that contains -inf or NaN.
  std::vector<Sample<T>> non_finite;
  /// The first misuse of a buffer, or empty. It fails every tolerance.
  std::string fault;
  /// The first input that gave different results at two positions, or empty. Both are checked.
  std::string position_dependence;

  Audit() = default;
  Audit(detail::ErrorStatistics<T> finite_errors, detail::ErrorStatistics<T> non_finite_errors,
        const char* case_name)
      : count(finite_errors.get_case_count()),
        finite_errors_(std::move(finite_errors)),
        non_finite_errors_(std::move(non_finite_errors)),
        case_name_(case_name) {
    if (count == 0) return;
    const std::vector<Sample<T>> samples = finite_errors_.get_samples();
    largest_ulp_ = *detail::find_largest(samples, &detail::Errors::ulp);
    largest_absolute_ = *detail::find_largest(samples, &detail::Errors::absolute);
    max_ulp = largest_ulp_.ulp;
    worst_input = largest_ulp_.input;
    max_absolute = largest_absolute_.absolute;
    worst_absolute_input = largest_absolute_.input;
  }

  /// Passes if every result, for finite and non-finite inputs, satisfies at least one bound.
  Verdict within(const Tolerance& tolerance) const { return check(tolerance, non_finite_errors_); }
  /// Like `within`, for the finite inputs alone, which suits -ffast-math code.
  Verdict finite_within(const Tolerance& tolerance) const { return check(tolerance, {}); }

  friend std::ostream& operator<<(std::ostream& out, const Audit& audit) {
    if (!audit.fault.empty()) out << audit.fault << '\n';
    if (audit.count == 0) return out << "no input was tested";
    out << detail::format_rounded("largest ULP error of ", audit.count, " finite ",
                                  audit.case_name_, "s: ", audit.largest_ulp_.describe(),
                                  "\nlargest absolute error: ", audit.largest_absolute_.describe());
    for (const Sample<T>& sample : audit.non_finite) out << '\n' << sample.describe();
    return out << audit.describe_position_dependence();
  }

 protected:
  Sample<T> largest_ulp_;

 private:
  std::string describe_position_dependence() const {
    if (position_dependence.empty()) return "";
    return "\nnote: a result depends on its position: " + position_dependence;
  }

  Verdict check(const Tolerance& tolerance,
                const detail::ErrorStatistics<T>& non_finite_errors) const {
    detail::validate_tolerance("verify::audit", tolerance);
    if (!fault.empty()) return detail::make_failure(fault);
    if (count == 0) return detail::make_failure("no input was tested");

    const detail::DescribeSample<T> describe = &Sample<T>::describe;
    const std::string note = describe_position_dependence();
    const std::string finite_failures =
        detail::describe_failures(finite_errors_, tolerance, "finite " + case_name_, describe);
    const std::string non_finite_failures = detail::describe_failures(
        non_finite_errors, tolerance, "non-finite " + case_name_, describe);
    if (!finite_failures.empty()) {
      return detail::make_failure(finite_failures, non_finite_failures.empty() ? "" : "\n",
                                  non_finite_failures, note);
    }
    if (!non_finite_failures.empty()) {
      return detail::make_failure(
          non_finite_failures, "\nEvery finite ", case_name_,
          " passes. To check only those, call finite_within instead of within.", note);
    }
    std::vector<Sample<T>> samples = finite_errors_.get_samples();
    for (const Sample<T>& sample : non_finite_errors.get_samples()) samples.push_back(sample);
    return detail::make_pass(detail::describe_pass(samples, tolerance, case_name_, describe), note);
  }

  Sample<T> largest_absolute_;
  detail::ErrorStatistics<T> finite_errors_;
  detail::ErrorStatistics<T> non_finite_errors_;
  std::string case_name_;
};

}  // namespace actfn::verify
