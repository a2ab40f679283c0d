// Checks the documented limit on stack usage. This file is optimised, and compiles its own kernels.
#include "support/attention_case.hpp"
#include "support/stack_limit.hpp"

namespace test::runtime_stack {

using namespace actfn;
using Eigen::Index;
using Eigen::MatrixXf;

TEMPLATE_TEST_CASE("slices of every shape stay within the stack limit", "", float, bfloat16) {
  const Extents shapes[] = {{300, 10, 1}, {300, 24, 1},  {20, 100, 1}, {3, 3000, 1}, {1, 9000, 1},
                            {1, 10, 300}, {1, 30000, 3}, {1, 300, 70}, {1, 10, 1}};
  for (const Extents& shape : shapes) {
    CAPTURE(shape.outer, shape.length, shape.inner);
    const auto x = make_normal_values<TestType>(count_elements(shape), 1);
    const std::vector<int> labels(shape.outer * shape.inner, 1);
    std::vector<TestType> y(x.size()), dx(x.size());
    Floats loss(labels.size());
    const Softmax<TestType> softmax;
    const SoftmaxCrossEntropy<TestType> entropy;
    const std::function<void()> calls[] = {
        [&] { softmax.forward(x, y, shape); },
        [&] { softmax.backward(x, y, dx, shape); },
        [&] { softmax.backward_from_output(y, x, dx, shape); },
        [&] { entropy.forward_with_derivative(x, labels, loss, dx, shape); },
        [&] { entropy.forward_with_derivative(x, y, loss, dx, shape); },
        [&] { entropy.mean_with_derivative(x, y, dx, shape); }};
    for (const auto& call : calls) {
      CAPTURE(&call - calls);
      CHECK(measure_stack_usage(call) < stack_limit);
    }
  }
}

TEST_CASE("slices of expressions in two storage orders stay within the stack limit") {
  for (const Eigen::Index length : {10, 24, 100, 3000}) {
    CAPTURE(length);
    const auto x = make_normal_matrix<Eigen::MatrixXf>(length, 70, 1);
    const RowMatrix dy = x;
    Eigen::MatrixXf dx = x;
    CHECK(measure_stack_usage([&] { dx = Softmax<>(Each::Column).backward(x / 2, dy); }) <
          stack_limit);
    CHECK(measure_stack_usage([&] {
            SoftmaxCrossEntropy(Each::Column).mean_with_derivative(x / 2, dy.cwiseAbs(), dx);
          }) < stack_limit);
  }
}

TEST_CASE("long slices with a strided output stay within the stack limit") {
  for (const Each each : {Each::Column, Each::Row}) {
    for (const auto& [rows, cols] : {std::pair<Index, Index>{5000, 3}, {20, 300}, {300, 20}}) {
      const auto x = make_normal_matrix<MatrixXf>(rows, cols, 1);
      const RowMatrix dy = make_normal_matrix<MatrixXf>(rows, cols, 2);
      const Softmax<> f(each);
      MatrixXf padded = MatrixXf::Zero(2 * rows, cols);
      Eigen::Map<MatrixXf, 0, Eigen::Stride<Eigen::Dynamic, 2>> strided(padded.data(), rows, cols,
                                                                        {padded.rows(), 2});
      const auto call = [&] { strided = f.backward_from_output(x.cwiseAbs() / 1000, dy); };
      CHECK(measure_stack_usage(call) < stack_limit);
    }
  }
}

TEST_CASE("the mean of SoftmaxCrossEntropy on a large matrix stays within the stack limit") {
  for (const auto& [rows, cols] : {std::pair<Index, Index>{300, 1000}, {10, 9000}}) {
    const auto x = make_normal_matrix<MatrixXf>(rows, cols, 1);
    MatrixXf gradient = x;
    const auto call = [&] {
      SoftmaxCrossEntropy(Each::Column).mean_with_derivative(x, x, gradient);
    };
    CHECK(measure_stack_usage(call) < stack_limit);
  }
}

TEST_CASE("the mean of SigmoidCrossEntropy on an expression stays within the stack limit") {
  const SigmoidCrossEntropy<> f(2);
  for (const Index n : {1, 77, 2051, 70001}) {
    const auto x = make_normal_matrix<Eigen::ArrayXf>(n, 1, 1);
    const Eigen::ArrayXf targets = x.abs().min(1);
    Eigen::ArrayXf gradient = x;
    CHECK(measure_stack_usage([&] { f.mean_with_derivative(-(-x), targets, gradient); }) <
          stack_limit);
  }
}

TEST_CASE("AttentionSoftmax on 16-bit scores stays within the stack limit") {
  for (const unsigned seed : {4U, 9U, 10U, 21U, 32U, 43U}) {
    const AttentionCase<bfloat16> scenario(seed);
    const AttentionSoftmax f(scenario.options);
    Floats y(scenario.x.size());
    std::vector<bfloat16> narrow_y(y.size());
    CHECK(measure_stack_usage([&] { f.forward(scenario.x, y, scenario.rows); }) < stack_limit);
    CHECK(measure_stack_usage([&] { f.forward(scenario.x, narrow_y, scenario.rows); }) <
          stack_limit);
  }
}

TEMPLATE_TEST_CASE("Gated on expressions stays within the stack limit", "", double, bfloat16) {
  using Array = Eigen::ArrayXX<TestType>;
  const auto x = make_normal_matrix<Array>(50, 70, 1), v = make_normal_matrix<Array>(50, 70, 2),
             dy = make_normal_matrix<Array>(50, 70, 3);
  const Gated<Mish<TestType>> gated;
  Array d_gate = x, d_value = x;
  CHECK(measure_stack_usage([&] { gated.backward(-(-x), -(-v), -(-dy), d_gate, d_value); }) <
        stack_limit);
}

}  // namespace test::runtime_stack
