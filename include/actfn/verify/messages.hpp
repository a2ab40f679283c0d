// The reason that a verdict gives when results are compared with a tolerance.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "actfn/verify/error_statistics.hpp"
#include "actfn/verify/sample.hpp"
#include "actfn/verify/text.hpp"
#include "actfn/verify/verdict.hpp"

namespace actfn::verify::detail {

template <class T>
using DescribeSample = std::function<std::string(const Sample<T>&)>;

/// The number of failing cases and their largest errors, or "" if none fails. `case_name` is a
/// singular noun, such as "finite input".
template <class T>
std::string describe_failures(const ErrorStatistics<T>& statistics, const Tolerance& tolerance,
                              const std::string& case_name, const DescribeSample<T>& describe) {
  const std::size_t failure_count = statistics.count_failures(tolerance);
  if (failure_count == 0) return "";
  std::string message = format_rounded(failure_count, " of ", statistics.get_case_count(), " ",
                                       case_name, failure_count == 1 ? "s exceeds " : "s exceed ",
                                       describe_tolerance(tolerance));

  const std::vector<Sample<T>> samples = statistics.get_samples();
  const auto is_finite_failure = [&](const Errors& errors) {
    return is_finite(errors.absolute) && !errors.within(tolerance);
  };
  if (const Sample<T>* absolute = find_largest(samples, &Errors::absolute, is_finite_failure)) {
    message +=
        format_rounded("\nlargest absolute error: ", absolute->absolute, " ", describe(*absolute));
    const Sample<T>* ulp = find_largest(samples, &Errors::ulp, is_finite_failure);
    if (ulp != absolute)
      message += format_rounded("\nlargest ULP error: ", ulp->ulp, " ", describe(*ulp));
  }
  const auto is_infinite = [](const Errors& errors) { return !is_finite(errors.absolute); };
  if (const Sample<T>* infinite = find_largest(samples, &Errors::absolute, is_infinite)) {
    message += "\nNaN or infinity mismatch " + describe(*infinite);
  }
  return message;
}

/// Names the bounds that a pass depends on, each with the largest error in its own metric.
/// `samples` is not empty, and is within `tolerance`.
template <class T>
std::string describe_pass(const std::vector<Sample<T>>& samples, const Tolerance& tolerance,
                          const std::string& case_name, const DescribeSample<T>& describe) {
  struct Bound {
    const char* name;
    Metric metric;
    double limit;
  };
  const std::array<Bound, 3> bounds{{{"ULP", &Errors::ulp, tolerance.ulp},
                                     {"absolute", &Errors::absolute, tolerance.absolute},
                                     {"relative", &Errors::relative, tolerance.relative}}};
  const auto describe_largest = [&](const Sample<T>& sample, const Bound& bound) {
    return format_rounded("the largest error is ", sample.*bound.metric, " ", bound.name, " ",
                          describe(sample));
  };
  const std::string prefix = "every " + case_name + " is within ";
  for (const Bound& bound : bounds) {
    const Sample<T>& largest = *find_largest(samples, bound.metric);
    if (!is_within(largest.*bound.metric, bound.limit)) continue;
    return format_text(
        6, {prefix, bound.limit, " ", bound.name, "; ", describe_largest(largest, bound)});
  }

  std::string message = prefix + describe_tolerance(tolerance);
  for (const Bound& bound : bounds) {
    const auto needs_this_bound = [&](const Errors& errors) {
      for (const Bound& other : bounds) {
        if (&other != &bound && is_within(errors.*other.metric, other.limit)) return false;
      }
      return true;
    };
    if (const Sample<T>* largest = find_largest(samples, bound.metric, needs_this_bound)) {
      message += format_rounded("\nwhere only the ", bound.name, " bound holds, ",
                                describe_largest(*largest, bound));
    }
  }
  return message;
}

}  // namespace actfn::verify::detail
