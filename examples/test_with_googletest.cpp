// Testing a kernel against actfn's references with GoogleTest.
#include <gtest/gtest.h>

#include <actfn/reference.hpp>
#include <actfn/verify.hpp>
#include <cmath>
#include <cstddef>

static void my_sigmoid(const float* x, float* y, std::size_t n) {
  for (std::size_t i = 0; i < n; ++i) y[i] = 1 / (1 + std::exp(-x[i]));
}

TEST(MySigmoid, IsWithin8Ulp) {
  const actfn::reference::Sigmoid<long double> expected;
  const auto report = actfn::verify::audit<float>(my_sigmoid, expected, -80, 80);
  const auto verdict = report.within({/*ulp=*/8, /*absolute=*/0});
  EXPECT_TRUE(verdict) << verdict;
}

// This test fails, to show the message. Run it with --gtest_also_run_disabled_tests.
TEST(GeluTanh, DISABLED_IsGelu) {
  const actfn::reference::GeluTanh<float> kernel;
  const auto report = actfn::verify::audit<float>(kernel, actfn::reference::Gelu<>(), -8, 8);
  const auto verdict = report.within({/*ulp=*/8, /*absolute=*/1e-6});
  EXPECT_TRUE(verdict) << verdict;
}
