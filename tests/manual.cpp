// The code that docs/api.md and docs/guide.md show.
#include <Eigen/Core>
#include <unsupported/Eigen/AutoDiff>

#include "support/common.hpp"

namespace test::manual_tests {

using namespace actfn;

TEST_CASE("the manual's elementwise calls give the documented results") {
  const Eigen::MatrixXf w = Eigen::MatrixXf::Identity(2, 2), x = w * w, dy = w * w;
  const Eigen::VectorXf b = Eigen::VectorXf::Ones(2);
  std::vector<float> v = {-1, 1};
  std::vector<float> result(2);

  const actfn::Sptlu<float> f(1.5F, 2.5F, 3.0F);
  const float scalar = f(1.0F);
  const Eigen::MatrixXf y = f((w * x).colwise() + b);
  const Eigen::MatrixXf dx = f.backward(x, dy);
  f.forward(v, result);                     // Two containers.
  f.forward(v.data(), v.data(), v.size());  // Pointers and a count, in place.

  CHECK(scalar == 1);
  CHECK(y(0, 0) == 1.5F);
  CHECK(dx == dy);
  CHECK(v == std::vector<float>{0, 1});
  CHECK(result == v);
}

TEST_CASE("the manual's gradient step updates a learnable parameter") {
  const std::vector<float> x = {-2, 1}, dy = {1, 1};
  const float learning_rate = 0.125F;

  actfn::LeakyRelu<float> f(0.25F);
  const float slope = f.parameters()[0];
  const float d_slope = f.parameter_gradients(x, dy)[0];
  f = actfn::LeakyRelu<float>(slope - learning_rate * d_slope);

  CHECK(f.parameters()[0] == 0.5F);
}

TEST_CASE("the manual's Gated calls give the documented results") {
  const std::vector<float> gate = {0}, value = {3}, dy = {2};
  std::vector<float> y = {1}, d_gate = {1}, d_value = {1};

  const actfn::Gated<actfn::Silu<float>> swiglu;
  swiglu.forward(gate, value, y);
  swiglu.backward(gate, value, dy, d_gate, d_value);

  CHECK(y[0] == 0);
  CHECK(std::abs(d_gate[0] - 3) < 1e-5F);
  CHECK(d_value[0] == 0);
}

TEST_CASE("the manual's Prelu call applies one slope to each channel") {
  const std::size_t batch_size = 2, pixel_count = 2;
  const std::vector<float> x(8, -4);
  std::vector<float> y(8);

  const std::vector<float> slopes = {0.25F, 0.5F};  // One for each channel.
  const actfn::Prelu<float> prelu(slopes, actfn::Per::Row);
  prelu.forward(x, y, actfn::Extents{batch_size, slopes.size(), pixel_count});

  CHECK(y == std::vector<float>{-1, -1, -2, -2, -1, -1, -2, -2});
}

TEST_CASE("the manual's mixed-precision call gives the documented result") {
  const std::vector<actfn::Bfloat16> logits(4, actfn::Bfloat16(1.0F));
  std::vector<float> p(4);
  actfn::Softmax<actfn::Bfloat16>().forward(logits, p);

  CHECK(p == std::vector<float>(4, 0.25));
}

TEST_CASE("the manual's softmax calls give the documented results") {
  const Eigen::MatrixXf logits = Eigen::MatrixXf::Zero(2, 2);
  const float x[8] = {};
  float y[8] = {};

  const actfn::Softmax<float> softmax(actfn::Each::Column, /*temperature=*/0.7F);
  const Eigen::MatrixXf p = softmax(logits);

  const std::size_t valid[] = {1, 2};  // A causal mask.
  softmax.forward(x, y, actfn::Rows{/*count=*/2, /*length=*/2, /*stride=*/4, valid});

  CHECK(p(0, 0) == 0.5F);
  CHECK(std::vector<float>(y, y + 8) == std::vector<float>{1, 0, 0, 0, 0.5, 0.5, 0, 0});
}

TEST_CASE("the manual's cross-entropy call gives the documented results") {
  const Eigen::MatrixXf logits = Eigen::MatrixXf::Zero(2, 2);
  const Eigen::VectorXi labels = Eigen::VectorXi::Zero(2);
  Eigen::VectorXf losses;
  Eigen::MatrixXf d_logits;

  const actfn::SoftmaxCrossEntropy<float> entropy(actfn::Each::Column);
  entropy.forward_with_derivative(logits, labels, losses, d_logits);

  CHECK(std::abs(losses[1] - std::log(2.0F)) < 1e-5F);
  CHECK(d_logits(0, 0) == -0.5F);
}

TEST_CASE("the manual's binary loss gives the documented results") {
  const std::vector<float> logits = {0, 0}, targets = {1, 0};
  std::vector<float> d_logits(2);

  const actfn::SigmoidCrossEntropy<float> entropy(/*positive_weight=*/3);
  const float loss = entropy.mean_with_derivative(logits, targets, d_logits);

  CHECK(std::abs(loss - 2 * std::log(2.0F)) < 1e-5F);
  CHECK(std::abs(d_logits[0] + 0.75F) < 1e-5F);
  CHECK(std::abs(d_logits[1] - 0.25F) < 1e-5F);
}

TEST_CASE("the guide's layer computes its output and its three gradients") {
  const Eigen::MatrixXf w{{1.0F, -1.0F}};
  const Eigen::MatrixXf x{{3.0F}, {1.0F}};
  const Eigen::VectorXf b = Eigen::VectorXf::Constant(1, -1);
  const Eigen::MatrixXf dy = Eigen::MatrixXf::Constant(1, 1, 2);

  const actfn::Gelu<float> gelu;
  const Eigen::MatrixXf z = (w * x).colwise() + b;
  const Eigen::MatrixXf y = gelu(z);

  const Eigen::MatrixXf dz = gelu.backward(z, dy);  // dy * gelu'(z), element by element.
  const Eigen::MatrixXf dw = dz * x.transpose();
  const Eigen::VectorXf db = dz.rowwise().sum();
  const Eigen::MatrixXf dx = w.transpose() * dz;

  const actfn::reference::Gelu<double> expected;
  const auto expected_dz = static_cast<float>(2 * expected.derivative(1.0));
  CHECK(std::abs(y(0, 0) - static_cast<float>(expected(1.0))) < 1e-5F);
  CHECK(std::abs(dw(0, 0) - 3 * expected_dz) < 1e-5F);
  CHECK(std::abs(db(0) - expected_dz) < 1e-5F);
  CHECK(std::abs(dx(1, 0) + expected_dz) < 1e-5F);
}

TEST_CASE("the guide's classifier computes the mean loss and its gradient") {
  const Eigen::MatrixXf logits = Eigen::MatrixXf::Zero(4, 2);

  const Eigen::VectorXi labels{{3, 0}};  // The class of each sample.
  const actfn::SoftmaxCrossEntropy<float> entropy(actfn::Each::Column);
  Eigen::MatrixXf d_logits;
  const float loss = entropy.mean_with_derivative(logits, labels, d_logits);

  CHECK(std::abs(loss - std::log(4.0F)) < 1e-5F);
  CHECK(std::abs(d_logits(3, 0) + 0.375F) < 1e-5F);
  CHECK(std::abs(d_logits(3, 1) - 0.125F) < 1e-5F);
}

TEST_CASE("the guide's call on pointers agrees with the loop that it replaces") {
  constexpr std::size_t n = 3;
  const float x[n] = {-2, 0, 1};
  float y[n] = {};

  // Before:
  for (std::size_t i = 0; i < n; ++i) y[i] = 1 / (1 + std::exp(-x[i]));
  const std::vector<float> expected(y, y + n);
  std::fill(y, y + n, 0.0F);
  // After:
  actfn::Sigmoid<float>().forward(x, y, n);

  for (std::size_t i = 0; i < n; ++i) CHECK(std::abs(y[i] - expected[i]) < 1e-6F);
}

using Dual = Eigen::AutoDiffScalar<Eigen::Vector2d>;

template <class Functor>
Dual apply_activation(const Functor& f, const Dual& x) {
  return Dual(f(x.value()), f.derivative(x.value()) * x.derivatives());
}

TEST_CASE("the guide's adapter applies the chain rule to an automatic-differentiation scalar") {
  const Dual x(0.5, Eigen::Vector2d(2, -3));
  const Dual y = apply_activation(actfn::Tanh<double>(), x);

  const Dual expected = Eigen::tanh(x);
  CHECK(std::abs(y.value() - expected.value()) < 1e-14);
  CHECK(std::abs(y.derivatives()[0] - expected.derivatives()[0]) < 1e-14);
  CHECK(std::abs(y.derivatives()[1] - expected.derivatives()[1]) < 1e-14);
}

}  // namespace test::manual_tests
