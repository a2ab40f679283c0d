// Every call of every kind of functor, type-erased to one signature.
#pragma once

#include <map>

#include "support/slices.hpp"

namespace test {

/// What a call returns: parameter gradients, a mean, or nothing.
using Sums = std::vector<double>;

/// The arguments of the calls that are not arrays of S. The seed determines them.
template <class S>
struct CallData {
  CallData(const actfn::Extents& extents, bool is_masked, unsigned seed)
      : shape(extents),
        weights(make_weights(extents.length, seed)),
        prelu(weights, actfn::Per::Column),
        keep(count_elements(extents)),
        distances(make_normal_values<float>(extents.outer + extents.length, seed)) {
    std::mt19937 random(seed);
    for (std::size_t slice = 0; slice < shape.outer * shape.inner; ++slice) {
      const std::size_t length = is_masked ? 1 + random() % shape.length : shape.length;
      if (is_masked) valid.push_back(length);
      labels.push_back(static_cast<int>(random() % length));
    }
    for (std::uint8_t& byte : keep) byte = static_cast<std::uint8_t>(random() % 4 * 85);
  }

  static Floats make_weights(std::size_t count, unsigned seed) {
    Floats values = make_normal_values<float>(count, seed, 0.5);
    for (float& value : values) value = std::abs(value);
    return values;
  }

  actfn::Extents shape;
  Floats weights;
  actfn::Prelu<S> prelu;
  std::vector<std::uint8_t> keep;
  Floats distances;
  std::vector<std::size_t> valid;
  std::vector<int> labels;
};

/// The slices of `data.shape` that one call covers: all of them, or a single one.
template <class S>
struct CallRange {
  std::size_t size() const { return count_elements(shape); }
  const int* get_labels() const { return data.labels.data() + first_slice; }
  actfn::Rows get_rows() const {
    return {shape.outer, shape.length, shape.length,
            data.valid.empty() ? nullptr : data.valid.data() + first_slice};
  }
  actfn::Slices get_slices() const {
    return data.valid.empty() ? actfn::Slices(shape) : actfn::Slices(get_rows());
  }

  actfn::SoftmaxCrossEntropy<S> make_loss(float smoothing, float soft_cap, bool has_weights) const {
    return actfn::SoftmaxCrossEntropy<S>(actfn::LossOptions<S>{
        {}, smoothing, has_weights ? data.weights.data() : nullptr, 0, soft_cap});
  }

  /// Rows of up to 24 elements have no diagonals, so that they are transposed.
  actfn::AttentionSoftmax<S> make_attention(float soft_cap) const {
    actfn::AttentionOptions<S> options;
    options.scale = 0.75, options.soft_cap = soft_cap;
    options.bias = data.distances.data() + data.shape.outer - first_slice, options.bias_stride = -1;
    options.keep = data.keep.data() + first_slice * shape.length;
    if (shape.length > 24) {
      const auto row = static_cast<std::ptrdiff_t>(first_slice);
      const auto length = static_cast<std::ptrdiff_t>(shape.length);
      options.lowest_diagonal = row + length / 3 - 9, options.highest_diagonal = row + length - 9;
    }
    return actfn::AttentionSoftmax<S>(actfn::Each::Row, options);
  }

  /// Views the rows as a column-major matrix, which therefore has an inner stride.
  auto make_strided_view(S* array) const {
    using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
    const auto length = static_cast<Eigen::Index>(shape.length);
    return Eigen::Map<Eigen::MatrixX<S>, 0, Strides>(array, static_cast<Eigen::Index>(shape.outer),
                                                     length, Strides(1, length));
  }

  const CallData<S>& data;
  actfn::Extents shape;
  std::size_t first_slice;
};

template <class S>
struct ErasedCall {
  const char* name;
  /// A letter for each array, inputs first. With a value for each element: x and d are any numbers,
  /// p probabilities, l their logarithms, and Y an output. With one for each slice: s is an input
  /// and R an output.
  std::string operand_kinds;
  Sums (*run)(const CallRange<S>& range, S* const* arrays);
  /// Whether the results are divided by the number of slices.
  bool is_mean = false;
  /// Whether the call needs `inner` to be 1.
  bool needs_rows = false;
};

inline bool is_output(char kind) { return kind == 'Y' || kind == 'R'; }
inline bool is_per_slice(char kind) { return kind == 's' || kind == 'R'; }

// In `call`, r is the `CallRange` and a holds the arrays.
#define TEST_RUN(call) [](const CallRange<S>& r, S* const* a) -> Sums { return (call), Sums(); }
#define TEST_CALL(kinds, call) \
  { #call, kinds, TEST_RUN(call) }
#define TEST_ROW_CALL(kinds, call) \
  { #call, kinds, TEST_RUN(call), false, true }
#define TEST_MEAN(kinds, call)                                                           \
  {                                                                                      \
#call, kinds, [](const CallRange <S>& r, S* const* a) { return Sums{(call)}; }, true \
  }

/// The calls for a 16-bit type are the first of those for float, in the same order.
template <class S>
std::vector<ErasedCall<S>> make_erased_calls() {
  using namespace actfn;
  using Binary = SigmoidCrossEntropy<S>;
  std::vector<ErasedCall<S>> calls = {TEST_CALL("xY", Silu<S>().forward(a[0], a[1], r.size())),
                                      TEST_CALL("xY", Elu<S>().derivative(a[0], a[1], r.size())),
                                      TEST_CALL("xY",
                                                Elu<S>().second_derivative(a[0], a[1], r.size())),
                                      TEST_CALL("xdY",
                                                Elu<S>().backward(a[0], a[1], a[2], r.size())),
                                      TEST_CALL("xdY", LeakyRelu<S>().backward_from_output(
                                                           a[0], a[1], a[2], r.size())),
                                      TEST_CALL("xYY", LeakyRelu<S>().forward_with_derivative(
                                                           a[0], a[1], a[2], r.size())),
                                      {"LeakyRelu::parameter_gradients", "xp",
                                       [](const CallRange<S>& r, S* const* a) {
                                         return Sums{LeakyRelu<S>().parameter_gradients(
                                             a[0], a[1], r.size())[0]};
                                       }},

                                      TEST_CALL("xY", r.data.prelu.forward(a[0], a[1], r.shape)),
                                      TEST_CALL("xY", r.data.prelu.derivative(a[0], a[1], r.shape)),
                                      TEST_CALL("xY", r.data.prelu.second_derivative(a[0], a[1],
                                                                                     r.shape)),
                                      TEST_CALL("xdY",
                                                r.data.prelu.backward(a[0], a[1], a[2], r.shape)),
                                      TEST_CALL("xdY", r.data.prelu.backward_from_output(
                                                           a[0], a[1], a[2], r.shape)),
                                      TEST_CALL("xYY", r.data.prelu.forward_with_derivative(
                                                           a[0], a[1], a[2], r.shape)),
                                      {"Prelu::parameter_gradients", "xd",
                                       [](const CallRange<S>& r, S* const* a) {
                                         const Eigen::VectorXf gradients =
                                             r.data.prelu.parameter_gradients(a[0], a[1], r.shape);
                                         return Sums(gradients.data(),
                                                     gradients.data() + gradients.size());
                                       }},

                                      TEST_CALL("xpY",
                                                Binary(2).forward(a[0], a[1], a[2], r.size())),
                                      TEST_CALL("xpdY", Binary(2).backward(a[0], a[1], a[2], a[3],
                                                                           r.size())),
                                      TEST_MEAN("xp", Binary(2).mean(a[0], a[1], r.size())),
                                      TEST_MEAN("xpY", Binary(2).mean_with_derivative(
                                                           a[0], a[1], a[2], r.size())),

                                      TEST_CALL("xY",
                                                Softmax<S>().forward(a[0], a[1], r.get_slices())),
                                      TEST_CALL("xdY", Softmax<S>(0.5).backward(a[0], a[1], a[2],
                                                                                r.get_slices())),
                                      TEST_CALL("pdY", Softmax<S>().backward_from_output(
                                                           a[0], a[1], a[2], r.get_slices())),
                                      TEST_CALL("xY", LogSoftmax<S>(2).forward(a[0], a[1],
                                                                               r.get_slices())),
                                      TEST_CALL("xpY", LogSoftmax<S>().backward(a[0], a[1], a[2],
                                                                                r.get_slices())),
                                      TEST_CALL("lpY", LogSoftmax<S>().backward_from_output(
                                                           a[0], a[1], a[2], r.get_slices())),
                                      TEST_CALL("xR",
                                                LogSumExp<S>().forward(a[0], a[1], r.get_slices())),
                                      TEST_CALL("xsY", LogSumExp<S>().backward(a[0], a[1], a[2],
                                                                               r.get_slices())),
                                      TEST_CALL("xY",
                                                Hardmax<S>().forward(a[0], a[1], r.get_slices())),

                                      TEST_CALL("xR", r.make_loss(0, 4, true)
                                                          .forward(a[0], r.get_labels(), a[1],
                                                                   r.get_slices())),
                                      TEST_CALL("xRY", r.make_loss(0.125, 0, true)
                                                           .forward_with_derivative(
                                                               a[0], r.get_labels(), a[1], a[2],
                                                               r.get_slices())),
                                      TEST_CALL("xsY", r.make_loss(0, 4, false)
                                                           .backward(a[0], r.get_labels(), a[1],
                                                                     a[2], r.get_slices())),
                                      TEST_CALL("xpsY", r.make_loss(0.125, 0, true)
                                                            .backward(a[0], a[1], a[2], a[3],
                                                                      r.get_slices())),
                                      TEST_MEAN(
                                          "xp",
                                          r.make_loss(0, 4, true).mean(a[0], a[1], r.get_slices())),
                                      TEST_MEAN("xY",
                                                r.make_loss(0, 0, false)
                                                    .mean_with_derivative(a[0], r.get_labels(),
                                                                          a[1], r.get_slices())),

                                      TEST_ROW_CALL("xY", r.make_attention(4).forward(
                                                              a[0], a[1], r.get_rows())),
                                      TEST_ROW_CALL("xdY", r.make_attention(4).backward(
                                                               a[0], a[1], a[2], r.get_rows())),
                                      TEST_ROW_CALL("pdY", r.make_attention(0).backward_from_output(
                                                               a[0], a[1], a[2], r.get_rows())),
                                      {"AttentionSoftmax::forward_block", "xY",
                                       [](const CallRange<S>& r, S* const* a) {
                                         Floats maximum(r.shape.outer, 2), total(r.shape.outer, 1),
                                             rescale(r.shape.outer);
                                         r.make_attention(0).forward_block(a[0], a[1], r.get_rows(),
                                                                           maximum, total, rescale);
                                         Sums sums(3);
                                         for (std::size_t i = 0; i < r.shape.outer; ++i) {
                                           sums[0] += maximum[i], sums[1] += total[i],
                                               sums[2] += rescale[i];
                                         }
                                         return sums;
                                       },
                                       false, true}};
  if constexpr (std::is_same_v<S, float>) {
    calls.insert(
        calls.end(),
        {TEST_CALL("xdY", Gated<Silu<S>>().forward(a[0], a[1], a[2], r.size())),
         TEST_CALL("xdlYY", Gated<Silu<S>>().backward(a[0], a[1], a[2], a[3], a[4], r.size())),
         TEST_ROW_CALL("xY",
                       Silu<S>().forward(r.make_strided_view(a[0]), r.make_strided_view(a[1]))),
         TEST_ROW_CALL("xY", Softmax<S>(Each::Row).forward(r.make_strided_view(a[0]),
                                                           r.make_strided_view(a[1])))});
  }
  return calls;
}

#undef TEST_RUN
#undef TEST_CALL
#undef TEST_ROW_CALL
#undef TEST_MEAN

}  // namespace test
