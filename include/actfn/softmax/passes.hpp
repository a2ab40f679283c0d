// The three passes that the whole family shares: maximum, exponential and sum, and scale.
#pragma once

#include "actfn/kernels/slice_block.hpp"
#include "actfn/softmax/weights.hpp"

ACTFN_BEGIN
namespace detail {

/// A NaN may be ignored here. It reaches the sum of the weights.
template <class Block, class T>
ACTFN_INLINE void update_maximum(const Block& block, Array<const T> x, Accumulator<T>& maximum) {
  run_maximum_pass(block, maximum, [=](const auto& cursor) ACTFN_LAMBDA {
    return simd::make_pack_array(cursor.load(x, cursor.get_minus_infinity()));
  });
}

/// Adds the weights to sums[0] and, if there is a second sum, those below `max_weight` to that. It
/// also stores them if `Stores`, and prefetches the next block of x.
template <Accuracy A, bool Stores, class Block, class T, std::size_t SumCount>
ACTFN_INLINE void add_weights(const Block& block, Array<const T> x, Array<T> weights,
                              const ShiftedLogits<T>& logits, const Statistic<T>& maximum,
                              Accumulator<T> (&sums)[SumCount]) {
  // If x holds scores, this fetches the next block's output, which they will be written to.
  const std::ptrdiff_t prefetch_distance = block.prefetch_distance;
  const auto body = [=](const auto& cursor, const auto& slice_maximum) ACTFN_LAMBDA {
    if (!is_single_row<Block>) cursor.prefetch(x, prefetch_distance);
    const auto weight = logits.template compute_weight<A>(
        cursor.load(x, cursor.get_minus_infinity()), slice_maximum);
    if constexpr (Stores) cursor.store(weights, weight);
    if constexpr (SumCount == 1) {
      return simd::make_pack_array(weight);
    } else {
      return simd::make_pack_array(weight, zero_unless(weight < max_weight, weight));
    }
  };
  run_sum_pass(block, sums, body, maximum);
}

/// The first two members of a `WeightScale` for each slice of a block.
template <class T>
struct WeightScales {
  ACTFN_INLINE void store(std::size_t slice, const WeightScale<simd::Vector<T>>& value) {
    min_weight.store(slice, value.min_weight);
    scale.store(slice, value.scale);
  }

  Statistic<T> min_weight;
  Statistic<T> scale;
};

/// All three, for weights that are multiplied by a rate.
template <class T>
struct RatedWeightScales : WeightScales<T> {
  ACTFN_INLINE void store(std::size_t slice, const WeightScale<simd::Vector<T>>& value) {
    WeightScales<T>::store(slice, value);
    final_scale.store(slice, value.final_scale);
    has_final_scale |= any(value.final_scale != 1);
  }

  Statistic<T> final_scale;
  bool has_final_scale = false;
};

/// Scales the weights in place.
template <class Block, class T>
ACTFN_INLINE void scale_weights(const Block& block, Array<T> weights,
                                const WeightScales<T>& scales) {
  const auto body = [=](const auto& cursor, const auto& min_weight,
                        const auto& scale) ACTFN_LAMBDA {
    const WeightScale<std::decay_t<decltype(scale)>> weight_scale = {min_weight, scale, 1};
    cursor.store(weights, weight_scale.apply_first(cursor.load(weights)));
  };
  run_pass<T>(block, body, scales.min_weight, scales.scale);
}

template <class T>
ACTFN_INLINE void scale_weights(const SliceBlock& block, Array<T> weights,
                                const RatedWeightScales<T>& scales) {
  scale_weights(block, weights, static_cast<const WeightScales<T>&>(scales));
  if (!is_unlikely(scales.has_final_scale)) return;
  const auto body = [=](const auto& cursor, const auto& final_scale) ACTFN_LAMBDA {
    cursor.store(weights, math::times_unless_zero(cursor.load(weights), final_scale));
  };
  run_pass<T, 1>(block, body, scales.final_scale);
}

}  // namespace detail
ACTFN_END
