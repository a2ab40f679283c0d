// A multilayer perceptron over any actfn activation.
#pragma once

#include <Eigen/Core>
#include <actfn/actfn.hpp>
#include <random>
#include <vector>

#include "common/dataset.hpp"
#include "common/parameter.hpp"

namespace examples {

/// Batches hold one image in each row.
template <class Activation>
class Perceptron {
 public:
  using T = typename Activation::Scalar;
  using Matrix = Eigen::MatrixX<T>;

  /// A layer, with what the last batch left in it.
  struct Layer {
    Parameter<T> weights;
    Parameter<T> bias;
    Matrix sums{};
    Matrix output{};
  };

  Activation f;
  /// The hidden layers, then the one whose sums are the logits.
  std::vector<Layer> layers;

  Perceptron(std::size_t depth, Eigen::Index width, std::mt19937& random) {
    for (std::size_t i = 0; i <= depth; ++i) {
      const Eigen::Index inputs = i == 0 ? image_pixels : width;
      const Eigen::Index outputs = i == depth ? class_count : width;
      layers.push_back({Parameter<T>(random_weights<T>(inputs, outputs, random)),
                        Parameter<T>(Matrix::Zero(1, outputs))});
    }
  }

  /// Each image's logit of each class.
  const Matrix& forward(const Matrix& images) {
    const Matrix* input = &images;
    for (Layer& layer : layers) {
      layer.sums.noalias() = *input * layer.weights.value;
      layer.sums.rowwise() += layer.bias.value.row(0);
      if (&layer != &layers.back()) {
        layer.output = f(layer.sums);
      }
      input = &layer.output;
    }
    return layers.back().sums;
  }

  /// The mean cross-entropy of a batch. Sets the gradient of every parameter.
  T compute_gradients(const Matrix& images, const Eigen::VectorXi& labels) {
    const actfn::SoftmaxCrossEntropy<T> cross_entropy(actfn::Each::Row);
    Matrix d_sums;
    const T loss = cross_entropy.mean_with_derivative(forward(images), labels, d_sums);

    for (std::size_t i = layers.size(); i-- > 0;) {
      const Matrix& input = i > 0 ? layers[i - 1].output : images;
      layers[i].weights.gradient.noalias() = input.transpose() * d_sums;
      layers[i].bias.gradient = d_sums.colwise().sum();
      if (i > 0) {
        const Matrix d_input = d_sums * layers[i].weights.value.transpose();
        d_sums = f.backward(layers[i - 1].sums, d_input);
      }
    }
    return loss;
  }

  /// Takes `steps` steps of Adam on batches of 64, at a rate that falls linearly to 0.
  void train(const Images& images, int steps, T rate, std::mt19937& random) {
    std::vector<Indices> remaining;
    for (int step = 0; step < steps; ++step) {
      if (remaining.empty()) {
        remaining = images.groups(64, &random);
      }
      const Batch batch = images.batch(remaining.back());
      remaining.pop_back();
      compute_gradients(batch.images, batch.labels);
      const T current = rate * static_cast<T>(steps - step) / static_cast<T>(steps);
      for (Layer& layer : layers) {
        layer.weights.step(current);
        layer.bias.step(current);
      }
    }
  }
};

}  // namespace examples
