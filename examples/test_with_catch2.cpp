// Testing a kernel against actfn's references with Catch2.
#include <actfn/reference.hpp>
#include <actfn/verify.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstddef>

static void my_sigmoid(const float* x, float* y, std::size_t n) {
  for (std::size_t i = 0; i < n; ++i) y[i] = 1 / (1 + std::exp(-x[i]));
}

TEST_CASE("my_sigmoid is within 8 ULP") {
  const actfn::reference::Sigmoid<long double> expected;
  const auto report = actfn::verify::audit<float>(my_sigmoid, expected, -80, 80);
  REQUIRE(report.within({/*ulp=*/8, /*absolute=*/0}));
}

// This test fails, to show the message. Run it with the argument "[failing]".
TEST_CASE("the tanh approximation is not GELU", "[.][failing]") {
  const actfn::reference::GeluTanh<float> kernel;
  const auto report = actfn::verify::audit<float>(kernel, actfn::reference::Gelu<>(), -8, 8);
  REQUIRE(report.within({/*ulp=*/8, /*absolute=*/1e-6}));
}
