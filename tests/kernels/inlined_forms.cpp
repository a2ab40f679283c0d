// The forms that are inlined into the caller: scalars, batches, short calls and Eigen expressions.
// This file is optimised, because the optimiser must not change their bits.
#include "support/common.hpp"
#include "support/functor_list.hpp"
#include "support/modes.hpp"

namespace test::kernels_inlined_forms {

using namespace actfn;
using namespace Eigen;

/// Not a template, so that it is compiled once for all functors.
void check_short_calls(const char* label, const std::function<float(float)>& scalar_forward,
                       const std::function<void(const float*, float*, std::size_t)>& forward) {
  INFO(label);
  const Floats x = make_normal_values<float>(300, 1);
  Floats expected(x.size());
  std::transform(x.begin(), x.end(), expected.begin(), scalar_forward);
  for (std::size_t n = 0; n <= x.size(); n += n < 70 ? 1 : 23) {
    CAPTURE(n);
    Floats actual(n);
    std::feclearexcept(FE_ALL_EXCEPT);
    forward(x.data(), actual.data(), n);
    REQUIRE((fast_math || std::fetestexcept(FE_INVALID | FE_DIVBYZERO) == 0));
    REQUIRE(forms_agree(actual.data(), expected.data(), n));
  }
}

TEST_CASE("the inlined scalar and short calls of every functor match its kernel") {
  for_each_functor_in_both_tiers<float>(
      [](const auto& f, const auto& /*make_reference*/, const FunctionMetadata& metadata) {
        check_short_calls(
            metadata.label, [&](float x) { return f(x); },
            [&](const float* x, float* y, std::size_t n) { f.forward(x, y, n); });
      });
}

TEST_CASE("a batch call matches the scalar call in each lane") {
  using Batch = xsimd::batch<float>;
  const Sigmoid<float> f;
  const auto x = make_normal_values<float>(Batch::size, 1);
  const Batch y = f(Batch::load_unaligned(x.data()));
  const Batch dx = f.backward(Batch::load_unaligned(x.data()), y);
  for (std::size_t i = 0; i < x.size(); ++i) {
    CHECK(y.get(i) == f(x[i]));
    CHECK(dx.get(i) == f.backward(x[i], y.get(i)));
  }
}

TEST_CASE("every form of second_derivative matches the buffer call") {
  const SoftCap<> f(3);
  const auto x = make_normal_matrix<Eigen::ArrayXf>(77, 1, 1);
  const Floats container = get_elements(x);
  Floats expected(77), actual(77), fused(77);
  f.second_derivative(x.data(), expected.data(), 77);

  f.second_derivative(container, actual);
  transform([&](auto v) { return f.second_derivative(v); }, in(container), out(fused));
  CHECK((forms_agree(actual, expected) && forms_agree(fused, expected)));
  CHECK(forms_agree(f.second_derivative(x[5]), expected[5]));
  CHECK(forms_agree(f.second_derivative(xsimd::batch<float>::load_unaligned(x.data())).get(3),
                    expected[3]));
  const auto lazy = SoftCap<>(3).second_derivative(Eigen::ArrayXf(x));
  CHECK(forms_agree(get_elements(lazy), expected));
  CHECK(forms_agree(get_elements(-(-f.second_derivative(x))), expected));

  const std::vector<Bfloat16> narrow_x(77, Bfloat16(0.75F));
  SoftCap<Bfloat16>(3).second_derivative(narrow_x.data(), actual.data(), 77);
  CHECK(forms_agree(actual, Floats(77, f.second_derivative(0.75F))));
}

TEMPLATE_TEST_CASE("a float buffer in a 16-bit call has float precision", "", Float16, Bfloat16) {
  using S = TestType;
  for (const std::size_t n : {70U, 3001U}) {
    const auto x = convert_elements<S>(make_normal_values<float>(n, 1));
    const auto dy = make_normal_values<float>(n, 2);
    Floats expected(n), actual(n);
    std::vector<S> narrowed(n);
    Gelu<float>().forward(convert_elements<float>(x), expected);
    Gelu<S>().forward(x, actual);
    CHECK(same_bits(actual, expected));
    Gelu<float>().backward(convert_elements<float>(x), dy, expected);
    Gelu<S>().backward(x.data(), dy.data(), narrowed.data(), n);
    CHECK(same_bits(narrowed, convert_elements<S>(expected)));
    Relu<S>().forward(dy, narrowed);
    Relu<float>().forward(dy, expected);
    CHECK(same_bits(narrowed, convert_elements<S>(expected)));
  }
}

}  // namespace test::kernels_inlined_forms
