// The gradient of softmax from its output: dx_i = rate * y_i (dy_i - sum of y_j dy_j).
//
// If one element dominates, its dy is subtracted from every dy. That changes no result, since the y
// add up to 1, and leaves nothing to cancel in the dominant element's own.
#pragma once

#include "actfn/softmax/gradient_scale.hpp"

ACTFN_BEGIN
namespace detail {

/// At most one probability of a slice is above this, and 1 - p cancels little for one below it.
inline constexpr double dominant_probability = 0.5625;

template <class T>
struct GradientInputs {
  template <class Cursor, class V = typename Cursor::V>
  ACTFN_INLINE V load_dy(const Cursor& cursor, const V& probability, const V& input_scale) const {
    if (is_rare_case(is_careful))
      return multiply_if(probability != 0, cursor.load(dy), input_scale);
    return cursor.load(dy);
  }

  Array<const T> y;
  Array<const T> dy;
  bool is_careful;
};

/// Sums y * dy and y over the elements up to `threshold`, and dy over the one above it.
template <class Block, class T>
ACTFN_INLINE void add_gradient_sums(const Block& block, const GradientInputs<T> inputs, T threshold,
                                    const Statistic<T>& input_scale, Accumulator<T> (&sums)[3]) {
  const auto body = [=](const auto& cursor, const auto& scale) ACTFN_LAMBDA {
    const auto y = cursor.load(inputs.y);
    const auto dy = inputs.load_dy(cursor, y, scale);
    const auto is_dominant = y > threshold;
    const auto other_y = zero_if(is_dominant, y);
    return simd::make_pack_array(other_y * dy, other_y, zero_unless(is_dominant, dy));
  };
  run_sum_pass(block, sums, body, input_scale);
}

template <class Block, class T>
ACTFN_INLINE void write_gradient(const Block& block, const GradientInputs<T> inputs, Array<T> dx,
                                 const Statistic<T>& input_scale, const Statistic<T>& dominant_dy,
                                 const Statistic<T>& mean, const Statistic<T>& output_scale) {
  const auto body = [=](const auto& cursor, const auto& scale, const auto& origin,
                        const auto& slice_mean, const auto& final_scale) ACTFN_LAMBDA {
    const auto y = cursor.load(inputs.y);
    // Adding 0 turns -0 into +0.
    cursor.store(
        dx, fma(y * ((inputs.load_dy(cursor, y, scale) - origin) - slice_mean), final_scale, 0));
  };
  run_pass<T>(block, body, input_scale, dominant_dy, mean, output_scale);
}

template <class T>
struct SoftmaxGradient {
  /// get_y() returns the probabilities of the current chunk. finish(dx) may adjust its gradient.
  template <class Block, class GetY, class Finish>
  ACTFN_INLINE void write(Block& block, const GetY& get_y, const Finish& finish) const {
    using V = simd::Vector<T>;
    GradientScale<Block, T> scale(block, rate);
    const auto get_inputs = [&]() ACTFN_LAMBDA {
      return GradientInputs<T>{get_y(), get_array<const T>(block, dy_index), scale.is_careful};
    };
    Accumulator<T> sums[3];
    const Statistic<T>& dominant_dy = sums[2];
    Statistic<T> mean;
    Statistic<T> output_scale;
    scale.compute_safely(
        [&]() ACTFN_LAMBDA {
          read_chunks(block, [&]() ACTFN_LAMBDA {
            add_gradient_sums(block, get_inputs(), threshold, scale.input_scale, sums);
          });
        },
        [&](std::size_t slice) ACTFN_LAMBDA {
          V others = sums[1].load(slice);
          if (sink_probability != nullptr) others += sink_probability->load(slice);
          const V slice_mean = fnma(dominant_dy.load(slice), others, sums[0].load(slice));
          mean.store(slice, slice_mean);
          output_scale.store(slice, scale.get_output_scale(slice));
          return abs(dominant_dy.load(slice)) + abs(slice_mean);
        });
    write_chunks(block, [&]() ACTFN_LAMBDA {
      const Array<T> dx = get_array<T>(block, dx_index);
      write_gradient(block, get_inputs(), dx, scale.input_scale, dominant_dy, mean, output_scale);
      finish(dx);
      fill_masked(block, dx, mean);
    });
  }

  /// The same from the logits, whose `normalizer` has stored the weights in a work array.
  template <class Block, class Normalizer, class Scales, class Finish>
  ACTFN_INLINE void write_from_weights(Block& block, Normalizer& normalizer, const Scales& scales,
                                       const Finish& finish) const {
    if (block.keeps_output) {
      read_chunks(block, [&]() ACTFN_LAMBDA { normalizer.get_scaled_weights(scales); });
    }
    const auto get_y = [&]() ACTFN_LAMBDA {
      return (block.keeps_output ? normalizer.get_output() : normalizer.get_scaled_weights(scales))
          .as_const();
    };
    write(block, get_y, finish);
  }

  std::size_t dy_index;
  std::size_t dx_index;
  T rate;
  /// An element with a larger probability is dominant.
  T threshold = dominant_probability;
  /// Null, or the probability of one more element, whose dy is 0.
  const Statistic<T>* sink_probability = nullptr;
};

}  // namespace detail
ACTFN_END
