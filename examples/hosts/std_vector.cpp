// Data in std::vector, with no Eigen type in sight.
#include <actfn/actfn.hpp>
#include <cmath>
#include <cstddef>
#include <vector>

#include "common/check.hpp"

int main() {
  const std::vector<double> x{-2, -0.5, 0, 0.5, 1, 3};
  const std::vector<double> dy{1, 2, 3, 4, 5, 6};
  std::vector<double> y(x.size());
  std::vector<double> dx(x.size());
  std::vector<double> p(x.size());

  // Inputs, then outputs, then the count.
  const actfn::Tanh<double> f;
  f.forward(x.data(), y.data(), x.size());
  f.backward(x.data(), dy.data(), dx.data(), x.size());

  // As a row-major 2-by-3 table, with a softmax down each column.
  actfn::Softmax<double>().forward(x.data(), p.data(), actfn::Extents{1, 2, 3});

  examples::Check check;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double other_row = x[(i + 3) % 6];
    check.near("forward", y[i], std::tanh(x[i]), 1e-14);
    check.near("backward", dx[i], dy[i] / std::pow(std::cosh(x[i]), 2), 1e-14);
    check.near("softmax", p[i], 1 / (1 + std::exp(other_row - x[i])), 1e-14);
  }
  return check.finish();
}
