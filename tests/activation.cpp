// The calls of Activation, and their consistency for every elementwise functor.
#include "support/functor_under_test.hpp"

namespace test::activation_tests {

using namespace actfn;

template <class T>
std::vector<T> make_inputs() {
  std::vector<T> x = make_normal_values<T>(700, 1);
  x.insert(x.end(), {-3, -1, 0, 1, 1.5, 2, 2.75, 3, 6});
  return x;
}

static_assert(has_backward_from_output<Sigmoid<>> && has_backward_from_output<Relu<>> &&
              has_backward_from_output<Elu<>>);
static_assert(!has_backward_from_output<Sptlu<>> && !has_backward_from_output<Gelu<>> &&
              !has_backward_from_output<Silu<>> && !has_backward_from_output<Mish<>> &&
              !has_backward_from_output<Swish<>>);
static_assert(is_learnable<Sptlu<>> && !is_learnable<Elu<>>);

template <class F, class G>
constexpr bool share_second_derivative_kernel =
    std::is_same_v<detail::SecondDerivative<typename F::KernelType>,
                   detail::SecondDerivative<typename G::KernelType>>;
static_assert(share_second_derivative_kernel<Relu<>, Srelu<>> &&
              share_second_derivative_kernel<Identity<>, SinglePeaked<LeakyRelu<>>> &&
              share_second_derivative_kernel<Gelu<>, Gelu<float, Accuracy::Fast>>);

TEMPLATE_TEST_CASE("backward equals dy times the derivative, and the fused call equals both calls",
                   "", float, double) {
  using T = TestType;
  const auto x = make_inputs<T>();
  const auto dy = make_normal_values<T>(x.size(), 2);
  for (const auto& f : get_functors<T>()) {
    INFO(f.name);
    std::vector<T> y(x.size()), d(x.size()), dx(x.size()), fused_y(x.size()), fused_d(x.size());
    f.forward(x.data(), y.data(), x.size());
    f.derivative(x.data(), d.data(), x.size());
    f.backward(x.data(), dy.data(), dx.data(), x.size());
    f.forward_with_derivative(x.data(), fused_y.data(), fused_d.data(), x.size());
    CHECK(same_bits(y, fused_y));
    CHECK(same_bits(d, fused_d));
    std::transform(d.begin(), d.end(), dy.begin(), d.begin(), std::multiplies<>());
    CHECK(dx == d);
  }
}

TEMPLATE_TEST_CASE("backward is +0 on a constant piece for any dy, and NaN for a NaN input", "",
                   float, double) {
  using T = TestType;
  const T zero = 0;
  for (const auto& f : get_functors<T>()) {
    for (const T x : {T{-7}, T{-3}, T{0}, T{1.5}, T{2}, T{2.75}, T{7}}) {
      for (const T dy : {T{-1}, infinity<T>(), not_a_number<T>()}) {
        if (!f.is_flat(x) || (fast_math && !same_bits(&dy, std::vector<T>{-1}.data(), 1))) continue;
        T dx = 1;
        f.backward(&x, &dy, &dx, 1);
        INFO(f.name << " at " << x << " with dy " << dy);
        CHECK(same_bits(&dx, &zero, 1));
      }
    }
    if (fast_math) continue;
    const T nan = not_a_number<T>();
    T dx = 0;
    INFO(f.name);
    f.backward(&nan, &zero, &dx, 1);
    CHECK(std::isnan(dx));
    if (f.backward_from_output) {
      dx = 0;
      f.backward_from_output(&nan, &zero, &dx, 1);
      CHECK(std::isnan(dx));
    }
    if (!f.parameter_gradients) continue;
    for (const Wide sum : f.parameter_gradients(&nan, &zero, 1)) CHECK(std::isnan(sum));
  }
}

TEMPLATE_TEST_CASE("backward_from_output matches backward up to the rounding of y", "", float,
                   double) {
  using T = TestType;
  const auto x = make_inputs<T>();
  const auto dy = make_normal_values<T>(x.size(), 2);
  for (const auto& f : get_functors<T>()) {
    if (!f.backward_from_output || f.functions[0].is_fast) continue;
    std::vector<T> y(x.size()), dx(x.size());
    f.forward(x.data(), y.data(), x.size());
    f.backward(x.data(), dy.data(), dx.data(), x.size());
    f.backward_from_output(y.data(), dy.data(), y.data(), x.size());
    for (std::size_t i = 0; i < x.size(); ++i) {
      INFO(f.name << " at " << x[i]);
      REQUIRE(std::abs(y[i] - dx[i]) <= 8 * epsilon<T>() * (std::abs(dy[i]) + std::abs(dx[i])));
    }
  }
}

TEMPLATE_TEST_CASE("parameter gradients meet their bound, including over many equal terms", "",
                   float, double) {
  using T = TestType;
  for (const auto& f : get_functors<T>()) {
    if (!f.parameter_gradients) continue;
    for (const std::size_t n : {0U, 1U, 37U, 1024U, 3001U, 70001U}) {
      auto x = make_normal_values<T>(n, 1);
      auto dy = make_normal_values<T>(n, 2);
      for (std::size_t i = 0; n > 9999 && i < n; ++i) {
        x[i] = i % 2 == 0 ? T{2.1F} : T{-1.3F};
        dy[i] = T{0.1F};
      }
      const std::vector<Wide> actual = f.parameter_gradients(x.data(), dy.data(), n);
      // Two-level summation keeps the reference's rounding error far below the bound.
      std::vector<Wide> expected(actual.size()), partial_sum(actual.size()),
          magnitude(actual.size());
      for (std::size_t i = 0; i < n; ++i) {
        const std::vector<Wide> derivatives = f.reference_parameter_derivatives(x[i]);
        for (std::size_t k = 0; k < actual.size(); ++k) {
          partial_sum[k] += derivatives[k] * dy[i];
          magnitude[k] += std::abs(derivatives[k] * dy[i]);
          if (i % 256 == 0 || i + 1 == n) expected[k] += std::exchange(partial_sum[k], 0);
        }
      }
      for (std::size_t k = 0; k < actual.size(); ++k) {
        INFO(f.name << " parameter " << k << ", n = " << n);
        CHECK(std::abs(actual[k] - expected[k]) <=
              (8 + 2 * std::log2(n + (n == 0))) * epsilon<T>() * magnitude[k]);
      }
    }
  }
}

TEST_CASE("container overloads match pointer overloads") {
  const auto x = make_normal_values<float>(24, 1), dy = make_normal_values<float>(24, 2);
  Floats expected(24), unused(24);
  std::array<float, 24> actual{};
  const auto results_match = [&] {
    return same_bits(actual.data(), expected.data(), 24) && expected[23] != 0;
  };
  const LeakyRelu<> f;
  f.forward(x, actual), f.forward(x.data(), expected.data(), 24);
  CHECK(results_match());
  f.backward_from_output(x, dy, actual), f.backward(x.data(), dy.data(), expected.data(), 24);
  CHECK(results_match());
  f.forward_with_derivative(x, unused, actual), f.derivative(x, expected);
  CHECK(results_match());
  CHECK(f.parameter_gradients(x, dy) == f.parameter_gradients(x.data(), dy.data(), 24));
  Gated(f).forward(x, dy, actual), Gated(f).forward(x.data(), dy.data(), expected.data(), 24);
  CHECK(results_match());
  Prelu<>(std::array{0.01F, 0.01F}, Per::Row).backward(x, dy, actual, {3, 2, 4}),
      f.backward(x, dy, expected);
  CHECK(results_match());
  Softmax<>().forward(x, actual), Softmax<>().forward(x.data(), expected.data(), 24);
  CHECK(results_match());

  // The last row needs no padding.
  Softmax<>().forward(x, actual, Rows::of(3, 6, 9)),
      Softmax<>().forward(x.data(), expected.data(), Rows{3, 6, 9});
  CHECK(results_match());
  Softmax<>().forward(dy, actual, Rows::of(1, 4, 8)),
      Softmax<>().forward(dy.data(), expected.data(), 4);
  CHECK(results_match());
  Floats jacobian(4);
  Softmax<>().derivative(Floats{1, 1}, jacobian);
  CHECK(jacobian == Floats{0.25, -0.25, -0.25, 0.25});
}

}  // namespace test::activation_tests
