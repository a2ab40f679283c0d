// Kernels as a user adds them: right ones, wrong ones, and one with an awkward name.
#include "add_kernel.hpp"

#include <algorithm>
#include <cmath>

namespace {

void my_sigmoid(const float* x, float* y, std::size_t n) {
  for (std::size_t i = 0; i < n; ++i) y[i] = 1 / (1 + std::exp(-x[i]));
}

const bench::AddKernel mine("mine", "Sigmoid", my_sigmoid);

void cancelling_backward(const float* x, const float* dy, float* dx, std::size_t n) {
  my_sigmoid(x, dx, n);
  for (std::size_t i = 0; i < n; ++i) dx[i] = dy[i] * dx[i] * (1 - dx[i]);
}

void my_softmax(const float* x, float* y, std::size_t n) {
  const float top = *std::max_element(x, x + n);
  float total = 0;
  for (std::size_t i = 0; i < n; ++i) total += y[i] = std::exp(x[i] - top);
  for (std::size_t i = 0; i < n; ++i) y[i] /= total;
}

void forgets_the_last(const float* x, float* y, std::size_t n) { my_sigmoid(x, y, n - 1); }

const bench::AddKernel back("mine", "Sigmoid", cancelling_backward);
const bench::AddKernel rows("mine", "Softmax", my_softmax);
const bench::AddKernel awkward(R"(_a|b $\x$ <i>/"c")", "Sigmoid", my_sigmoid);
const bench::AddKernel lazy("lazy", "Sigmoid", forgets_the_last);

}  // namespace
