// LeNet: two convolutions with pooling, two fully connected layers and the output.
#pragma once

#include <Eigen/Core>
#include <actfn/actfn.hpp>
#include <array>
#include <ctime>
#include <random>
#include <vector>

#include "common/dataset.hpp"
#include "lenet/layers.hpp"
#include "lenet/nonlinearity.hpp"

namespace examples {

/// The filters of the two convolutions, and the units of the two fully connected layers.
using Widths = std::array<Eigen::Index, 4>;
inline constexpr Widths lenet_widths{16, 32, 120, 84};

template <class T>
class LeNet {
 public:
  using Matrix = Eigen::MatrixX<T>;

  /// Convolution, activation and pooling, with what the last batch left in each.
  struct Layer {
    Convolution<T> convolution;
    Nonlinearity<T> nonlinearity;
    MaxPool<T> pool;
    Matrix sums{};
    Matrix activations{};
    Matrix output{};
    Matrix d_sums{};
    Matrix d_output{};
  };

  std::vector<Layer> hidden;
  Convolution<T> classifier;
  /// The processor time spent in the hidden layers' activations so far.
  std::clock_t activation_ticks = 0;

  LeNet(const ActivationChoice& choice, const Widths& widths, std::mt19937& random)
      : classifier({1, widths.back()}, 1, class_count, random) {
    Shape shape{image_side, 1};
    for (const Eigen::Index width : widths) {
      const bool connected = hidden.size() >= 2;
      const Convolution<T> convolution(shape, connected ? shape.side : 5, width, random);
      const MaxPool<T> pool(convolution.output_shape(), connected ? 1 : 2);
      hidden.push_back({convolution, Nonlinearity<T>(choice), pool});
      shape = pool.output_shape();
    }
  }

  /// The logits of each image. With `observe`, each activation first sees its inputs as samples.
  const Matrix& forward(const Matrix& images, bool observe = false) {
    const Matrix* input = &images;
    for (Layer& layer : hidden) {
      layer.convolution.forward(*input, layer.sums);
      if (observe) {
        layer.nonlinearity.observe(layer.sums);
      }
      timed([&] { layer.nonlinearity.forward(layer.sums, layer.activations); });
      layer.pool.forward(layer.activations, layer.output);
      input = &layer.output;
    }
    classifier.forward(*input, logits_);
    return logits_;
  }

  /// The mean cross-entropy of a batch. Sets the gradient of every parameter.
  T loss_and_gradients(const Matrix& images, const Eigen::VectorXi& labels) {
    const actfn::SoftmaxCrossEntropy<T> cross_entropy(actfn::Each::Row);
    const T loss = cross_entropy.mean_with_derivative(forward(images), labels, d_logits_);

    classifier.backward(hidden.back().output, d_logits_, &hidden.back().d_output);
    for (std::size_t i = hidden.size(); i-- > 0;) {
      Layer& layer = hidden[i];
      layer.pool.backward(layer.activations, layer.output, layer.d_output, layer.d_sums);
      timed([&] { layer.nonlinearity.backward(layer.sums, layer.d_sums); });
      layer.convolution.backward(i > 0 ? hidden[i - 1].output : images, layer.d_sums,
                                 i > 0 ? &hidden[i - 1].d_output : nullptr);
    }
    return loss;
  }

  /// One step of Adam. Only the weights decay.
  void step(T rate, T decay, T threshold_rate) {
    for (Layer& layer : hidden) {
      layer.convolution.weights.step(rate, decay);
      layer.convolution.bias.step(rate);
      layer.nonlinearity.step(threshold_rate);
    }
    classifier.weights.step(rate, decay);
    classifier.bias.step(rate);
  }

 private:
  template <class Work>
  void timed(const Work& work) {
    const std::clock_t start = std::clock();
    work();
    activation_ticks += std::clock() - start;
  }

  Matrix logits_;
  Matrix d_logits_;
};

}  // namespace examples
