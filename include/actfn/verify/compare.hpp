// Comparing two arrays element by element.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <vector>

#include "actfn/verify/error_statistics.hpp"
#include "actfn/verify/flat_array.hpp"
#include "actfn/verify/format.hpp"
#include "actfn/verify/messages.hpp"
#include "actfn/verify/sample.hpp"
#include "actfn/verify/verdict.hpp"

namespace actfn::verify {
namespace detail {

template <class Actual, class Expected>
Verdict compare_arrays(const FlatArray<Actual>& actual, const FlatArray<Expected>& expected,
                       const Tolerance& tolerance) {
  using Real =
      std::conditional_t<std::is_arithmetic_v<Value<Expected>>, Wide<Value<Actual>>, Expected>;
  using Reported =
      std::conditional_t<std::is_arithmetic_v<Value<Actual>>, Value<Actual>, long double>;
  validate_tolerance("verify::compare", tolerance);
  const Format format = get_format<Actual>();

  const bool both_have_shapes =
      actual.shape.is_multidimensional() && expected.shape.is_multidimensional();
  if (actual.elements.size() != expected.elements.size() ||
      (both_have_shapes && actual.shape.sizes != expected.shape.sizes)) {
    return make_failure("the sizes differ: actual has ", actual.shape.describe(),
                        " elements, expected has ", expected.shape.describe());
  }
  if (actual.elements.empty()) return make_pass("actual and expected are both empty");

  ErrorStatistics<Reported> statistics;
  std::vector<Sample<Reported>> results(1);
  for (std::size_t i = 0; i < actual.elements.size(); ++i) {
    const std::size_t j =
        both_have_shapes ? expected.shape.to_offset(actual.shape.to_indices(i)) : i;
    const auto actual_value = static_cast<Real>(to_value(actual.elements[i]));
    const auto expected_value = static_cast<Real>(to_value(expected.elements[j]));
    results[0] = {measure_errors<Value<Actual>>(format, actual_value, expected_value),
                  0,
                  static_cast<Reported>(actual_value),
                  static_cast<long double>(expected_value),
                  nullptr,
                  static_cast<std::ptrdiff_t>(i)};
    statistics.add_case(results);
  }

  const ArrayShape& shape = actual.shape.is_multidimensional() ? actual.shape : expected.shape;
  const DescribeSample<Reported> describe = [&shape](const Sample<Reported>& sample) {
    return "at index " + shape.describe_offset(static_cast<std::size_t>(sample.index)) + ": " +
           sample.describe_result();
  };
  const std::string failures = describe_failures(statistics, tolerance, "element", describe);
  if (!failures.empty()) return make_failure(failures);
  return make_pass(describe_pass(statistics.get_samples(), tolerance, "element", describe));
}

}  // namespace detail

/// Whether each element of `actual` is within `tolerance` of the same element of `expected`. Each
/// is a range, an Eigen object or an Eigen tensor of any floating-point type. ULP are those of
/// `actual`'s type. Two matrices or tensors are compared by index, whatever their storage orders,
/// and one that is compared with a flat range is read in its storage order.
template <class Actual, class Expected = std::initializer_list<long double>>
Verdict compare(const Actual& actual, const Expected& expected, const Tolerance& tolerance) {
  return detail::compare_arrays(detail::flatten(actual), detail::flatten(expected), tolerance);
}

}  // namespace actfn::verify
