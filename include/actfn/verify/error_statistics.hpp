// The errors of many results, kept so that any tolerance can be applied afterwards.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <deque>
#include <vector>

#include "actfn/verify/sample.hpp"
#include "actfn/verify/verdict.hpp"

namespace actfn::verify::detail {

using Metric = double Errors::*;

/// Breaks a tie between equal errors in favour of the input nearest zero, or of the earlier row.
template <class T>
bool has_simpler_input(const Sample<T>& a, const Sample<T>& b) {
  return !a.row && std::abs(a.input) < std::abs(b.input);
}

/// Whether `a` fails every tolerance that `b` fails. An infinite error does not dominate a finite
/// one, so that one NaN does not hide the size of the other errors.
inline bool dominates(const Errors& a, const Errors& b) {
  return a.ulp >= b.ulp && a.absolute >= b.absolute && a.relative >= b.relative &&
         is_finite(a.absolute) == is_finite(b.absolute);
}

/// Adds `sample` to a Pareto front: a set of samples of which none dominates another.
template <class T>
void add_to_front(std::vector<Sample<T>>& front, const Sample<T>& sample) {
  for (const Sample<T>& other : front) {
    if (!dominates(other, sample)) continue;
    if (!dominates(sample, other) || !has_simpler_input(sample, other)) return;
  }
  const auto is_dominated = [&](const Sample<T>& other) { return dominates(sample, other); };
  front.erase(std::remove_if(front.begin(), front.end(), is_dominated), front.end());
  front.push_back(sample);
}

/// The accepted sample with the largest error in `metric`, or null if there is none.
template <class T, class Predicate>
const Sample<T>* find_largest(const std::vector<Sample<T>>& samples, Metric metric,
                              Predicate accepts) {
  const Sample<T>* largest = nullptr;
  for (const Sample<T>& sample : samples) {
    if (!accepts(sample) || (largest && sample.*metric < largest->*metric)) continue;
    const bool is_tie = largest && sample.*metric == largest->*metric;
    if (is_tie && sample.absolute < largest->absolute) continue;
    if (is_tie && sample.absolute == largest->absolute && !has_simpler_input(sample, *largest))
      continue;
    largest = &sample;
  }
  return largest;
}

template <class T>
const Sample<T>* find_largest(const std::vector<Sample<T>>& samples, Metric metric) {
  return find_largest(samples, metric, [](const Errors&) { return true; });
}

/// A case is one input or one row, and fails if any of its results does. The errors of every case
/// are kept, to count failures. Whole samples are kept only for the Pareto front of each block of
/// cases, which contains the block's largest failure under any tolerance.
template <class T>
class ErrorStatistics {
 public:
  /// `results` is the Pareto front of the results of one case.
  void add_case(const std::vector<Sample<T>>& results) {
    for (const Sample<T>& sample : results) {
      if (sample.absolute != 0) records_.push_back({sample, case_count_});
      add_to_front(block_front_, sample);
    }
    if (++case_count_ % block_size != 0) return;
    completed_fronts_.insert(completed_fronts_.end(), block_front_.begin(), block_front_.end());
    block_front_.clear();
  }

  std::size_t get_case_count() const { return case_count_; }

  std::size_t count_failures(const Tolerance& tolerance) const {
    std::size_t failure_count = 0;
    std::size_t last_failure = case_count_;
    for (const Record& record : records_) {
      if (record.case_index == last_failure || record.errors.within(tolerance)) continue;
      last_failure = record.case_index;
      ++failure_count;
    }
    return failure_count;
  }

  std::vector<Sample<T>> get_samples() const {
    std::vector<Sample<T>> samples = completed_fronts_;
    samples.insert(samples.end(), block_front_.begin(), block_front_.end());
    return samples;
  }

 private:
  /// Bounds the length of a front, which each insertion searches.
  static constexpr std::size_t block_size = 64;

  struct Record {
    Errors errors;
    std::size_t case_index;
  };

  std::size_t case_count_ = 0;
  std::deque<Record> records_;
  std::vector<Sample<T>> completed_fronts_;
  std::vector<Sample<T>> block_front_;
};

}  // namespace actfn::verify::detail
