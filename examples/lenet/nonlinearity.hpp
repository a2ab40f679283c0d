// One layer's activation: the chosen actfn functor, and the thresholds that it may learn.
#pragma once

#include <Eigen/Core>
#include <array>
#include <cmath>

#include "common/parameter.hpp"
#include "lenet/functors.hpp"

namespace examples {

template <class T>
class Nonlinearity {
 public:
  using Matrix = Eigen::MatrixX<T>;
  using Thresholds = std::array<T, 3>;

  /// The logarithms of alpha, beta - alpha and gamma - beta. Learning these, rather than the
  /// thresholds themselves, keeps 0 < alpha < beta < gamma whatever a step does.
  Parameter<T> log_gaps{Matrix(3, 1)};

  explicit Nonlinearity(const ActivationChoice& choice)
      : choice_(choice),
        thresholds_{T(choice.thresholds[0]), T(choice.thresholds[1]), T(choice.thresholds[2])} {
    const auto [alpha, beta, gamma] = thresholds_;
    log_gaps.value << std::log(alpha), std::log(beta - alpha), std::log(gamma - beta);
  }

  [[nodiscard]] bool has_peak() const { return choice_.peak != Peak::None; }
  [[nodiscard]] bool learns() const { return choice_.peak == Peak::Learned; }

  [[nodiscard]] Thresholds thresholds() const {
    if (!learns()) {
      return thresholds_;
    }
    const Matrix gaps = log_gaps.value.array().exp();
    return {gaps(0), gaps(0) + gaps(1), gaps(0) + gaps(1) + gaps(2)};
  }

  /// If the thresholds are to come from samples, takes them from `x`.
  void observe(const Matrix& x) {
    if (choice_.peak == Peak::FromSamples) {
      thresholds_ = sampled_thresholds(choice_, x.data(), static_cast<std::size_t>(x.size()));
    }
  }

  void forward(const Matrix& x, Matrix& y) const {
    with_functor(choice_, thresholds(), [&](const auto& f) { y = f(x); });
  }

  /// Turns the gradient of the output into that of the input, in place.
  void backward(const Matrix& x, Matrix& gradient) {
    if (learns()) {
      with_peaked_functor(choice_, thresholds(), [&](const auto& f) {
        const auto [d_alpha, d_beta, d_gamma] = f.parameter_gradients(x, gradient);
        // A gap moves every threshold above it.
        log_gaps.gradient << d_alpha + d_beta + d_gamma, d_beta + d_gamma, d_gamma;
        log_gaps.gradient.array() *= log_gaps.value.array().exp();
      });
    }
    with_functor(choice_, thresholds(), [&](const auto& f) { gradient = f.backward(x, gradient); });
  }

  void step(T rate) {
    if (learns()) {
      log_gaps.step(rate);
      log_gaps.value = log_gaps.value.cwiseMax(std::log(T(min_learned_gap)))
                           .cwiseMin(std::log(T(max_learned_gap)));
    }
  }

 private:
  using Peak = ActivationChoice::Peak;

  ActivationChoice choice_;
  Thresholds thresholds_;
};

}  // namespace examples
