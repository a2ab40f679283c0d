// Elementwise results at kinks, in saturation, and near overflow and underflow.
#include "support/functor_under_test.hpp"
#include "support/modes.hpp"
#include "support/relative_error.hpp"

namespace test::activations_special_values {

using namespace actfn;

TEST_CASE("a threshold belongs to the constant piece, as in PyTorch") {
  const auto evaluate = [](const auto& f, float x) { return std::array{f(x), f.derivative(x)}; };
  for (const float threshold : {-0.5F, 0.5F}) {
    CHECK(evaluate(HardShrink<>(), threshold) == std::array{0.F, 0.F});
    CHECK(evaluate(SoftShrink<>(), threshold) == std::array{0.F, 0.F});
    CHECK(evaluate(HardShrink<>(), 1.5F * threshold) == std::array{1.5F * threshold, 1.F});
    CHECK(evaluate(SoftShrink<>(), 1.5F * threshold) == std::array{0.5F * threshold, 1.F});
  }
  CHECK(evaluate(Threshold<>(1, 20), 1) == std::array{20.F, 0.F});
  CHECK(evaluate(Threshold<>(1, 20), 2) == std::array{2.F, 1.F});
}

TEST_CASE("at a kink, both derivatives come from the same piece") {
  CHECK(Elu<>(2).second_derivative(0) == 2);
  CHECK(Mpelu<>(2, 4).second_derivative(0) == 32);
  CHECK(SinglePeaked(Celu<>(4)).second_derivative(0) == 0.25F);
  CHECK(SquaredRelu<>().second_derivative(0) == 0);
  CHECK(HardSwish<>().second_derivative(-3) == 0);
  CHECK(HardSwish<>().second_derivative(3) == 0);
}

TEST_CASE("backward_from_output is accurate for an output near its limit") {
  const float y = 1 - 0x1p-20F;
  CHECK(Tanh<>().backward_from_output(y, 1.F) == 0x1p-19F - 0x1p-40F);
  CHECK(Softplus<>().backward_from_output(1e-20F, 1.F) == 1e-20F);
  CHECK(
      std::abs(Selu<>().backward_from_output(-1.758F, 1.F) / (1.7580993408473768 - double{1.758F}) -
               1) < 1e-6);
}

TEST_CASE("a saturated 16-bit output has gradient 0, even if its threshold was rounded") {
  const auto compute_gradient = [](const auto& f, float x) {
    using S = typename std::decay_t<decltype(f)>::Scalar;
    return widen<float>(f.backward_from_output(f(S(x)), S(1.F)));
  };
  CHECK(compute_gradient(HardTanh<half>(-0.1F, 0.1F), 5) == 0);
  CHECK(compute_gradient(Srelu<half>(-0.1F, 0, 0.1F, 0), -5) == 0);
  CHECK(compute_gradient(Elu<bfloat16>(0.1F), -20) == 0);
  CHECK(compute_gradient(SoftCap<bfloat16>(0.1F), 20) == 0);
  CHECK(compute_gradient(Threshold<bfloat16>(0.1F, 0.1F), -20) == 0);
}

TEST_CASE("an elementwise result is finite wherever its exact value is") {
  CHECK(is_close(Srelu<>(-2e38F, 1, -1e38F, 0.5)(3e38F), 1e38L));
  CHECK(is_close(Srelu<>(3e38F, 1.5, 3e38F, 1)(0.F), -1.5e38L));
  CHECK(SquaredRelu<>().backward(3e38F, 0.25F) == 1.5e38F);
  CHECK(is_close(Exp<>().backward(100.F, 1e-10F), std::exp(100.L) * 1e-10F));
  CHECK(std::abs(Exp<double>().backward(1000., 1e-300) / 1.970071114017047e134 - 1) < 1e-14);

  const auto run_gated = [](const auto& f, float gate, float value, float dy) {
    std::array<float, 3> out{};
    Gated(f).forward(&gate, &value, &out[0], 1);
    Gated(f).backward(&gate, &value, &dy, &out[1], &out[2], 1);
    return out;
  };
  CHECK(is_close(run_gated(Sigmoid<>(), -50, 1e20F, 1e20F)[1], std::exp(-50.L) * 1e20F * 1e20F));
  CHECK(run_gated(Relu<>(), -1, 1e20F, 1e20F)[1] == 0);
  const auto exp_results = run_gated(Exp<>(), 100, 1e-25F, 1e-25F);
  CHECK((is_close(exp_results[0], std::exp(100.L) * 1e-25F) && exp_results[2] == exp_results[0]));
  CHECK(is_close(exp_results[1], std::exp(100.L) * 1e-25F * 1e-25F));
  CHECK(is_close(run_gated(LeakyRelu<>(8), -3e38F, 0.125F, 1)[0], -3e38L));
  CHECK(run_gated(SquaredRelu<>(), 0x1p100F, 0x1p-90F, 1)[0] == 0x1p110F);
  CHECK(is_close(run_gated(Selu<>(), 3.3e38F, 0.5, 1)[0], 1.65e38L * 1.0507009873554805L));
  CHECK(is_close(run_gated(Srelu<>(0, 1, 1, 8), 3e38F, 0.125F, 1)[0], 3e38L));
}

TEST_CASE("the default HardSigmoid is accurate near -3") {
  CHECK(is_close(HardSigmoid<>()(-2.99999976F), 0x1p-22L / 6, 1));
  CHECK(HardSigmoid<double>()(3.0) == 1);
}

TEMPLATE_TEST_CASE("under flush-to-zero, a tiny result is accurate or 0", "", float, double,
                   bfloat16) {
  if (!can_flush_to_zero) SKIP("this processor has no flush-to-zero mode");
  using S = TestType;
  const Wide smallest_normal = widen<Wide>(std::numeric_limits<S>::min());
  std::vector<S> x;
  for (const Wide factor : {1.L, 1.7L, 2.1L, 3.9L, 7.L, 100.L, 5000.L}) {
    x.insert(x.end(), {narrow<S>(factor * smallest_normal), narrow<S>(-factor * smallest_normal)});
  }
  for (const auto& f : get_functors<S>()) {
    if (f.functions[0].is_fast) continue;
    std::vector<S> y(x.size());
    std::vector<Wide> expected(x.size());
    f.functions[0].compute_reference(x.data(), expected.data(), x.size());
    run_with_flush_to_zero([&] { f.forward(x.data(), y.data(), x.size()); });
    for (std::size_t i = 0; i < x.size(); ++i) {
      const Wide actual = widen<Wide>(y[i]);
      INFO(f.name << " at " << widen<Wide>(x[i]) << ": actual " << actual << ", expected "
                  << expected[i]);
      CHECK(((actual == 0 && std::abs(expected[i]) < 1.01L * smallest_normal) ||
             std::abs(actual - expected[i]) <=
                 (sizeof(S) == 2 ? 1 : 16) * epsilon<S>() * std::abs(expected[i])));
    }
  }
}

TEMPLATE_TEST_CASE("flush-to-zero changes a second derivative only by rounding", "", float,
                   double) {
  using T = TestType;
  const T smallest_normal = std::numeric_limits<T>::min();
  std::vector<T> x;
  for (T value = 1; value < 800; value *= T{1.002F}) x.insert(x.end(), {value, -value});
  for (T value = smallest_normal; value < 5000 * smallest_normal; value *= T{1.3F})
    x.insert(x.end(), {value, -value});
  std::vector<T> expected(x.size()), flushed(x.size());
  for (const auto& f : get_functors<T>()) {
    f.functions[2].compute(x.data(), expected.data(), x.size());
    run_with_flush_to_zero([&] { f.functions[2].compute(x.data(), flushed.data(), x.size()); });
    for (std::size_t i = 0; i < x.size(); ++i) {
      const Wide magnitude = std::abs(Wide{expected[i]});
      if (magnitude < 1.01L * smallest_normal || expected[i] == flushed[i]) continue;
      if (std::abs(Wide{expected[i]} - flushed[i]) > 2 * epsilon<T>() * magnitude)
        FAIL(f.name << " at " << x[i]);
    }
  }
  SUCCEED();
}

#ifndef __FAST_MATH__
TEST_CASE("SquaredRelu's backward_from_output uses a correctly rounded square root") {
  Floats dx(3);
  SquaredRelu<>().backward_from_output(Floats{0, 2, infinity<float>()}, Floats(3, 1), dx);
  CHECK(dx == Floats{0, 2 * std::sqrt(2.0F), infinity<float>()});
}
#endif

}  // namespace test::activations_special_values
