// Measuring a function of a whole row, such as a softmax or a loss, against a reference.
#pragma once

#include <cstddef>
#include <memory>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "actfn/verify/error_statistics.hpp"
#include "actfn/verify/guard.hpp"
#include "actfn/verify/report.hpp"
#include "actfn/verify/rows.hpp"
#include "actfn/verify/sample.hpp"
#include "actfn/verify/slice_pair.hpp"
#include "actfn/verify/verdict.hpp"

namespace actfn::verify {

struct SliceOptions {
  std::size_t max_length = 1025;
  /// Whether to test rows that are all -inf, on which libraries disagree.
  bool fully_masked = false;
};

/// What `audit_slices` measured. Its `count` is of rows.
template <class T>
struct SliceAudit : Audit<T> {
  SliceAudit() = default;
  explicit SliceAudit(Audit<T> audit) : Audit<T>(std::move(audit)) {
    if (this->largest_ulp_.row) worst_row = *this->largest_ulp_.row;
  }

  /// The finite row that holds `max_ulp`.
  Row<T> worst_row;
};

namespace detail {

inline constexpr const char* audit_slices_name = "verify::audit_slices";
inline constexpr std::size_t max_row_length = std::size_t{1} << 24U;

/// Runs one row twice, aligned and at `offset`, and returns the Pareto front of its results.
template <class T, class Real>
std::vector<Sample<Value<T>>> measure_row(const SlicePair<T, Real>& pair, Row<Value<T>> row,
                                          std::size_t offset, Guard& guard,
                                          std::string& position_dependence) {
  using V = Value<T>;
  const std::vector<Real> expected = pair.reference(row);
  require_length(audit_slices_name, "the reference's output", expected.size(),
                 pair.reduces ? 1 : row.x.size());

  std::vector<Sample<V>> front;
  std::vector<V> aligned;
  for (const std::size_t start : {std::size_t{0}, offset}) {
    row.offset = start;
    const auto shared_row = std::make_shared<const Row<V>>(row);
    const std::vector<V> y = pair.kernel(row, guard);
    if (start == 0) aligned = y;
    for (std::size_t i = 0; i < y.size(); ++i) {
      if (start != 0 && !are_different(y[i], aligned[i])) continue;
      Sample<V> sample = make_sample(row.x[i], y[i], expected[i], pair.result_format);
      sample.row = shared_row;
      if (!pair.reduces) sample.index = static_cast<std::ptrdiff_t>(i);
      add_to_front(front, sample);

      const bool equals_first = row.x[i] == row.x[0] && expected[i] == expected[0];
      const V other = start != 0 ? aligned[i] : y[equals_first ? 0 : i];
      if (!position_dependence.empty() || !are_different(y[i], other)) continue;
      position_dependence =
          format_exact<V>(sample.describe_location(), " the result is ", y[i], ", but ", other,
                          start != 0 ? " at offset 0" : " at the equal x[0]");
    }
  }
  return front;
}

/// Keeps in `largest` the sample with the largest ULP error of each kind of row.
template <class T>
void keep_largest_of_kind(std::vector<Sample<T>>& largest, const Sample<T>& sample) {
  for (Sample<T>& other : largest) {
    if (other.row->kind != sample.row->kind) continue;
    if (sample.ulp > other.ulp) other = sample;
    return;
  }
  largest.push_back(sample);
}

template <class T, class Real>
SliceAudit<Value<T>> audit_rows(const SlicePair<T, Real>& pair, const SliceOptions& options) {
  using V = Value<T>;
  if (options.max_length < 1 || options.max_length > max_row_length) {
    core::fail(audit_slices_name, "max_length must lie in [1, %zu], got %zu", max_row_length,
               options.max_length);
  }

  ErrorStatistics<V> finite_errors;
  ErrorStatistics<V> non_finite_errors;
  std::vector<Sample<V>> non_finite;
  std::string position_dependence;
  Guard guard;
  std::mt19937_64 engine;
  const auto add_row = [&](const RowKind& kind, std::size_t n, std::size_t peak_index) {
    const auto offset = static_cast<std::size_t>(1 + engine() % (64 / sizeof(T) - 1));
    const Row<V> row = make_row<T>(kind, n, peak_index, pair.target_kind, engine);
    const std::vector<Sample<V>> front = measure_row(pair, row, offset, guard, position_dependence);
    if (all_finite(row.x)) return finite_errors.add_case(front);
    non_finite_errors.add_case(front);
    keep_largest_of_kind(non_finite, *find_largest(front, &Errors::ulp));
  };
  for (const std::size_t n : get_row_lengths(options.max_length)) {
    for (const RowKind& kind : row_kinds) add_row(kind, n, 0);
    if (options.fully_masked) add_row(fully_masked_row, n, 0);
    for (const std::size_t i : get_peak_indices(n, options.max_length)) add_row(peak_row, n, i);
  }

  SliceAudit<V> report(Audit<V>{std::move(finite_errors), std::move(non_finite_errors), "row"});
  report.non_finite = std::move(non_finite);
  report.position_dependence = std::move(position_dependence);
  report.fault = guard.get_fault();
  return report;
}

}  // namespace detail

/// Measures `f` against `reference` on rows of many lengths, alignments and kinds of logits.
///
/// `reference` takes a `std::vector<long double>`, and for a loss also a class or a vector of
/// targets. If it returns a vector, `f` takes (x, y, n), (x, y, n, class) or (x, targets, y, n). If
/// it returns a number, so does `f`, which then has no `y`.
template <class T, class Function, class Reference>
SliceAudit<detail::Value<T>> audit_slices(Function&& f, Reference&& reference,
                                          const SliceOptions& options = {}) {
  detail::require_float_or_double<detail::Value<T>>();
  return detail::audit_rows(detail::make_slice_pair<T>(f, reference), options);
}

}  // namespace actfn::verify
