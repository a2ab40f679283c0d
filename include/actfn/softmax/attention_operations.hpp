// The operations of `AttentionSoftmax`. The last two inputs of each are the bias and the mask.
#pragma once

#include "actfn/runtime/slice_shape.hpp"
#include "actfn/softmax/scores.hpp"
#include "actfn/softmax/softmax_gradient.hpp"

ACTFN_BEGIN
namespace detail {

/// The scores and the sink are divided by a power of two, so that none overflows. `temperature`
/// undoes that.
template <class T>
struct AttentionParameters {
  ScoreOptions<T> scores;
  Temperature<T> temperature;
  T sink;
  bool has_sink;
  bool has_mask;
  /// The option `scale` itself.
  T gradient_rate;
};

template <class T, std::size_t InputCount, Role... Roles>
struct AttentionOperation : SliceOperation<T, InputCount, Roles...>, AttentionParameters<T> {
  static constexpr const char* get_name() { return "AttentionSoftmax"; }

  void set_diagonals(std::ptrdiff_t lowest, std::ptrdiff_t highest) {
    constexpr std::ptrdiff_t limit = SliceShape::no_diagonal;
    lowest_diagonal = max_of(-limit, min_of(lowest, limit));
    highest_diagonal = max_of(-limit, min_of(highest, limit));
  }
  SliceShape adjust_shape(SliceShape shape) const {
    shape.lowest_diagonal = lowest_diagonal;
    shape.highest_diagonal = highest_diagonal;
    return shape;
  }

  std::ptrdiff_t lowest_diagonal;
  std::ptrdiff_t highest_diagonal;

 protected:
  using V = simd::Vector<T>;
  template <Accuracy A>
  using ScoreNormalizer = Normalizer<SliceBlock, T, A, 1, Scores<T, true>>;

  /// Stores the weights, and sets the `scales` that normalise them and the sink's.
  template <Accuracy A>
  ACTFN_INLINE void compute_weights(const SliceBlock& block, ScoreNormalizer<A>& normalizer,
                                    WeightScales<T>& scales, Statistic<T>& sink_probability) const {
    normalizer.find_maximum([](const Array<const T>& /*scores*/) {},
                            [&](std::size_t slice) ACTFN_LAMBDA {
                              if (!this->has_sink) return;
                              normalizer.maximum.store(
                                  slice,
                                  max_propagate_nan(normalizer.maximum.load(slice), this->sink));
                            });
    normalizer.template sum_weights<true>();
    if (!this->has_sink) return normalizer.normalize(scales);
    for_each_slice_batch<T>(block, [&](std::size_t slice) ACTFN_LAMBDA {
      const V sink_weight = normalizer.compute_weight(slice, this->sink);
      const auto scale = WeightScale<V>::for_total(normalizer.get_total(slice) + sink_weight);
      scales.store(slice, scale);
      sink_probability.store(slice, scale.apply_first(sink_weight));
    });
  }
};

template <class T, Accuracy A>
struct AttentionForward
    : AttentionOperation<T, 3, Role::Element, Role::Element, Role::Mask, Role::Element> {
  static constexpr const char* operand_names = "x bias keep y";

  ACTFN_INLINE void run(SliceBlock& block) const {
    Scores<T, true> logits(this->scores, 3);
    Normalizer<SliceBlock, T, A, 1, Scores<T, true>> normalizer(block, 3, this->temperature,
                                                                logits);
    WeightScales<T> scales;
    Statistic<T> sink_probability;
    this->template compute_weights<A>(block, normalizer, scales, sink_probability);
    normalizer.write_scaled_weights(scales);
  }
};

template <class T>
using AttentionGradient = AttentionOperation<T, 4, Role::Element, Role::Element, Role::Element,
                                             Role::Mask, Role::Element>;

template <class T>
struct AttentionBackward : AttentionGradient<T> {
  static constexpr const char* operand_names = "x dy bias keep dx";
  static constexpr bool needs_work_array() { return true; }

  ACTFN_INLINE void run(SliceBlock& block) const {
    Scores<T, true> logits(this->scores, 4);
    Normalizer<SliceBlock, T, Accuracy::Full, 1, Scores<T, true>> normalizer(
        block, 4, this->temperature, logits);
    WeightScales<T> scales;
    Statistic<T> sink_probability;
    this->template compute_weights<Accuracy::Full>(block, normalizer, scales, sink_probability);
    SoftmaxGradient<T> gradient = {1, 4, this->gradient_rate};
    if (this->has_sink) gradient.sink_probability = &sink_probability;
    gradient.write_from_weights(block, normalizer, scales, [&](const Array<T>& dx) ACTFN_LAMBDA {
      logits.finish_gradient(block, dx);
    });
  }
};

/// The bias is absent.
template <class T>
struct AttentionBackwardFromOutput : AttentionGradient<T> {
  static constexpr const char* operand_names = "y dy bias keep dx";
  bool needs_work_array() const { return this->has_mask; }

  ACTFN_INLINE void run(SliceBlock& block) const {
    SoftmaxGradient<T> gradient = {1, 4, this->gradient_rate};
    // Beside a sink the y do not add up to 1, so no element can be treated as dominant.
    if (this->has_sink) gradient.threshold = 2;
    const auto get_y = [&]() ACTFN_LAMBDA {
      return this->has_mask ? apply_mask(block) : get_array<const T>(block, 0);
    };
    gradient.write(block, get_y, [](const Array<T>& /*dx*/) {});
  }

 private:
  /// Copies y to the work array, with 0 for each masked element.
  static ACTFN_INLINE Array<const T> apply_mask(SliceBlock& block) {
    const Array<const T> y = get_array<const T>(block, 0);
    const Array<const T> keep = get_array<const T>(block, 3);
    const Array<T> masked_y = get_array<T>(block, 4);
    run_pass<T, half_unroll>(block, [=](const auto& cursor) ACTFN_LAMBDA {
      cursor.store(masked_y, zero_unless(cursor.load(keep) > 0, cursor.load(y)));
    });
    return masked_y.as_const();
  }
};

/// One step of the online softmax. It reads the outputs `maximum` and `total` before it writes
/// them. The caller stores that maximum, so here the scores are not divided by anything.
template <class T, Accuracy A>
struct AttentionBlock
    : AttentionOperation<T, 3, Role::Element, Role::Element, Role::Mask, Role::Element,
                         Role::PerSlice, Role::PerSlice, Role::PerSlice> {
  static constexpr const char* operand_names = "x bias keep weights maximum total rescale";

  template <class X, class Bias, class Keep, class Weights, class State>
  void validate(const SliceShape& shape, const X& /*x*/, const Bias& /*bias*/, const Keep& /*keep*/,
                const Weights& /*weights*/, const State& maximum, const State& /*total*/,
                const State& /*rescale*/) const {
    for (std::size_t row = 0; this->has_sink && row < shape.outer_size; ++row) {
      if (!(maximum.data[row] < this->sink)) continue;
      core::fail(
          this->get_name(),
          "with sink = %g, start each row from maximum = sink and total = 1; got maximum[%zu] = %g",
          double{this->sink}, row, double{maximum.data[row]});
    }
  }

  ACTFN_INLINE void run(SliceBlock& block) const {
    using Vector = simd::Vector<T>;
    T* const maxima = get_values<T>(block, 4);
    T* const totals = get_values<T>(block, 5);
    Scores<T, true> logits(this->scores, 3);
    Normalizer<SliceBlock, T, A, 1, Scores<T, true>> normalizer(block, 3, this->temperature,
                                                                logits);
    normalizer.find_maximum([](const Array<const T>& /*scores*/) {},
                            [&](std::size_t slice) ACTFN_LAMBDA {
                              normalizer.maximum.store(
                                  slice, max_propagate_nan(load_per_slice(block, maxima, slice),
                                                           normalizer.maximum.load(slice)));
                            });
    normalizer.template sum_weights<true>();
    WeightScales<T> scales;
    for_each_slice_batch<T>(block, [&](std::size_t slice) ACTFN_LAMBDA {
      auto scale = WeightScale<Vector>::for_total(max_weight);
      const Vector old_maximum = load_per_slice(block, maxima, slice);
      const Vector maximum = normalizer.maximum.load(slice);
      // The error of this factor accumulates over the blocks, so it has full accuracy in either
      // tier.
      const Vector old_weight =
          normalizer.shifted.template compute_weight<Accuracy::Full>(old_maximum, maximum);
      const Vector rescale = select(maximum == old_maximum, 1, scale.apply_first(old_weight));
      const Vector total = fma(load_per_slice(block, totals, slice), rescale,
                               normalizer.get_total(slice) * scale.scale);
      store_per_slice(block, maxima, slice, propagate_nan(total, maximum));
      store_per_slice(block, totals, slice, total);
      store_per_slice(block, get_values<T>(block, 6), slice, propagate_nan(total, rescale));
      scale.scale = propagate_nan(total, scale.scale);
      scales.store(slice, scale);
    });
    normalizer.write_scaled_weights(scales);
  }
};

}  // namespace detail
ACTFN_END
