// A user's program. It prints the instruction set in use and a digest of each result, and fails if
// a result is wrong.
#include <actfn/actfn.hpp>

#include <iostream>

#include "digest.hpp"

static_assert(ACTFN_VERSION_MAJOR > 0 || ACTFN_VERSION_MINOR >= 1);

int main() {
  const Eigen::ArrayXf x = Eigen::ArrayXf::LinSpaced(2049, -8, 8);
  const Eigen::ArrayXf y = actfn::Sigmoid<float>()(x);
  const Eigen::ArrayXd wide = x.cast<double>();
  const Eigen::ArrayXd slope = actfn::Tanh<double>().derivative(wide);
  const Eigen::ArrayXf p = actfn::Softmax<float>()(x);

  const auto is_close = [](const auto& actual, const auto& expected) {
    return ((actual / expected - 1).abs() < 1e-5F).all();
  };
  std::cout << actfn::instruction_set() << std::hex << ' ' << digest(y.data(), 2049) << ' '
            << digest(slope.data(), 2049) << ' ' << digest(p.data(), 2049) << '\n';
  const bool is_correct = is_close(y, 1 / (1 + (-x).exp())) &&
                          is_close(slope, wide.cosh().square().inverse()) &&
                          is_close(p, x.exp() / x.exp().sum());
  return is_correct ? 0 : 1;
}
