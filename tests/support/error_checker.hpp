// Checks one slice of a result of the softmax family against the documented error bounds.
#pragma once

#include "support/error_statistics.hpp"
#include "support/slices.hpp"

namespace test {

using Slice = std::vector<Wide>;

template <class S>
struct ErrorChecker {
  actfn::Extents shape;
  std::size_t slice_index;
  Wide temperature;

  Slice get_slice(const std::vector<S>& tensor) const {
    return extract_slice<Wide>(tensor, shape, slice_index);
  }

  /// The relative bound B(d) of docs/accuracy.md, for the shifted logit d.
  Wide get_bound(Wide d = 0) const {
    const Wide terms = 8 + 2 * std::abs(d) +
                       2 * std::log2(static_cast<Wide>(std::max<std::size_t>(shape.length, 1)));
    return terms * epsilon<actfn::RealOf<S>>() * (fast_math ? 2 : 1);
  }

  /// Allows an absolute error of `tolerance`, plus the final rounding of a 16-bit result.
  void check_close(const char* label, std::size_t index, Wide actual, Wide expected,
                   Wide tolerance) const {
    if (sizeof(S) == 2) tolerance += ErrorStatistics<S, Wide>::get_ulp(std::abs(expected)) / 2;
    const bool is_flushed = std::abs(expected) < std::numeric_limits<actfn::RealOf<S>>::min() &&
                            std::abs(actual) <= std::numeric_limits<actfn::RealOf<S>>::min();
    if (actual == expected || is_flushed || std::abs(actual - expected) <= tolerance) return;
    FAIL(label << " of " << shape.outer << " x " << shape.length << " x " << shape.inner
               << ", slice " << slice_index << ", element " << index << ": actual " << actual
               << ", expected " << expected << ", error " << actual - expected << ", tolerance "
               << tolerance);
  }
};

/// Whether x is -infinity, by a comparison that -ffast-math does not fold.
inline bool is_masked(Wide x) { return x < -std::numeric_limits<double>::max() / 2 * 1.99L; }

/// (x - max(x)) / temperature, and 0 for a masked element.
inline Slice shift_logits(const Slice& x, Wide temperature) {
  Slice d = x;
  if (x.empty()) return d;
  const Wide maximum = *std::max_element(x.begin(), x.end());
  for (Wide& element : d) element = is_masked(element) ? 0 : (element - maximum) / temperature;
  return d;
}

/// For each i, the sum over j != i of |a_i| w_j + w_i |a_j|: the magnitude of a gradient's terms.
inline Slice compute_term_magnitudes(const Slice& w, Slice a) {
  for (Wide& element : a) element = std::abs(element);
  const Slice other_w = actfn::reference::detail::sums_of_others(w);
  const Slice other_a = actfn::reference::detail::sums_of_others(a);
  for (std::size_t i = 0; i < a.size(); ++i) a[i] = a[i] * other_w[i] + w[i] * other_a[i];
  return a;
}

inline Slice multiply_elements(Slice a, const Slice& b) {
  std::transform(a.begin(), a.end(), b.begin(), a.begin(), std::multiplies<>());
  return a;
}

/// A gradient computed from x inherits the error of the weights, which is largest at the lowest of
/// the shifted logits d.
template <class S>
void check_gradient(const ErrorChecker<S>& checker, const char* label, const Slice& actual,
                    const Slice& expected, const Slice& magnitudes, const Slice& d) {
  const Wide bound = checker.get_bound(d.empty() ? 0 : *std::min_element(d.begin(), d.end()));
  const Wide underflow_error =
      40 * static_cast<Wide>(d.size()) * std::numeric_limits<actfn::RealOf<S>>::min();
  for (std::size_t i = 0; i < actual.size(); ++i) {
    checker.check_close(label, i, actual[i], expected[i],
                        (bound * magnitudes[i] + underflow_error) / checker.temperature);
  }
}

}  // namespace test
