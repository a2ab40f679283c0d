// The operation of `SoftmaxCrossEntropy`.
//
// The loss of a slice is -sum t_i log softmax(x)_i, and its gradient (p sum(t) - t) / temperature.
// The targets t include the smoothing and the class weights. With a class label and no smoothing
// only one target is not 0, and the shared passes do all the work. Otherwise the targets are
// *dense*, and centered_gradient.hpp handles them.
#pragma once

#include "actfn/runtime/operand.hpp"
#include "actfn/runtime/slice_shape.hpp"
#include "actfn/softmax/centered_gradient.hpp"
#include "actfn/softmax/class_labels.hpp"
#include "actfn/softmax/scores.hpp"

ACTFN_BEGIN
namespace detail {

/// `LossOptions`, except for the class weights, and what a mean needs.
template <class T>
struct LossParameters {
  Temperature<T> temperature;
  ScoreOptions<T> scores;
  IgnoredLabel ignored;
  T smoothing = 0;
  T z_loss = 0;
  /// Null, unless the call is a mean. `validate` then sets the other two.
  core::WideSum* loss_sum = nullptr;
  double divisor = 1;
  T inverse_divisor = 1;
};

/// The negated dense targets, as the `Terms` of centered_gradient.hpp.
template <class T>
struct DenseTargets {
  template <class Cursor, class V>
  ACTFN_INLINE V load(const Cursor& cursor, const V& uniform_target) const {
    V target = uniform_target;
    if (simd::hide_value(probabilities.data != nullptr))
      target = fma(cursor.load(probabilities), target_scale, target);
    if (is_rare_case(weights != nullptr)) target *= cursor.load_by_index(weights);
    return 0 - target;
  }

  /// The same for an element that `valid` masks, which gets no smoothing.
  ACTFN_INLINE T get_masked(std::size_t slice, std::size_t index) const {
    return -(*probabilities.get_address(slice, index) * target_scale *
             (weights != nullptr ? weights[index] : 1));
  }

  /// Each slice's smoothing divided by its number of classes.
  const Statistic<T>* parameter;
  /// Absent if the labels are classes.
  Array<const T> probabilities;
  T target_scale;
  /// Null, or the class weights from the start of the chunk.
  const T* weights;
};

/// `LabelRole` is `Label` for classes and `Element` for probabilities. Any operand but the first
/// two may be absent.
template <class T, Accuracy A, bool HasGradient, Role LabelRole>
struct CrossEntropy : SliceOperation<T, 4, Role::Element, LabelRole, Role::PerSlice, Role::PerIndex,
                                     Role::Element, Role::PerSlice>,
                      LossParameters<T> {
  static constexpr const char* get_name() { return "SoftmaxCrossEntropy"; }
  static constexpr const char* operand_names = "logits labels d_loss class_weights d_logits loss";

  bool needs_work_array() const {
    return !this->scores.is_identity || (HasGradient && !has_classes);
  }
  core::WideSum* get_sum() const { return this->loss_sum; }

  template <class X, class Labels, class DLoss, class... Outputs>
  ACTFN_FORCE_INLINE void validate(const SliceShape& shape, const X& /*x*/,
                                   [[maybe_unused]] const Labels& labels, const DLoss& /*d_loss*/,
                                   const ArrayArgument<const T>& weights,
                                   const Outputs&... /*outputs*/) {
    if (weights.data != nullptr) validate_weights(weights.data, shape.axis_size);
    double sum = static_cast<double>(shape.get_slice_count());
    if constexpr (has_classes) {
      sum = validate_labels(get_name(), labels.data, labels.inner_stride, shape.get_slice_count(),
                            shape.axis_size, this->ignored, weights.data);
    }
    if (this->loss_sum == nullptr) return;
    // A subnormal divisor has no inverse, and counts as 0.
    this->divisor = sum < simd::smallest_normal<T> ? 0 : sum;
    this->inverse_divisor = static_cast<T>(invert_unless_zero(this->divisor));
  }

  ACTFN_INLINE void run(SliceBlock& block) const {
    Scores<T, false> logits(this->scores, gradient_index);
    LossNormalizer normalizer(block, gradient_index, this->temperature, logits);
    if constexpr (has_classes) {
      Labels labels(block, get_values<const std::int64_t>(block, labels_index), this->ignored,
                    get_values<const T>(block, weights_index), 1 - this->smoothing);
      if (is_unlikely(!labels.has_active || this->divisor == 0)) return write_zeros(block);
      normalizer.find_maximum(
          [&](const Array<const T>& x) ACTFN_LAMBDA {
            labels.visit_elements(x, false, [&](std::size_t slice, T logit) ACTFN_LAMBDA {
              labels.logit.values[slice] = logit;
            });
          },
          [](std::size_t /*slice*/) {});
      if (this->smoothing == 0) return run_one_hot(block, logits, normalizer, labels);
      run_dense(block, logits, normalizer, &labels);
    } else {
      normalizer.find_maximum();
      run_dense(block, logits, normalizer, nullptr);
    }
  }

 private:
  using V = simd::Vector<T>;
  using Mask = typename V::Mask;
  using Labels = ClassLabels<T>;
  using LossNormalizer = Normalizer<SliceBlock, T, A, 2, Scores<T, false>>;
  static constexpr bool has_classes = LabelRole == Role::Label;
  enum : std::size_t { labels_index = 1, d_loss_index, weights_index, gradient_index, loss_index };

  static ACTFN_NOINLINE void validate_weights(const T* weights, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      if (simd::is_finite(weights[i]) && weights[i] >= 0) continue;
      core::fail(get_name(), "class_weights[%zu] must be finite and not negative, got %g", i,
                 double{weights[i]});
    }
  }

  /// Returns what the slices' gradients are multiplied by.
  ACTFN_INLINE V get_gradient_factor(const SliceBlock& block, std::size_t slice) const {
    const T* d_loss = get_values<const T>(block, d_loss_index);
    return d_loss != nullptr ? load_per_slice(block, d_loss, slice) : V(this->inverse_divisor);
  }

  /// Adds the z-loss to `loss` and stores that. Returns the z-loss's derivative by log-sum-exp.
  ACTFN_INLINE V store_loss(const SliceBlock& block, std::size_t slice,
                            const LossNormalizer& normalizer, const V& log_total, V loss,
                            const Mask& is_active) const {
    V z_derivative = 0;
    if (this->z_loss != 0) {
      const V log_sum_exp = normalizer.maximum.load(slice) + log_total;
      z_derivative =
          zero_unless(is_active & is_unmasked(log_sum_exp), log_sum_exp) * this->z_loss * 2;
      loss = fma(log_sum_exp * this->z_loss, log_sum_exp, loss);
    }
    T* const losses = get_values<T>(block, loss_index);
    if (losses != nullptr) store_per_slice(block, losses, slice, zero_unless(is_active, loss));
    return z_derivative;
  }

  static ACTFN_FLATTEN ACTFN_COLD void write_zeros(SliceBlock& block) {
    T* const losses = get_values<T>(block, loss_index);
    if (losses != nullptr) fill_row<T>({losses, 0}, 0, {0, block.slice_count}, 0);
    if constexpr (HasGradient) {
      write_chunks(block, [&] {
        const std::size_t size = block.chunk.end - block.chunk.begin;
        const bool has_rows = block.layout == Layout::Row;
        const Array<T> dx = get_array<T>(block, gradient_index);
        for (std::size_t row = 0; row < (has_rows ? block.slice_count : size); ++row) {
          fill_row<T>(dx, row, {0, has_rows ? size : block.slice_count}, 0);
        }
      });
    }
  }

  ACTFN_FLATTEN ACTFN_NOINLINE void run_one_hot(SliceBlock& block, const Scores<T, false>& logits,
                                                LossNormalizer& normalizer, Labels& labels) const {
    normalizer.template sum_weights<HasGradient>();
    RatedWeightScales<T> scales;
    Statistic<T>& label_gradient = labels.logit;
    for_each_slice_batch<T>(block, [&](std::size_t slice) ACTFN_LAMBDA {
      const Mask is_active = labels.is_active(slice);
      const V target = labels.get_target(slice);
      const V logit = labels.logit.load(slice);
      const V log_total = normalizer.get_log_total(slice);
      const V loss =
          fms(target, log_total,
              normalizer.shifted.shift_and_multiply(logit, normalizer.maximum.load(slice), target));
      [[maybe_unused]] const V z_derivative =
          store_loss(block, slice, normalizer, log_total, loss, is_active);
      if constexpr (HasGradient) {
        const V total = zero_unless(is_active, normalizer.get_total(slice));
        const V factor = zero_unless(is_active, get_gradient_factor(block, slice));
        const auto make_scale = [&](const V& multiplier) ACTFN_LAMBDA {
          return WeightScale<V>::for_total(total, multiplier * this->temperature.inverse, factor);
        };
        // The label's gradient is p * z_derivative - (1 - p) * target, with 1 - p from the
        // residual.
        const V weight = normalizer.compute_weight(slice, logit);
        const V other_weight =
            select(weight >= max_weight, normalizer.get_residual(slice), total - weight);
        WeightScale<V> scale = make_scale(target);
        V gradient = 0 - scale.apply(other_weight);
        if (is_unlikely(this->z_loss != 0)) {
          gradient += make_scale(z_derivative).apply(weight);
          scale = make_scale(target + z_derivative);
        }
        label_gradient.store(slice, gradient);
        scales.store(slice, scale);
      }
    });
    if constexpr (HasGradient) {
      write_chunks(block, [&]() ACTFN_LAMBDA {
        const Array<T> dx = normalizer.get_scaled_weights(scales);
        fill_masked(block, dx, scales.scale);
        labels.visit_elements(dx, this->scores.is_identity,
                              [&](std::size_t slice, T& element)
                                  ACTFN_LAMBDA { element = label_gradient.values[slice]; });
        logits.finish_gradient(block, dx);
      });
    }
  }

  /// Calls visit(slice, index, term) for each probability that `valid` masks and that is not 0.
  template <class Visit>
  static ACTFN_INLINE void visit_masked_targets(const SliceBlock& block,
                                                const DenseTargets<T>& targets,
                                                const Visit& visit) {
    for (std::size_t slice = 0;
         !has_classes && block.ranges != nullptr && slice < block.slice_count; ++slice) {
      for (std::size_t i = get_unmasked_range(block, slice).end;
           i < block.chunk.end - block.chunk.begin; ++i) {
        if (const T term = targets.get_masked(slice, i); term != 0) visit(slice, i, term);
      }
    }
  }

  /// `labels` is null if the labels are probabilities.
  ACTFN_FLATTEN ACTFN_NOINLINE void run_dense(SliceBlock& block, const Scores<T, false>& logits,
                                              LossNormalizer& normalizer, Labels* labels) const {
    Statistic<T> uniform_target;
    for_each_slice_batch<T>(block, [&](std::size_t slice) ACTFN_LAMBDA {
      uniform_target.store(
          slice, this->smoothing / static_cast<T>(max_of<std::size_t>(block.axis_size, 1)));
    });
    for (std::size_t slice = 0; block.ranges != nullptr && slice < block.slice_count; ++slice) {
      uniform_target.values[slice] =
          this->smoothing / static_cast<T>(max_of<std::size_t>(block.ranges[slice].end, 1));
    }
    const auto get_targets = [&]() ACTFN_LAMBDA {
      const T* weights = get_values<const T>(block, weights_index);
      return DenseTargets<T>{
          &uniform_target, has_classes ? Array<const T>{} : get_array<const T>(block, labels_index),
          1 - this->smoothing, weights == nullptr ? nullptr : weights + block.chunk.begin};
    };

    // The scaled terms of the other elements and of the maxima, and the terms times the shifted
    // logits.
    Accumulator<T> sums[3];
    GradientScale<SliceBlock, T> scale(block, this->temperature.inverse);
    scale.is_careful = true;
    scale.compute_safely(
        [&]() ACTFN_LAMBDA {
          read_chunks(block, [&]() ACTFN_LAMBDA {
            const DenseTargets<T> targets = get_targets();
            add_terms(block, normalizer.get_logits(), targets, normalizer.shifted,
                      normalizer.maximum, scale.input_scale, sums);
            visit_masked_targets(block, targets,
                                 [&](std::size_t slice, std::size_t /*index*/, T term) {
                                   sums[0].values[slice] += term * scale.input_scale.values[slice];
                                   sums[2].values[slice] += term * simd::get_minus_infinity<T>();
                                 });
          });
        },
        [&](std::size_t slice) ACTFN_LAMBDA {
          if constexpr (has_classes) {
            const V term = 0 - labels->get_target(slice);
            const V logit = labels->logit.load(slice);
            const V maximum = normalizer.maximum.load(slice);
            const V scaled = term * scale.input_scale.load(slice);
            sums[0].store(slice, sums[0].load(slice) + zero_if(logit == maximum, scaled));
            sums[1].store(slice, sums[1].load(slice) + zero_unless(logit == maximum, scaled));
            sums[2].store(slice, sums[2].load(slice) +
                                     normalizer.shifted.shift_and_multiply(logit, maximum, term));
          }
          return abs(sums[0].load(slice)) + abs(sums[1].load(slice));
        });

    normalizer.template sum_weights<HasGradient>();
    CenteredGradient<T> gradient(sums);
    for_each_slice_batch<T>(block, [&](std::size_t slice) ACTFN_LAMBDA {
      const Mask is_active = has_classes ? labels->is_active(slice) : V(1) > 0;
      const V input_scale = scale.input_scale.load(slice);
      const V log_total = normalizer.get_log_total(slice);
      const V loss = sums[2].load(slice) -
                     (sums[0].load(slice) + sums[1].load(slice)) * log_total / input_scale;
      [[maybe_unused]] const V z_derivative =
          store_loss(block, slice, normalizer, log_total, loss, is_active);
      if constexpr (HasGradient) {
        // The z-loss has the gradient of one more target, on a class that has no probability.
        gradient.prepare(slice, normalizer, scale,
                         fnma(z_derivative, input_scale, sums[0].load(slice)), sums[1].load(slice),
                         get_gradient_factor(block, slice), is_active);
        if constexpr (has_classes) {
          // A dominant element's gradient already includes its label's target.
          const Mask is_dominant = (labels->logit.load(slice) == normalizer.maximum.load(slice)) &
                                   (normalizer.get_total(slice) < dominance_limit);
          const V term =
              zero_if(is_dominant, labels->get_target(slice) * scale.input_scale.load(slice));
          labels->logit.store(slice, gradient.scale_term(slice, 0 - term));
        }
      }
    });
    if constexpr (HasGradient) {
      // At a masked element, the derivative of a cap is 0.
      const bool includes_masked = this->scores.is_identity;
      write_chunks(block, [&]() ACTFN_LAMBDA {
        const Array<T> dx = normalizer.get_weights();
        const DenseTargets<T> targets = get_targets();
        gradient.write(block, dx, targets, scale.input_scale);
        if constexpr (has_classes) {
          labels->visit_elements(dx, includes_masked,
                                 [&](std::size_t slice, T& element)
                                     ACTFN_LAMBDA { element += labels->logit.values[slice]; });
        } else if (includes_masked) {
          visit_masked_targets(block, targets, [&](std::size_t slice, std::size_t index, T term) {
            const V scaled = term * scale.input_scale.values[slice];
            *dx.get_address(slice, index) += gradient.scale_one_term(slice, scaled);
          });
        }
        logits.finish_gradient(block, dx);
      });
    }
  }
};

}  // namespace detail
ACTFN_END
