// Quantiles of the positive elements of an array.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "actfn/core/error.hpp"
#include "actfn/simd/types.hpp"

ACTFN_BEGIN
namespace math {

/// Returns the quantiles q of the m positive elements of x, each interpolated between the order
/// statistics around q (m - 1). It is an error if they are not distinct.
template <class S, class T = RealOf<S>>
std::array<T, 3> positive_quantiles(const char* function_name, const S* x, std::size_t n,
                                    const std::array<double, 3>& q) {
  const bool are_finite = simd::is_finite(q[0]) && simd::is_finite(q[1]) && simd::is_finite(q[2]);
  if (!are_finite || q[0] < 0 || q[1] <= q[0] || q[2] <= q[1] || q[2] > 1) {
    core::fail(function_name, "the quantiles must increase within [0, 1], got %g, %g and %g", q[0],
               q[1], q[2]);
  }
  std::vector<T> positive;
  for (std::size_t i = 0; i < n; ++i) {
    const auto sample = static_cast<T>(x[i]);
    if (!simd::is_finite(sample))
      core::fail(function_name, "the samples must be finite, got %g", double{sample});
    if (sample > 0) positive.push_back(sample);
  }
  if (positive.size() < 3) {
    core::fail(function_name, "needs at least 3 positive samples, got %zu among %zu",
               positive.size(), n);
  }
  std::array<T, 3> values{};
  for (std::size_t k = 0; k < 3; ++k) {
    const double position = q[k] * static_cast<double>(positive.size() - 1);
    const auto rank = static_cast<std::ptrdiff_t>(position);
    const auto lower = positive.begin() + rank;
    std::nth_element(positive.begin(), lower, positive.end());
    const T upper =
        lower + 1 == positive.end() ? *lower : *std::min_element(lower + 1, positive.end());
    values[k] = *lower + static_cast<T>(position - static_cast<double>(rank)) * (upper - *lower);
  }
  if (values[1] <= values[0] || values[2] <= values[1]) {
    core::fail(function_name,
               "the positive samples need distinct quantiles, but those at %g, %g and %g are %g, "
               "%g and %g",
               q[0], q[1], q[2], double{values[0]}, double{values[1]}, double{values[2]});
  }
  return values;
}

}  // namespace math
ACTFN_END
