// Compensated sums, and reductions across the lanes of a pack.
#pragma once

#include "actfn/simd/pack.hpp"

ACTFN_BEGIN
namespace math {

/// Kahan summation, whose error does not grow with the number of terms.
template <class V>
struct CompensatedSum {
  ACTFN_INLINE void add(const V& term) {
    const V corrected = term - error;
    const V next = value + corrected;
    const V excess = (next - value) - corrected;
    // If the sum is infinite, `excess` is NaN and must not propagate to `value`.
    error = zero_unless(abs(excess) <= simd::largest<typename V::Scalar>, excess);
    value = next;
  }

  V value;
  V error;
};

struct Add {
  template <class V>
  ACTFN_INLINE V operator()(const V& a, const V& b) const {
    return a + b;
  }
};

/// The result for a NaN depends on the target.
struct Maximum {
  template <class V>
  ACTFN_INLINE V operator()(const V& a, const V& b) const {
    return max_propagate_nan(a, b);
  }
};

/// Combines the batches of x pairwise into one.
template <std::size_t First = 0, std::size_t Step = 1, class V, class Combine>
ACTFN_INLINE simd::Vector<typename V::Scalar> reduce_batches(const V& x, Combine combine) {
  if constexpr (Step >= V::unroll_factor) {
    return simd::Vector<typename V::Scalar>::of(x.part[First]);
  } else {
    return combine(reduce_batches<First, 2 * Step>(x, combine),
                   reduce_batches<First + Step, 2 * Step>(x, combine));
  }
}

/// Combines the lanes of a pack of one batch, and leaves the result in every lane.
template <class V, class Combine, std::size_t Bytes = sizeof(V::part[0]) / 2>
ACTFN_INLINE V reduce_lanes(const V& x, Combine combine) {
  using T = typename V::Scalar;
  if constexpr (Bytes < sizeof(T)) {
    return x;
  } else {
    const V swapped =
        V::of(xsimd::bitwise_cast<T>(simd::native::swap_groups<Bytes>(simd::as_floats(x.part[0]))));
    return reduce_lanes<V, Combine, Bytes / 2>(combine(x, swapped), combine);
  }
}

}  // namespace math
ACTFN_END
