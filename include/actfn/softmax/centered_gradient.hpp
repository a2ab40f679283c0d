// The gradient of log-softmax and of cross-entropy: dx_i = rate * (a_i - p_i * sum(a)).
//
// The terms a are dy, or the negated targets. In `a_i * sum(p) - p_i * sum(a)`, the product
// `a_i * p_i` cancels. If one element dominates, it is excluded from both sums.
//
// A `Terms` object has `Statistic parameter`, and `load(cursor, parameter)` returns a pack of a.
#pragma once

#include "actfn/softmax/gradient_scale.hpp"
#include "actfn/softmax/normalizer.hpp"

ACTFN_BEGIN
namespace detail {

/// Sums the scaled terms of the elements below the maximum, and of those at it. A third sum is that
/// of a * (x - maximum) / temperature, unscaled.
template <class T, class Terms, std::size_t SumCount>
ACTFN_INLINE void add_terms(const SliceBlock& block, Array<const T> x, const Terms terms,
                            const ShiftedLogits<T> logits, const Statistic<T>& maximum,
                            const Statistic<T>& input_scale, Accumulator<T> (&sums)[SumCount]) {
  const auto body = [=](const auto& cursor, const auto& parameter, const auto& slice_maximum,
                        const auto& scale) ACTFN_LAMBDA {
    const auto logit = cursor.load(x, get_origin(slice_maximum));
    const auto term = terms.load(cursor, parameter);
    const auto is_maximum = logit == slice_maximum;
    const auto scaled = term * scale;
    if constexpr (SumCount == 2) {
      return simd::make_pack_array(zero_if(is_maximum, scaled), zero_unless(is_maximum, scaled));
    } else {
      return simd::make_pack_array(zero_if(is_maximum, scaled), zero_unless(is_maximum, scaled),
                                   logits.shift_and_multiply(logit, slice_maximum, term));
    }
  };
  run_sum_pass<half_unroll>(block, sums, body, *terms.parameter, maximum, input_scale);
}

template <class T>
class CenteredGradient {
  using V = simd::Vector<T>;

 public:
  /// To save stack space, `prepare` overwrites the first two of the sums of `add_terms`.
  explicit ACTFN_INLINE CenteredGradient(Accumulator<T>* sums)
      : term_sum_(sums[0]), dominant_value_(sums[1]) {}

  /// Prepares one batch of slices, given their sums. The result will be multiplied by `factor`.
  /// It is +0 in the slices that are not active or are fully masked.
  template <class Normalizer>
  ACTFN_INLINE void prepare(std::size_t slice, const Normalizer& normalizer,
                            GradientScale<SliceBlock, T>& scale, const V& other_sum,
                            const V& maximum_sum, const V& factor,
                            const typename V::Mask& is_active) {
    const V total = zero_unless(is_active, normalizer.get_total(slice));
    const auto has_gradient = total != 0;
    const auto probability = WeightScale<V>::for_total(total);
    min_weight_.store(slice, probability.min_weight);
    inverse_total_.store(slice, zero_unless(has_gradient, probability.scale));
    term_sum_.store(slice, zero_unless(has_gradient, other_sum + maximum_sum));
    const auto has_dominant = has_gradient & (total < dominance_limit);
    dominant_weight_.store(slice, select(has_dominant, max_weight, 2 * max_weight));
    dominant_value_.store(slice,
                          fms(maximum_sum, probability.apply_first(normalizer.get_residual(slice)),
                              other_sum * (probability.scale * max_weight)));
    // If their product leaves the normal numbers, both scales are on the same side of 1.
    const V output_scale = scale.get_output_scale(slice);
    const V product = factor * output_scale;
    const auto is_split = math::is_not_finite(product) | (abs(product) < simd::smallest_normal<T>);
    first_scale_.store(slice, select(is_split, factor, product));
    second_scale_.store(slice, select(is_split, output_scale, 1));
    scale.input_scale.store(slice, zero_unless(has_gradient, scale.input_scale.load(slice)));
  }

  /// Returns the gradient of an element whose probability is 0, given its scaled term.
  ACTFN_INLINE V scale_term(std::size_t slice, const V& term) const {
    return scale_result(term, first_scale_.load(slice), second_scale_.load(slice));
  }

  /// The same for one slice.
  ACTFN_INLINE T scale_one_term(std::size_t slice, const V& term) const {
    return scale_result<V>(term, first_scale_.values[slice], second_scale_.values[slice])
        .part[0]
        .get(0);
  }

  /// Replaces the weights by the gradient.
  template <class Terms>
  ACTFN_INLINE void write(const SliceBlock& block, Array<T> weights, const Terms terms,
                          const Statistic<T>& input_scale) const {
    const auto body = [=](const auto& cursor, const auto& parameter, const auto& scale,
                          const auto& min_weight, const auto& inverse_total, const auto& term_sum,
                          const auto& dominant_weight, const auto& dominant_value,
                          const auto& first_scale, const auto& second_scale) ACTFN_LAMBDA {
      const auto weight = cursor.load(weights);
      const auto probability = zero_unless(weight >= min_weight, weight) * inverse_total;
      const auto term = multiply_if(scale != 0, terms.load(cursor, parameter), scale);
      const auto centered =
          select(weight >= dominant_weight, dominant_value, fnma(probability, term_sum, term));
      cursor.store(weights, scale_result(centered, first_scale, second_scale));
    };
    run_pass<T, half_unroll>(block, body, *terms.parameter, input_scale, min_weight_,
                             inverse_total_, term_sum_, dominant_weight_, dominant_value_,
                             first_scale_, second_scale_);
    fill_masked(block, weights, inverse_total_);
  }

 private:
  template <class Pack>
  static ACTFN_INLINE Pack scale_result(const Pack& x, const Pack& first, const Pack& second) {
    return multiply_if(x != 0, x * first, second);
  }

  Statistic<T> min_weight_;
  Statistic<T> inverse_total_;
  Statistic<T>& term_sum_;
  /// A weight of at least this is dominant, and has that gradient.
  Statistic<T> dominant_weight_;
  Statistic<T>& dominant_value_;
  Statistic<T> first_scale_;
  Statistic<T> second_scale_;
};

}  // namespace detail
ACTFN_END
