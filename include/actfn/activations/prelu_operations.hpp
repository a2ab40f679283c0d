// The operations of `Prelu`.
#pragma once

#include "actfn/activations/leaky_relu.hpp"
#include "actfn/softmax/gradient_scale.hpp"

ACTFN_BEGIN
namespace detail {

/// One of `LeakyRelu`'s operations, with the slopes as its last input.
template <template <class> class Operation, class Leaky = Operation<kernels::LeakyRelu<float>>>
struct WithSlopes : MapOperation<Leaky::input_count + 1, Leaky::output_count> {
  static constexpr const char* get_name() { return "Prelu"; }
  static constexpr const char* operand_names =
      Leaky::input_count == 2 ? "x dy slopes dx" : "x slopes y d";
  static constexpr bool is_cheap = true;
  static constexpr Role get_role(std::size_t operand_index) {
    return operand_index == Leaky::input_count ? Role::Parameter : Role::Element;
  }

  template <class V>
  ACTFN_INLINE auto operator()(const V& x, const V& slope) const {
    const kernels::LeakyRelu<V> kernel = {{}, slope};
    return Operation<kernels::LeakyRelu<V>>(kernel)(x);
  }
  template <class V>
  ACTFN_INLINE V operator()(const V& x, const V& dy, const V& slope) const {
    const kernels::LeakyRelu<V> kernel = {{}, slope};
    return Operation<kernels::LeakyRelu<V>>(kernel)(x, dy);
  }
};

/// Sums dy * min(x, 0) over each slice.
template <class T>
struct SlopeGradients : SliceOperation<T, 2, Role::Element, Role::Element, Role::PerSlice> {
  static constexpr const char* get_name() { return "Prelu"; }
  static constexpr const char* operand_names = "x dy gradients";

  ACTFN_INLINE void run(SliceBlock& block) const {
    GradientScale<SliceBlock, T> scale(block, 1);
    scale.is_careful = true;
    Accumulator<T> sums[1];
    const auto add_products = [&]() ACTFN_LAMBDA {
      const Array<const T> x = get_array<const T>(block, 0);
      const Array<const T> dy = get_array<const T>(block, 1);
      const auto body = [=](const auto& cursor, const auto& input_scale) ACTFN_LAMBDA {
        return simd::make_pack_array(math::times_unless_zero(min_propagate_nan(cursor.load(x), 0),
                                                             cursor.load(dy) * input_scale));
      };
      run_sum_pass(block, sums, body, scale.input_scale);
    };
    scale.compute_safely([&]() ACTFN_LAMBDA { read_chunks(block, add_products); },
                         [&](std::size_t slice) ACTFN_LAMBDA {
                           const auto sum = sums[0].load(slice);
                           store_per_slice(block, get_values<T>(block, 2), slice,
                                           sum * scale.get_output_scale(slice));
                           return sum;
                         },
                         T{WideSum::scale_factor});
  }
};

/// Fills tiles with the slopes of a tensor whose rows each have one: row r has slopes[r % count].
template <class T>
struct RowSlopes {
  ACTFN_FLATTEN void operator()(std::size_t first_row, std::size_t /*first_column*/,
                                const StridedView& tile) const {
    std::size_t index = first_row % count;
    for (std::size_t row = 0; row < tile.row_count; ++row) {
      copy_strided(reinterpret_cast<T*>(tile.get_address(row, 0)), 1, slopes + index, 0,
                   tile.column_count);
      if (++index == count) index = 0;
    }
  }

  const T* slopes;
  std::size_t count;
};

}  // namespace detail
ACTFN_END
