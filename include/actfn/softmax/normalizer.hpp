// The steps from logits to probabilities, for one block of slices.
#pragma once

#include "actfn/softmax/passes.hpp"

ACTFN_BEGIN
namespace detail {

/// The logits are the first input. `Scores` is the other source of logits.
template <class T>
struct InputLogits {
  /// Returns the logits of the current chunk, and includes them in `maximum`.
  template <class Block>
  static ACTFN_INLINE Array<const T> compute(Block& block, Accumulator<T>& maximum) {
    const Array<const T> x = get(block);
    update_maximum(block, x, maximum);
    return x;
  }
  /// Returns them again, in a later loop over the chunks.
  template <class Block>
  static ACTFN_INLINE Array<const T> get(Block& block) {
    return get_array<const T>(block, 0);
  }
};

/// Call `find_maximum`, then `sum_weights`, then any of the rest. With `SumCount` 2 it also has the
/// residual and the logarithm of the total.
template <class Block, class T, Accuracy A, std::size_t SumCount = 1, class Logits = InputLogits<T>>
class Normalizer {
 public:
  using V = simd::Vector<T>;

  /// Weights are stored in operand `output_index`.
  ACTFN_INLINE Normalizer(Block& block, std::size_t output_index, const Temperature<T>& temperature,
                          Logits& logits)
      : shifted{temperature, false}, block_(block), output_index_(output_index), logits_(logits) {}

  /// Calls visit(logits) for each chunk, and then adjust(slice) for each batch of slices, which
  /// may raise their `maximum`.
  template <class Visit, class Adjust>
  ACTFN_INLINE void find_maximum(const Visit& visit, const Adjust& adjust) {
    read_chunks(block_, [&]() ACTFN_LAMBDA { visit(logits_.compute(block_, maximum)); });
    for_each_slice_batch<T>(block_, [&](std::size_t slice) ACTFN_LAMBDA {
      adjust(slice);
      shifted.has_large_maximum |=
          any(maximum.load(slice) >= optimization_barrier(V(math::safe_magnitude<T>)));
    });
  }
  ACTFN_INLINE void find_maximum() {
    find_maximum([](const Array<const T>& /*logits*/) {}, [](std::size_t /*slice*/) {});
  }

  /// If `Stores`, the weights are then available from `get_weights`.
  template <bool Stores>
  ACTFN_INLINE void sum_weights() {
    read_chunks(block_, [&]() ACTFN_LAMBDA {
      add_weights<A, Stores>(block_, get_logits(), Stores ? get_output() : Array<T>{}, shifted,
                             maximum, sums);
    });
  }

  ACTFN_INLINE V get_total(std::size_t slice) const { return sums[0].load(slice); }

  /// Returns the total less one `max_weight`, with no cancellation; or 0 if the total is.
  ACTFN_INLINE V get_residual(std::size_t slice) const {
    const V total = get_total(slice);
    return select(total < dominance_limit, sums[SumCount - 1].load(slice), total - max_weight);
  }

  /// Returns log(total / max_weight), or 0 in a fully masked slice.
  ACTFN_INLINE V get_log_total(std::size_t slice) const {
    static_assert(SumCount == 2);
    return math::log1p(get_residual(slice) * (1 / max_weight));
  }

  ACTFN_INLINE V compute_weight(std::size_t slice, const V& logit) const {
    return shifted.template compute_weight<A>(logit, maximum.load(slice));
  }

  // These return the current chunk.

  ACTFN_INLINE Array<const T> get_logits() { return logits_.get(block_); }
  ACTFN_INLINE Array<T> get_output() { return get_array<T>(block_, output_index_); }

  /// If the output has not kept the weights, this computes them again and overwrites `sums`.
  ACTFN_INLINE Array<T> get_weights() {
    const Array<T> weights = get_output();
    if (is_unlikely(!block_.keeps_output)) {
      add_weights<A, true>(block_, get_logits(), weights, shifted, maximum, sums);
    }
    return weights;
  }

  /// Replaces the weights by their products with `scales`.
  template <class Scales>
  ACTFN_INLINE Array<T> get_scaled_weights(const Scales& scales) {
    const Array<T> weights = get_weights();
    scale_weights(block_, weights, scales);
    return weights;
  }

  /// Sets `scales` to those that give the probabilities.
  ACTFN_INLINE void normalize(WeightScales<T>& scales) const {
    for_each_slice_batch<T>(block_, [&](std::size_t slice) ACTFN_LAMBDA {
      scales.store(slice, WeightScale<V>::for_total(get_total(slice)));
    });
  }

  /// Writes the scaled weights as the final result.
  template <class Scales>
  ACTFN_INLINE void write_scaled_weights(const Scales& scales) {
    write_chunks(block_, [&]() ACTFN_LAMBDA {
      fill_masked(block_, get_scaled_weights(scales), scales.scale);
    });
  }

  ShiftedLogits<T> shifted;
  Accumulator<T> maximum;
  Accumulator<T> sums[SumCount];

 private:
  Block& block_;
  std::size_t output_index_;
  Logits& logits_;
};

}  // namespace detail
ACTFN_END
