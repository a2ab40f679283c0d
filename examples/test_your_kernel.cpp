// Each check of actfn::verify applied to a kernel of your own, with no test framework.
// Eigen is included only for the kernel that takes Eigen arrays.
#include <Eigen/Core>
#include <actfn/reference.hpp>
#include <actfn/verify.hpp>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <iostream>
#include <vector>

namespace {

namespace reference = actfn::reference;
namespace verify = actfn::verify;

void my_sigmoid(const float* x, float* y, std::size_t n) {
  for (std::size_t i = 0; i < n; ++i) y[i] = 1 / (1 + std::exp(-x[i]));
}

float my_derivative(float x) {
  const float e = std::exp(-std::abs(x));
  return e / ((1 + e) * (1 + e));
}

void my_backward(const float* x, const float* dy, float* dx, std::size_t n) {
  for (std::size_t i = 0; i < n; ++i) dx[i] = dy[i] * my_derivative(x[i]);
}

void my_softmax(const float* x, float* y, std::size_t n) {
  const float maximum = *std::max_element(x, x + n);
  double sum = 0;
  for (std::size_t i = 0; i < n; ++i) sum += y[i] = std::exp(x[i] - maximum);
  for (std::size_t i = 0; i < n; ++i) y[i] /= static_cast<float>(sum);
}

// Kernels with other calling conventions.
Eigen::ArrayXf eigen_sigmoid(const Eigen::ArrayXf& x) { return 1 / (1 + (-x).exp()); }

void sigmoid_in_place(float* data, std::size_t n) { my_sigmoid(data, data, n); }

void sigmoid_output_first(int n, float* y, const float* x) {
  my_sigmoid(x, y, static_cast<std::size_t>(n));
}

void add_sigmoid(const float* x, float* y, std::size_t n) {
  for (std::size_t i = 0; i < n; ++i) y[i] += 1 / (1 + std::exp(-x[i]));
}

/// Prints the verdict, and exits if it is a failure.
void require(const verify::Verdict& verdict) {
  std::cout << verdict << '\n';
  if (!verdict) std::exit(EXIT_FAILURE);
}

void test_values() {
  const reference::Sigmoid<long double> expected;
  const auto expected_derivative = [&](long double x) { return expected.derivative(x); };
  require(verify::audit<float>(my_sigmoid, expected, -80, 80).within({8, 0}));
  require(verify::audit<float>(my_derivative, expected_derivative, -80, 80).within({8, 0}));

  const auto report = verify::audit_slices<float>(my_softmax, reference::Softmax<long double>());
  require(report.within({/*ulp=*/16, /*absolute=*/1e-9}));
}

void test_one_array() {
  const std::vector<float> logits{-20000, -20001, -20002};
  std::vector<float> probabilities(logits.size());
  my_softmax(logits.data(), probabilities.data(), logits.size());
  require(verify::compare(probabilities, reference::Softmax<>()(logits), {/*ulp=*/4}));
}

void test_gradients() {
  require(verify::check_derivative<float>(my_sigmoid, my_derivative, -20, 20));

  const std::vector<float> x{-3, -1, 0, 0.5F, 7};
  require(verify::check_backward<float>(my_sigmoid, my_backward, x));
  require(verify::check_backward_in_place<float>(my_sigmoid, my_backward, x));
}

void test_wrapped_kernels() {
  const auto from_eigen = [](const float* x, float* y, std::size_t n) {
    const auto size = static_cast<Eigen::Index>(n);
    Eigen::ArrayXf::Map(y, size) = eigen_sigmoid(Eigen::ArrayXf::Map(x, size));
  };
  const auto from_in_place = [](const float* x, float* y, std::size_t n) {
    std::copy_n(x, n, y);
    sigmoid_in_place(y, n);
  };
  const auto from_output_first = [](const float* x, float* y, std::size_t n) {
    sigmoid_output_first(static_cast<int>(n), y, x);
  };
  const auto from_accumulating = [](const float* x, float* y, std::size_t n) {
    std::fill_n(y, n, 0.0F);
    add_sigmoid(x, y, n);
  };
  const reference::Sigmoid<long double> expected;
  require(verify::audit<float>(from_eigen, expected, -80, 80).within({8, 0}));
  require(verify::audit<float>(from_in_place, expected, -80, 80).within({8, 0}));
  require(verify::audit<float>(from_output_first, expected, -80, 80).within({8, 0}));
  require(verify::audit<float>(from_accumulating, expected, -80, 80).within({8, 0}));
}

}  // namespace

int main() {
  test_values();
  test_one_array();
  test_gradients();
  test_wrapped_kernels();
}
