// A trained matrix and its optimiser.
#pragma once

#include <Eigen/Core>
#include <cmath>
#include <random>
#include <utility>

namespace examples {

/// A matrix with its gradient, trained by Adam with decoupled weight decay.
template <class T>
class Parameter {
 public:
  using Matrix = Eigen::MatrixX<T>;

  Matrix value;
  Matrix gradient;

  explicit Parameter(Matrix start)
      : value(std::move(start)),
        gradient(Matrix::Zero(value.rows(), value.cols())),
        mean_(gradient),
        mean_square_(gradient) {}

  void step(T rate, T decay = 0) {
    constexpr T keep_mean = T(0.9);
    constexpr T keep_square = T(0.999);
    constexpr T epsilon = T(1e-8);
    ++steps_;
    mean_ = keep_mean * mean_ + (1 - keep_mean) * gradient.array();
    mean_square_ = keep_square * mean_square_ + (1 - keep_square) * gradient.array().square();
    const T unbias =
        std::sqrt(1 - std::pow(keep_square, steps_)) / (1 - std::pow(keep_mean, steps_));
    value = (1 - rate * decay) * value.array() -
            rate * unbias * mean_ / (mean_square_ + epsilon * epsilon).sqrt();
  }

 private:
  Eigen::ArrayXX<T> mean_;
  Eigen::ArrayXX<T> mean_square_;
  T steps_ = 0;
};

/// He's initial weights: uniform, with variance 2 / inputs.
template <class T>
Eigen::MatrixX<T> random_weights(Eigen::Index inputs, Eigen::Index outputs, std::mt19937& random) {
  const T limit = std::sqrt(6 / static_cast<T>(inputs));
  std::uniform_real_distribution<T> uniform(-limit, limit);
  return Eigen::MatrixX<T>::NullaryExpr(inputs, outputs, [&] { return uniform(random); });
}

}  // namespace examples
