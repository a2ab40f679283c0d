// Measuring an elementwise function against a reference.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "actfn/verify/elementwise.hpp"
#include "actfn/verify/error_statistics.hpp"
#include "actfn/verify/format.hpp"
#include "actfn/verify/inputs.hpp"
#include "actfn/verify/report.hpp"
#include "actfn/verify/sample.hpp"
#include "actfn/verify/ulp_error.hpp"
#include "actfn/verify/verdict.hpp"

namespace actfn::verify {

inline constexpr std::size_t default_samples = 100000;
inline constexpr std::size_t max_samples = std::size_t{1} << 26U;

namespace detail {

/// The reference in the type in which results are compared with it.
template <class Reference>
auto widen_reference(Reference& reference) {
  using Real = Wide<std::decay_t<std::invoke_result_t<Reference&, long double>>>;
  return std::function<Real(long double)>(
      [&reference](long double x) { return static_cast<Real>(std::invoke(reference, x)); });
}

/// A result that differs from the first result for the same input.
template <class V>
struct DifferingResult {
  V actual;
  /// Both are as in `Sample`.
  std::ptrdiff_t index;
  std::size_t call_length;
};

/// Calls a buffer function again: in short chunks, which run its remainder code, and in long calls.
/// Returns the results that differ from `y`, by the index of their input.
template <class T>
std::multimap<std::size_t, DifferingResult<Value<T>>> find_differing_results(
    const Elementwise<T>& f, const std::vector<T>& x, const std::vector<T>& y,
    std::size_t max_call_length) {
  std::multimap<std::size_t, DifferingResult<Value<T>>> differing;
  if (!f.takes_buffers() || x.empty()) return differing;
  const auto record = [&](std::size_t input_index, const DifferingResult<Value<T>>& result) {
    if (are_different(result.actual, to_value(y[input_index])))
      differing.emplace(input_index, result);
  };

  std::vector<T> short_y = y;
  f(x.data(), short_y.data(), x.size(), 7);
  for (std::size_t i = 0; i < x.size(); ++i) record(i, {to_value(short_y[i]), -1, 0});
  for (const std::size_t length : long_call_lengths) {
    if (length > max_call_length) break;
    const std::vector<T> long_y = f.call_long(x, length);
    for (std::size_t i = 0; i < length; ++i) {
      record(get_long_call_input(i, x.size()),
             {to_value(long_y[i]), static_cast<std::ptrdiff_t>(i), length});
    }
  }
  return differing;
}

/// Measures an elementwise function on sets of inputs, and collects the errors.
template <class T, class Real>
struct ElementwiseAuditor {
  using V = Value<T>;

  const Elementwise<T>& f;
  const std::function<Real(long double)>& reference;
  std::string position_dependence = {};

  /// Adds one case for each input, and returns the sample with the largest ULP error.
  Sample<V> measure(const std::vector<T>& x, std::size_t max_call_length,
                    ErrorStatistics<V>& statistics) {
    const Format format = get_format<T>();
    const std::vector<T> y = f(x);
    const auto differing = find_differing_results(f, x, y, max_call_length);
    auto next = differing.begin();
    Sample<V> largest;
    std::vector<Sample<V>> results;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const V input = to_value(x[i]);
      const Real expected = reference(input);
      results.assign(1, make_sample(input, to_value(y[i]), expected, format));
      for (; next != differing.end() && next->first == i; ++next) {
        Sample<V> sample = make_sample(input, next->second.actual, expected, format);
        sample.index = next->second.index;
        sample.call_length = next->second.call_length;
        add_to_front(results, sample);
        if (!position_dependence.empty()) continue;
        position_dependence =
            format_exact<V>(sample.describe_location(), " the result is ", sample.actual, ", but ",
                            to_value(y[i]), " in another call");
      }
      statistics.add_case(results);
      for (const Sample<V>& sample : results) {
        if (sample.ulp >= largest.ulp) largest = sample;
      }
    }
    return largest;
  }
};

template <class T, class Real>
Audit<Value<T>> audit_range(const Elementwise<T>& f,
                            const std::function<Real(long double)>& reference, double low,
                            double high, std::size_t samples) {
  using V = Value<T>;
  const Range<V> range = validate_range<V>("verify::audit", low, high);
  if (samples < 2 || samples > max_samples) {
    core::fail("verify::audit", "samples must lie in [2, %zu], got %zu", max_samples, samples);
  }

  ElementwiseAuditor<T, Real> auditor{f, reference};
  ErrorStatistics<V> finite_errors;
  auditor.measure(generate_finite_inputs<T>(range, samples), long_call_lengths.back(),
                  finite_errors);

  std::vector<std::vector<T>> non_finite_inputs{generate_nan_inputs<T>()};
  for (const double bound : {low, high}) {
    if (!is_finite(bound) && !is_nan(reference(bound)))
      non_finite_inputs.push_back({round_to<T>(bound)});
  }
  ErrorStatistics<V> non_finite_errors;
  std::vector<Sample<V>> non_finite;
  non_finite.reserve(non_finite_inputs.size());
  for (const std::vector<T>& x : non_finite_inputs) {
    // One long call suffices to put a single input into the function's vector loop.
    non_finite.push_back(auditor.measure(x, long_call_lengths.front(), non_finite_errors));
  }

  Audit<V> report(std::move(finite_errors), std::move(non_finite_errors), "input");
  report.non_finite = std::move(non_finite);
  report.position_dependence = std::move(auditor.position_dependence);
  return report;
}

}  // namespace detail

/// Measures `f`, which takes (T) or (const T*, T*, n), against `reference`, which takes a long
/// double and returns a type wider than T. It tests NaN and about `samples` values of T in
/// [low, high], or all of them if there are no more. An infinite bound is tested too. For a 16-bit
/// T it tests every value in the range and every NaN, whatever `samples` is. A buffer function is
/// called with lengths from 1 to 100,000.
///
/// Zero is accepted for a result below the smallest normal float (double, if T is), and NaN for
/// the input NaN. An infinity at which the reference gives NaN has no known limit, and is skipped.
template <class T, class Function, class Reference>
Audit<detail::Value<T>> audit(Function&& f, Reference&& reference, double low, double high,
                              std::size_t samples = default_samples) {
  detail::Guard guard;
  auto result = detail::audit_range<T>({"the kernel", f, guard}, detail::widen_reference(reference),
                                       low, high, samples);
  result.fault = guard.get_fault();
  return result;
}

/// The audit over all of T, both infinities included.
template <class T, class Function, class Reference>
Audit<detail::Value<T>> audit(Function&& f, Reference&& reference) {
  return audit<T>(f, reference, -detail::infinity<double>(), detail::infinity<double>());
}

}  // namespace actfn::verify
