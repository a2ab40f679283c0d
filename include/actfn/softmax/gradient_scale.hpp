// Keeps the sums of a gradient from overflowing or underflowing.
#pragma once

#include "actfn/kernels/slice_block.hpp"
#include "actfn/math/products.hpp"

ACTFN_BEGIN
namespace detail {

/// A gradient is linear in dy, and is multiplied by a rate such as 1 / temperature. Passes multiply
/// dy by `input_scale`, and their result by `get_output_scale`. The input scale is a power of two,
/// so a slice has the same bits whatever scales its neighbours need.
template <class Block, class T>
class GradientScale {
  using V = simd::Vector<T>;

 public:
  /// A rate above 1 is applied to the input, and one below 1 to the output, so nothing underflows.
  ACTFN_INLINE GradientScale(const Block& block, T rate)
      : is_careful(rate > 1), block_(block), rate_(rate) {
    const T scale = is_careful ? simd::power_of_two<T>(simd::exponent_of(rate) + 1) : 1;
    for_each_slice_batch<T>(
        block, [&](std::size_t slice) ACTFN_LAMBDA { input_scale.store(slice, scale); });
  }

  /// Calls compute_sums(), then finish(slice) for each batch of slices, which returns the magnitude
  /// of their sums. If one is too large, it repeats both carefully, then with `reduced_scale`.
  template <class ComputeSums, class Finish>
  ACTFN_INLINE void compute_safely(const ComputeSums& compute_sums, const Finish& finish,
                                   T reduced_scale = 0x1p-32F) {
    for (bool is_last_attempt = false;; is_last_attempt = std::exchange(is_careful, true)) {
      compute_sums();
      bool is_safe = true;
      for_each_slice_batch<T>(block_, [&](std::size_t slice) ACTFN_LAMBDA {
        const auto is_too_large = math::exceeds(finish(slice), math::safe_magnitude<T>);
        if (!is_unlikely(any(is_too_large))) return;
        is_safe = false;
        if (is_careful)
          input_scale.store(slice, select(is_too_large, reduced_scale, input_scale.load(slice)));
      });
      if (is_safe || is_last_attempt) return;
    }
  }

  ACTFN_INLINE V get_output_scale(std::size_t slice) const {
    return is_careful ? rate_ / input_scale.load(slice) : V(rate_);
  }

  Statistic<T> input_scale;
  /// If false, every input scale is 1, and passes may assume that dy is finite even where masked.
  /// Passes that never take that shortcut set it at the start.
  bool is_careful;

 private:
  const Block& block_;
  T rate_;
};

}  // namespace detail
ACTFN_END
