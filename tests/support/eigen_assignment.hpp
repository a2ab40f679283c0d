// Compares the assignment `output = Sigmoid(x)` with the same call on a buffer.
#pragma once

#include "support/common.hpp"

namespace test {

/// Evaluates x into a matrix, and applies the sigmoid to that matrix's buffer.
template <class X>
Eigen::MatrixXf apply_sigmoid_to_copy(const X& x) {
  Eigen::MatrixXf y = x;
  actfn::Sigmoid<float>().forward(y.data(), y.data(), static_cast<std::size_t>(y.size()));
  return y;
}

/// x may alias the output.
template <class Output, class X>
bool assigns_correctly(Output&& output, const X& x) {
  const Eigen::MatrixXf expected = apply_sigmoid_to_copy(x);
  output = actfn::Sigmoid<float>()(x);
  return forms_agree(output, expected);
}

/// x must not alias the output, which is first filled with a value outside the sigmoid's range.
template <class Output, class X>
bool overwrites_correctly(Output&& output, const X& x) {
  output.setConstant(-1);
  return assigns_correctly(output, x);
}

}  // namespace test
