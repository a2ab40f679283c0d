#pragma once

#include "actfn/softmax/centered_gradient.hpp"
#include "actfn/softmax/differentiable_functor.hpp"

ACTFN_BEGIN
namespace detail {

/// y = (x - maximum) / temperature - log(total). Two subtractions keep the digits of a small log.
template <class T, Accuracy A>
struct LogSoftmaxForward : UnaryOperation<T> {
  static constexpr const char* get_name() { return "LogSoftmax"; }
  static constexpr const char* operand_names = "x y";

  template <class Block>
  ACTFN_INLINE void run(Block& block) const {
    InputLogits<T> logits;
    Normalizer<Block, T, A, 2> normalizer(block, 1, this->temperature, logits);
    normalizer.find_maximum();
    prefetch_output_if_idle<T>(block, 1);
    normalizer.template sum_weights<false>();
    Statistic<T> log_total;
    for_each_slice_batch<T>(block, [&](std::size_t slice) ACTFN_LAMBDA {
      log_total.store(slice, normalizer.get_log_total(slice));
    });
    const ShiftedLogits<T> shifted = normalizer.shifted;
    write_chunks(block, [&]() ACTFN_LAMBDA {
      const Array<const T> x = normalizer.get_logits();
      const Array<T> y = normalizer.get_output();
      const auto body = [=](const auto& cursor, const auto& maximum,
                            const auto& subtrahend) ACTFN_LAMBDA {
        cursor.store(y, shifted.shift_and_subtract(cursor.load(x, get_origin(maximum)), maximum,
                                                   subtrahend));
      };
      run_pass<T>(block, body, normalizer.maximum, log_total);
      fill_masked(block, y, log_total, simd::get_minus_infinity<T>());
    });
  }
};

/// dx = (dy - p * sum(dy)) / temperature.
template <class T>
struct LogSoftmaxBackward : BinaryOperation<T> {
  static constexpr const char* get_name() { return "LogSoftmax"; }
  static constexpr const char* operand_names = "x dy dx";
  static constexpr bool needs_work_array() { return true; }

  /// dy, or 0 for a masked element. Beside an element at +inf, every finite one is masked.
  struct Terms {
    template <class Cursor, class V>
    ACTFN_INLINE V load(const Cursor& cursor, const V& maximum) const {
      const V lowest = get_lowest<V>();
      return zero_unless(not_less(cursor.load(x), select(maximum > -lowest, maximum, lowest)),
                         cursor.load(dy));
    }

    const Statistic<T>* parameter;
    Array<const T> x;
    Array<const T> dy;
  };

  ACTFN_INLINE void run(SliceBlock& block) const {
    using V = simd::Vector<T>;
    InputLogits<T> logits;
    Normalizer<SliceBlock, T, Accuracy::Full, 2> normalizer(block, 2, this->temperature, logits);
    normalizer.find_maximum();
    const auto get_terms = [&]() ACTFN_LAMBDA {
      return Terms{&normalizer.maximum, normalizer.get_logits(), get_array<const T>(block, 1)};
    };
    GradientScale<SliceBlock, T> scale(block, this->temperature.inverse);
    scale.is_careful = true;
    Accumulator<T> sums[2];
    scale.compute_safely(
        [&]() ACTFN_LAMBDA {
          read_chunks(block, [&]() ACTFN_LAMBDA {
            add_terms(block, normalizer.get_logits(), get_terms(), normalizer.shifted,
                      normalizer.maximum, scale.input_scale, sums);
          });
        },
        [&](std::size_t slice)
            ACTFN_LAMBDA { return abs(sums[0].load(slice)) + abs(sums[1].load(slice)); });
    normalizer.template sum_weights<true>();
    CenteredGradient<T> gradient(sums);
    for_each_slice_batch<T>(block, [&](std::size_t slice) ACTFN_LAMBDA {
      gradient.prepare(slice, normalizer, scale, sums[0].load(slice), sums[1].load(slice), 1,
                       V(1) > 0);
    });
    write_chunks(block, [&]() ACTFN_LAMBDA {
      gradient.write(block, normalizer.get_weights(), get_terms(), scale.input_scale);
    });
  }
};

/// The same with p = e^y. For a dominant element 1 - p is -expm1(y), so the sums need no
/// exponential.
template <class T, Accuracy A>
struct LogSoftmaxBackwardFromOutput : BinaryOperation<T> {
  static constexpr const char* get_name() { return "LogSoftmax"; }
  static constexpr const char* operand_names = "y dy dx";

  template <class Block>
  ACTFN_INLINE void run(Block& block) const {
    using V = simd::Vector<T>;
    GradientScale<Block, T> scale(block, this->temperature.inverse);
    scale.is_careful = true;
    Accumulator<T> sums[3];
    Statistic<T> dy_sum;
    Statistic<T> dominant_value;
    Statistic<T> output_scale;
    scale.compute_safely(
        [&]() ACTFN_LAMBDA {
          read_chunks(block, [&]() ACTFN_LAMBDA { add_sums(block, scale.input_scale, sums); });
        },
        [&](std::size_t slice) ACTFN_LAMBDA {
          const V other_dy = sums[0].load(slice);
          const V dominant_y = sums[2].load(slice);  // NaN if any y is.
          const V all_dy = other_dy + sums[1].load(slice);
          dy_sum.store(slice, propagate_nan(dominant_y, all_dy));
          // dy (1 - p) - p * other_dy = -expm1(y) * all_dy - other_dy.
          dominant_value.store(slice, fnma(math::expm1_nonpositive(dominant_y), all_dy, -other_dy));
          output_scale.store(slice, scale.get_output_scale(slice));
          return all_dy;
        });
    write_chunks(block, [&]() ACTFN_LAMBDA {
      write_gradient(block, scale.input_scale, dy_sum, dominant_value, output_scale);
    });
  }

 private:
  /// About the logarithm of 0.5625.
  static constexpr double dominant_log = -0.575;

  /// Sums dy over the other elements, and dy and y over the dominant one.
  template <class Block>
  static ACTFN_INLINE void add_sums(Block& block, const Statistic<T>& input_scale,
                                    Accumulator<T> (&sums)[3]) {
    const Array<const T> y = get_array<const T>(block, 0);
    const Array<const T> dy = get_array<const T>(block, 1);
    const auto body = [=](const auto& cursor, const auto& scale) ACTFN_LAMBDA {
      const auto log_p = cursor.load(y);
      const auto is_dominant = not_less(log_p, dominant_log);
      const auto term = multiply_if(is_unmasked(log_p), cursor.load(dy), scale);
      return simd::make_pack_array(zero_if(is_dominant, term), zero_unless(is_dominant, term),
                                   zero_unless(is_dominant, log_p));
    };
    run_sum_pass(block, sums, body, input_scale);
  }

  template <class Block>
  static ACTFN_INLINE void write_gradient(Block& block, const Statistic<T>& input_scale,
                                          const Statistic<T>& dy_sum,
                                          const Statistic<T>& dominant_value,
                                          const Statistic<T>& output_scale) {
    constexpr auto precision =
        A == Accuracy::Full ? simd::Precision::Full : simd::Precision::Reduced;
    const Array<const T> y = get_array<const T>(block, 0);
    const Array<const T> dy = get_array<const T>(block, 1);
    const Array<T> dx = get_array<T>(block, 2);
    const auto body = [=](const auto& cursor, const auto& scale, const auto& sum,
                          const auto& dominant, const auto& final_scale) ACTFN_LAMBDA {
      using V = std::decay_t<decltype(scale)>;
      const V log_p = cursor.load(y);
      const auto in_range_mask = not_less(log_p, math::underflow<T>());
      using Exponential = math::Exponential<V, std::ratio<1>, precision>;
      const V p = zero_unless(in_range_mask,
                              Exponential::template where<true>(in_range_mask, log_p).value());
      const V term = multiply_if(is_unmasked(log_p), cursor.load(dy), scale);
      cursor.store(dx, select(log_p >= dominant_log, dominant, fnma(p, sum, term)) * final_scale);
    };
    run_pass<T>(block, body, input_scale, dy_sum, dominant_value, output_scale);
    fill_masked(block, dx, dy_sum);
  }
};

}  // namespace detail

/// The logarithm of `Softmax`, accurate also where that is close to 1 or underflows.
template <class T = float, Accuracy A = Accuracy::Full>
struct LogSoftmax
    : detail::DifferentiableFunctor<T, detail::LogSoftmaxForward<RealOf<T>, A>,
                                    detail::LogSoftmaxBackward<RealOf<T>>,
                                    detail::LogSoftmaxBackwardFromOutput<RealOf<T>, A>> {
  using LogSoftmax::DifferentiableFunctor::DifferentiableFunctor;
};
ACTFN_DEDUCE_FLOAT(LogSoftmax);

ACTFN_END
