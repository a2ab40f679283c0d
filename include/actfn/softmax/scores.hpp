// Logits that are computed from the first input: scaled, capped, biased and masked.
#pragma once

#include "actfn/math/tanh.hpp"
#include "actfn/softmax/normalizer.hpp"

ACTFN_BEGIN
namespace detail {

/// score = cap * tanh(scale * x / cap) + bias_scale * bias.
template <class T>
struct ScoreOptions {
  T scale = 1;
  /// 0 for no cap.
  T cap = 0;
  T bias_scale = 1;
  /// Whether the scores are the input itself, so that no pass computes them.
  bool is_identity = true;
};

/// The bias and the mask may be absent. Both are ignored unless `HasMasks`.
template <bool HasMasks, class T>
ACTFN_INLINE void compute_scores(const SliceBlock& block, const ScoreOptions<T> options,
                                 Array<const T> x, Array<const T> bias, Array<const T> keep,
                                 Array<T> scores, Accumulator<T>& maximum) {
  const bool has_cap = options.cap != 0;
  run_maximum_pass<HasMasks ? full_unroll : 1>(
      block, maximum, [=](const auto& cursor) ACTFN_LAMBDA {
        using V = typename std::decay_t<decltype(cursor)>::V;
        const V element = cursor.load(x);
        V score = element * options.scale;
        if (!HasMasks || is_rare_case(has_cap)) {
          // The quotient can underflow where the result does not.
          const V quotient = score / options.cap;
          const auto is_capped = not_less(abs(quotient), 0x1p-30) & is_unmasked(element);
          score = multiply_else(is_capped, math::tanh_by_addition(zero_unless(is_capped, quotient)),
                                options.cap, score);
        }
        if (HasMasks && bias.data != nullptr) {
          const V addend = cursor.load(bias);
          score = fma(addend, options.bias_scale, score);
          if (const auto sum = math::reduce_batches(score, math::Add());
              is_unlikely(any(sum != sum))) {
            // -inf in one term masks even +inf in the other.
            score = select(is_unmasked(propagate_nan(addend, min_propagate_nan(element, addend))),
                           score, V::minus_infinity());
          }
        }
        if (HasMasks && is_rare_case(keep.data != nullptr)) {
          score = select(cursor.load(keep) > 0, score, V::minus_infinity());
        }
        cursor.store(scores, score);
        return simd::make_pack_array(score);
      });
}

/// Multiplies dx by the derivative of the cap.
template <class T>
ACTFN_INLINE void apply_cap_derivative(const SliceBlock& block, const ScoreOptions<T> options,
                                       Array<const T> x, Array<T> dx) {
  run_pass<T, 1>(block, [=](const auto& cursor) ACTFN_LAMBDA {
    const auto derivative = math::tanh_derivative(cursor.load(x) * options.scale / options.cap);
    cursor.store(dx, math::times_unless_zero(cursor.load(dx), derivative));
  });
}

/// A source of logits for `Normalizer`, which it stores in the first output. If `HasMasks`, the
/// bias and the mask are the last two inputs.
template <class T, bool HasMasks>
class Scores {
 public:
  ACTFN_INLINE Scores(const ScoreOptions<T>& options, std::size_t output_index)
      : options_(options), output_index_(output_index) {}

  ACTFN_INLINE Array<const T> compute(SliceBlock& block, Accumulator<T>& maximum) const {
    if (options_.is_identity) return InputLogits<T>::compute(block, maximum);
    const Array<T> scores = get_array<T>(block, output_index_);
    const auto get_mask = [&](std::size_t index) ACTFN_LAMBDA {
      return HasMasks ? get_array<const T>(block, index) : Array<const T>{};
    };
    compute_scores<HasMasks>(block, options_, get_array<const T>(block, 0),
                             get_mask(output_index_ - 2), get_mask(output_index_ - 1), scores,
                             maximum);
    return scores.as_const();
  }

  ACTFN_FLATTEN ACTFN_NOINLINE Array<const T> get(SliceBlock& block) {
    if (options_.is_identity) return InputLogits<T>::get(block);
    if (block.keeps_output) return get_array<const T>(block, output_index_);
    return compute(block, unused_maximum_);
  }

  /// Turns the current chunk of a gradient by the capped logits into that by the input.
  ACTFN_INLINE void finish_gradient(SliceBlock& block, const Array<T>& dx) const {
    if (options_.cap != 0) apply_cap_derivative(block, options_, get_array<const T>(block, 0), dx);
  }

 private:
  const ScoreOptions<T>& options_;
  std::size_t output_index_;
  Accumulator<T> unused_maximum_;
};

}  // namespace detail
ACTFN_END
