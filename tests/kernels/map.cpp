// The elementwise loop at every length, alignment and stride.
#include "support/functor_under_test.hpp"

namespace test::kernels_map {

using namespace actfn;
using Eigen::Index;

TEMPLATE_TEST_CASE("every length and offset matches the scalar call, and writes nothing else", "",
                   float, double, half, bfloat16) {
  using S = TestType;
  constexpr std::size_t max_length = 620;
  const auto x = make_normal_values<S>(max_length + 32, 1);
  const S sentinel = narrow<S>(-77);
  for (const auto& f : get_functors<S>()) {
    std::vector<S> scalar_results(x.size());
    std::transform(x.begin(), x.end(), scalar_results.begin(), f.scalar_forward);
    // All functors share the loop, so only the first is checked at every offset.
    const bool is_exhaustive = &f == get_functors<S>().data();
    for (std::size_t n = 0; n <= max_length; n += n < 70 || (is_exhaustive && n < 200) ? 1 : 61) {
      for (std::size_t offset = is_exhaustive ? 0 : n % 16; offset < 16;
           offset += is_exhaustive ? 1 : 16) {
        std::vector<S> y(n + 48, sentinel);
        std::vector<S> expected = y;
        f.forward(x.data() + 16 - offset, y.data() + offset + 1, n);
        std::copy_n(scalar_results.data() + 16 - offset, n, expected.data() + offset + 1);
        if (!forms_agree(y, expected)) FAIL(f.name << ", n = " << n << ", offset " << offset);
      }
    }
  }
  SUCCEED();
}

TEMPLATE_TEST_CASE("buffers may begin or end at a guard page", "", float, double, half, bfloat16) {
  using S = TestType;
  GuardedBuffer first(8000), second(8000), third(8000);
  const Sptlu<S> f;
  for (std::size_t n = 0; n < 600; n += n < 140 ? 1 : 37) {
    const auto values = make_normal_values<S>(n, 1);
    std::vector<S> expected(n);
    f.backward(values.data(), values.data(), expected.data(), n);
    for (const bool at_end : {true, false}) {
      S* x = first.copy_in(values, at_end);
      S* dy = second.copy_in(values, at_end);
      S* dx = third.copy_in(values, at_end);
      f.backward(x, dy, dx, n);
      REQUIRE(same_bits(dx, expected.data(), n));
      REQUIRE(f.parameter_gradients(x, dy, n) ==
              f.parameter_gradients(values.data(), values.data(), n));
    }
  }
  f.forward(nullptr, nullptr, 0);
}

TEMPLATE_TEST_CASE("an inner stride of 2 reads and writes only every second element", "", float,
                   double) {
  using StridedMap = Eigen::Map<Eigen::ArrayX<TestType>, 0, Eigen::InnerStride<2>>;
  GuardedBuffer first(4096), second(4096);
  for (std::size_t n = 1; n < 70; ++n) {
    const auto values = make_normal_values<TestType>(2 * n - 1, 1);
    auto expected = values;
    for (std::size_t i = 0; i < values.size(); i += 2) expected[i] = Tanh<TestType>()(values[i]);
    TestType* const y = second.copy_in(values, true);
    StridedMap(y, static_cast<Index>(n)) =
        Tanh<TestType>()(StridedMap(first.copy_in(values, true), static_cast<Index>(n)));
    INFO(n << " elements");
    REQUIRE(forms_agree(y, expected.data(), expected.size()));
  }
}

#if SIZE_MAX > UINT32_MAX
TEST_CASE("a call handles more than 2^32 elements", "[.huge]") {
  std::vector<bfloat16> x((std::size_t{1} << 32) + 37, bfloat16(0.F));
  x.back() = bfloat16(-100.F);
  Sigmoid<bfloat16>().forward(x.data(), x.data(), x.size());
  CHECK(std::all_of(x.begin(), x.end() - 1, [](bfloat16 y) { return widen<float>(y) == 0.5F; }));
  CHECK(widen<float>(x.back()) == 0);
  CHECK(Srelu<bfloat16>(0, 1, 0, 0).parameter_gradients(x.data(), x.data(), x.size())[2] ==
        0x1p31F);
  x.back() = bfloat16(200.F);
  Softmax<bfloat16>().forward(x.data(), x.data(), x.size());
  CHECK(widen<float>(x.back()) == 1);
  CHECK(widen<float>(x[std::size_t{1} << 32]) == 0);
}
#endif

}  // namespace test::kernels_map
