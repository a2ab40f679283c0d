#include <actfn/verify.hpp>
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "common/perceptron.hpp"
#include "lenet/network.hpp"

namespace {

using Matrix = Eigen::MatrixXd;
using Vector = std::vector<double>;
using Parameter = examples::Parameter<double>;
using Parameters = std::vector<Parameter*>;

const Eigen::VectorXi labels{{3, 7}};

Vector joined(const Parameters& parameters, Matrix Parameter::*part, double scale = 1) {
  Vector all;
  for (const Parameter* parameter : parameters) {
    for (const double entry : (parameter->*part).reshaped()) {
      all.push_back(scale * entry);
    }
  }
  return all;
}

/// Whether the gradients that `evaluate` leaves in `parameters` fit the loss that it returns.
actfn::verify::Verdict gradients_fit(const Parameters& parameters,
                                     const std::function<double()>& evaluate) {
  evaluate();
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    INFO("a gradient of zero would test nothing; parameter " << i);
    CHECK_FALSE(parameters[i]->gradient.isZero(1e-6));
  }
  const auto forward = [&](const Vector& values) {
    const double* next = values.data();
    for (Parameter* parameter : parameters) {
      std::copy_n(next, parameter->value.size(), parameter->value.data());
      next += parameter->value.size();
    }
    return evaluate();
  };
  const auto backward = [&](const Vector& values, double d_loss) {
    forward(values);
    return joined(parameters, &Parameter::gradient, d_loss);
  };
  return actfn::verify::check_backward<double>(forward, backward,
                                               joined(parameters, &Parameter::value));
}

}  // namespace

TEST_CASE("LeNet's gradients match its loss") {
  const std::string activation =
      GENERATE("relu", "sptlu:learn:0.3,0.5,1.5", "peaked-elu:learn:0.2,0.4,1");
  CAPTURE(activation);
  std::mt19937 random(1);
  examples::LeNet<double> network(examples::parse_activation(activation), {2, 3, 8, 6}, random);
  const Matrix images = 20 * examples::random_weights<double>(784, 2, random).transpose();
  const auto loss = [&] { return network.loss_and_gradients(images, labels); };

  Parameters parameters{&network.classifier.weights, &network.classifier.bias};
  for (auto& layer : network.hidden) {
    layer.convolution.bias.value.setConstant(0.1);
    parameters.insert(parameters.end(), {&layer.convolution.weights, &layer.convolution.bias});
    if (layer.nonlinearity.learns()) {
      parameters.push_back(&layer.nonlinearity.log_gaps);
    }
  }
  CHECK(gradients_fit(parameters, loss));

  const auto spoiled = [&] {
    const double value = loss();
    network.hidden[0].convolution.bias.gradient *= 1.001;
    return value;
  };
  CHECK_FALSE(gradients_fit(parameters, spoiled));
}

TEST_CASE("the perceptron's gradients match its loss") {
  std::mt19937 random(1);
  examples::Perceptron<actfn::Tanh<double>> network(2, 3, random);
  const Matrix images = 10 * examples::random_weights<double>(784, 2, random).transpose();
  const auto loss = [&] { return network.compute_gradients(images, labels); };
  Parameters parameters;
  for (auto& layer : network.layers) {
    parameters.insert(parameters.end(), {&layer.weights, &layer.bias});
  }
  CHECK(gradients_fit(parameters, loss));
}

TEST_CASE("convolution and pooling compute their definitions") {
  std::mt19937 random(1);
  const examples::Shape in{4, 2};
  examples::Convolution<double> convolution(in, 3, 1, random);
  convolution.bias.value(0) = 0.5;
  const Matrix image = examples::random_weights<double>(1, in.size(), random);
  Matrix sums;
  convolution.forward(image, sums);

  for (int pixel = 0; pixel < 4; ++pixel) {
    double expected = 0.5;
    for (int k = 0; k < 18; ++k) {
      const int x = pixel % 2 + k / 2 % 3;
      const int y = pixel / 2 + k / 6;
      expected += convolution.weights.value(k) * image((y * 4 + x) * 2 + k % 2);
    }
    CHECK(std::abs(sums(pixel) - expected) < 1e-12);
  }
  Matrix pooled;
  examples::MaxPool<double>(convolution.output_shape(), 2).forward(sums, pooled);
  CHECK(pooled(0) == sums.maxCoeff());
}

TEST_CASE("learned thresholds stay ordered under the worst steps") {
  for (int signs = 0; signs < 8; ++signs) {
    examples::Nonlinearity<float> f(examples::parse_activation("sptlu:learn"));
    for (int i = 0; i < 3; ++i) {
      f.log_gaps.gradient(i) = (signs >> i & 1) != 0 ? 1.0F : -1.0F;
    }
    for (int step = 0; step < 200; ++step) {
      f.step(1);
      const auto [alpha, beta, gamma] = f.thresholds();
      const bool ordered = 0 < alpha && alpha < beta && beta < gamma && std::isfinite(gamma);
      REQUIRE(ordered);
    }
  }
}
