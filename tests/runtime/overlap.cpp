// Calls on buffers whose inputs and outputs overlap.
#include "support/functor_under_test.hpp"
#include "support/slice_calls.hpp"

namespace test::runtime_overlap {

using namespace actfn;

TEMPLATE_TEST_CASE("an elementwise call with any overlap matches separate buffers", "", float,
                   double) {
  using T = TestType;
  std::mt19937 random(4);
  for (int trial = 0; trial < 600; ++trial) {
    const auto& f = get_functors<T>()[random() % get_functors<T>().size()];
    const std::size_t n = random() % (trial % 2 == 0 ? 40 : 700);
    const auto draw_offset = [&] { return random() % 3 == 0 ? n / 2 : random() % (n + 1); };
    const std::size_t x = draw_offset(), dy = draw_offset(), out = draw_offset();
    const auto original = make_normal_values<T>(3 * n + 1, static_cast<unsigned>(trial));
    INFO(f.name << ", n = " << n << ", at " << x << ", " << dy << " and " << out);

    auto memory = original, expected = original;
    f.backward(&memory[x], &memory[dy], &memory[out], n);
    f.backward(&original[x], &original[dy], &expected[out], n);
    REQUIRE(forms_agree(memory, expected));

    memory = expected = original;
    f.forward_with_derivative(&memory[x + dy], &memory[out], &memory[out + n], n);
    f.forward_with_derivative(&original[x + dy], &expected[out], &expected[out + n], n);
    REQUIRE(forms_agree(memory, expected));
  }
}

TEST_CASE(
    "a slice call with any overlap matches separate buffers, and does not allocate in place") {
  for (const Extents& shape : get_slice_shapes()) {
    const std::size_t n = count_elements(shape);
    const auto original = make_normal_values<float>(n + 9, 1);
    for (const SliceCall& call : get_slice_calls()) {
      for (const std::size_t out : {0U, 4U, 5U, 8U}) {
        auto memory = original, expected = original;
        const std::size_t dy = out == 4 ? 4 : 8;
        const std::size_t allocation_count =
            count_allocations([&] { call(&memory[4], &memory[dy], &memory[out], shape); });
        call(&original[4], &original[dy], &expected[out], shape);
        REQUIRE(same_bits(memory, expected));
        REQUIRE(allocation_count <= (out == 4 ? 0U : 1U));
      }
    }
  }
}

TEST_CASE("a loss with overlapping buffers matches separate buffers") {
  const Extents shape{40, 6, 1};
  const auto x = make_normal_values<float>(240, 1);
  const std::vector<int> labels(40, 2);
  Floats losses(40), gradient(240), memory = x;
  const SoftmaxCrossEntropy<> entropy;
  entropy.forward_with_derivative(x, labels, losses, gradient, shape);
  memory.resize(300);
  entropy.forward_with_derivative(memory.data(), labels.data(), &memory[3], &memory[50], shape);
  CHECK((same_bits(&memory[3], losses.data(), 40) && same_bits(&memory[50], gradient.data(), 240)));
}

}  // namespace test::runtime_overlap
