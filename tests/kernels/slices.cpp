// The row and column loops: a slice's bits are independent of its neighbours.
#include "support/slice_calls.hpp"

namespace test::kernels_slices {

using namespace actfn;

constexpr std::size_t outer_size = 2;
/// This many strided slices fill whole batches on every instruction set.
constexpr std::size_t full_inner_size = 64;

/// Keeps the first `inner_size` of every `full_inner_size` elements.
template <class S>
std::vector<S> keep_first_slices(const std::vector<S>& all, std::size_t inner_size) {
  std::vector<S> kept;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i % full_inner_size < inner_size) kept.push_back(all[i]);
  }
  return kept;
}

template <class S>
struct SliceInputs {
  std::vector<S> x, dy, probabilities;
  std::vector<int> labels;
  Extents shape;

  SliceInputs with_inner_size(std::size_t inner_size) const {
    return {keep_first_slices(x, inner_size), keep_first_slices(dy, inner_size),
            keep_first_slices(probabilities, inner_size), keep_first_slices(labels, inner_size),
            Extents{outer_size, shape.length, inner_size}};
  }
};

template <class S>
SliceInputs<S> make_inputs(std::size_t length) {
  const std::size_t n = outer_size * length * full_inner_size;
  SliceInputs<S> all{make_normal_values<S>(n, 1), make_normal_values<S>(n, 2), std::vector<S>(n),
                     std::vector<int>(outer_size * full_inner_size),
                     Extents{outer_size, length, full_inner_size}};
  std::mt19937 random(3);
  for (int& label : all.labels) label = static_cast<int>(random() % length);
  all.labels[1] = -100;
  all.labels[2] = static_cast<int>(length) - 1;
  all.x[full_inner_size * 5] = all.x[full_inner_size * 6] = all.x[full_inner_size * 40] =
      narrow<S>(20);                                          // A tie for Hardmax.
  all.x[full_inner_size * (length - 1) + 1] = narrow<S>(30);  // A dominant element.
  Softmax<S>().forward(all.x, all.probabilities, all.shape);
  return all;
}

/// Returns the outputs of every kind of call.
template <class S>
std::vector<std::vector<S>> compute_results(const SliceInputs<S>& inputs) {
  GuardedBuffer buffer(inputs.x.size() * sizeof(S));
  const S* const x = buffer.copy_in(inputs.x, true);
  std::vector<std::vector<S>> all;
  all.reserve(16);
  const auto add_per_element_output = [&] { return all.emplace_back(inputs.x.size()).data(); };
  const auto add_per_slice_output = [&] { return all.emplace_back(inputs.labels.size()).data(); };
  Softmax<S>().forward(x, add_per_element_output(), inputs.shape);
  Softmax<S>().backward(x, inputs.dy.data(), add_per_element_output(), inputs.shape);
  Softmax<S>().backward_from_output(inputs.probabilities.data(), inputs.dy.data(),
                                    add_per_element_output(), inputs.shape);
  LogSoftmax<S>(2).forward(x, add_per_element_output(), inputs.shape);
  Hardmax<S>().forward(x, add_per_element_output(), inputs.shape);
  LogSumExp<S>().forward(x, add_per_slice_output(), inputs.shape);

  std::vector<RealOf<S>> weights = make_normal_values<RealOf<S>>(inputs.shape.length, 4);
  for (auto& weight : weights) weight = std::abs(weight);
  LossOptions<S> options;
  options.label_smoothing = 0.125;
  options.class_weights = weights.data();
  S* loss = add_per_slice_output();
  SoftmaxCrossEntropy<S>(options).forward_with_derivative(x, inputs.probabilities.data(), loss,
                                                          add_per_element_output(), inputs.shape);
  options.ignore_index = -100;
  loss = add_per_slice_output();
  SoftmaxCrossEntropy<S>(options).forward_with_derivative(x, inputs.labels.data(), loss,
                                                          add_per_element_output(), inputs.shape);
  return all;
}

TEMPLATE_TEST_CASE("long strided slices have the same bits for any inner size", "", float, double,
                   bfloat16) {
  for (const std::size_t length : {std::size_t{64}, std::size_t{97}}) {
    const auto inputs = make_inputs<TestType>(length);
    const auto expected = compute_results(inputs);
    for (const int inner_size : {2, 3, 5, 7, 8, 10, 15, 17}) {
      const auto kept = static_cast<std::size_t>(inner_size);
      const auto actual = compute_results(inputs.with_inner_size(kept));
      for (std::size_t i = 0; i < actual.size(); ++i) {
        INFO("result " << i << " of " << length << " x " << inner_size);
        REQUIRE(same_bits(actual[i], keep_first_slices(expected[i], kept)));
      }
    }
  }
}

TEST_CASE("a slice's bits are independent of its address and of the other slices") {
  GuardedBuffer first(40000), second(40000), third(40000);
  for (const Extents& shape : get_slice_shapes()) {
    const auto x = make_logits<float>(shape, 1);
    const auto dy = make_normal_values<float>(x.size(), 2);
    for (const SliceCall& call : get_slice_calls()) {
      INFO("call " << &call - get_slice_calls().data() << " on " << shape.outer << " x "
                   << shape.length << " x " << shape.inner);
      const Floats expected = run_slice_call(call, x, dy, shape);
      for (const bool at_end : {true, false}) {
        float* out = third.copy_in(x, at_end);
        call(first.copy_in(x, at_end), second.copy_in(dy, at_end), out, shape);
        REQUIRE(same_bits(out, expected.data(), expected.size()));
      }
      for (std::size_t slice = 0; slice < shape.outer * shape.inner; ++slice) {
        // A strided slice is duplicated, so that it stays strided.
        const Extents single_shape{1, shape.length, std::min<std::size_t>(shape.inner, 2)};
        const auto extract = [&](const Floats& tensor) {
          Floats extracted;
          for (const float element : extract_slice<float>(tensor, shape, slice))
            extracted.insert(extracted.end(), single_shape.inner, element);
          return extracted;
        };
        if (!same_bits(run_slice_call(call, extract(x), extract(dy), single_shape),
                       extract(expected)))
          FAIL("slice " << slice);
      }
    }
  }
}

}  // namespace test::kernels_slices
