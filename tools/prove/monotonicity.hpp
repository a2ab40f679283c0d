// Measures monotonicity violations: decreases of a non-decreasing function between adjacent inputs.
#pragma once

#include <actfn/verify/inputs.hpp>

#include "support/error_statistics.hpp"

namespace prove {

/// Whether `function` has order 0 and its reference is non-decreasing on a grid over [-10, 10].
template <class S, class Wide>
bool is_monotonic(const test::TestedFunction<S, Wide>& function) {
  if (function.order != 0) return false;
  std::vector<S> x;
  for (int i = -160; i <= 160; ++i) x.push_back(static_cast<S>(i) / 16);
  std::vector<Wide> y(x.size());
  function.compute_reference(x.data(), y.data(), x.size());
  return std::is_sorted(y.begin(), y.end());
}

/// A decrease from `input` to the next larger number: in ULP or, for the fast tier, relative to
/// max(1, |result|).
template <class S>
struct Violation {
  double size = 0;
  S input = 0;
};

/// The next number away from zero, for each input of a block.
template <class S, class Wide>
class Neighbours {
 public:
  void compute_inputs(const S* x, std::size_t n) {
    inputs_.resize(n);
    results_.resize(n);
    S* const next = inputs_.data();
    for (std::size_t i = 0; i < n; ++i) {
      actfn::verify::detail::Bits<S> bits = 0;
      std::memcpy(&bits, x + i, sizeof bits);
      ++bits;
      std::memcpy(next + i, &bits, sizeof bits);
    }
    // With a stride of 1, every neighbour except the last is already in the block.
    known_count_ = std::memcmp(next, x + 1, (n - 1) * sizeof(S)) == 0 ? n - 1 : 0;
  }

  /// Updates `largest` with the violations in the block, whose results are `actual`.
  void record_violations(const test::TestedFunction<S, Wide>& function, const S* x, const S* actual,
                         const Wide* expected, Violation<S>& largest) {
    const std::size_t n = inputs_.size();
    const S* const next = inputs_.data();
    S* const at_next = results_.data();
    std::copy_n(actual + 1, known_count_, at_next);
    function.compute(next + known_count_, at_next + known_count_, n - known_count_);

    // A NaN fails every comparison. The first loop has no branch, and most blocks end with it.
    const auto decreases = [&](std::size_t i) {
      return (int{x[i] < next[i]} & int{actual[i] > at_next[i]}) |
             (int{x[i] > next[i]} & int{actual[i] < at_next[i]});
    };
    int any = 0;
    for (std::size_t i = 0; i < n; ++i) any |= decreases(i);
    if (any == 0) return;
    for (std::size_t i = 0; i < n; ++i) {
      if (decreases(i) == 0) continue;
      const Wide size = std::abs(expected[i]);
      const Wide unit = function.is_fast ? std::max(Wide{1}, size)
                                         : test::ErrorStatistics<S, Wide>::get_ulp(size);
      const auto violation =
          static_cast<double>(std::abs(Wide{actual[i]} - Wide{at_next[i]}) / unit);
      if (violation > largest.size) largest = {violation, std::min(x[i], next[i])};
    }
  }

 private:
  std::vector<S> inputs_;
  std::vector<S> results_;
  std::size_t known_count_ = 0;
};

}  // namespace prove
