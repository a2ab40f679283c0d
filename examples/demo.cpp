// Trains a small perceptron with each core activation, then times each beside plain Eigen.
#include <Eigen/Core>
#include <actfn/actfn.hpp>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <random>

#include "common/perceptron.hpp"
#include "common/program.hpp"

namespace {

constexpr Eigen::Index hidden_units = 128;

template <class Activation>
void train_and_report(const examples::Dataset& data) {
  std::mt19937 random(1);
  examples::Perceptron<Activation> network(1, hidden_units, random);
  // About three passes over the full set, and more over a small one.
  const int steps = std::clamp(static_cast<int>(data.train.size() / 20), 600, 3000);
  network.train(data.train, steps, 0.003F, random);

  Eigen::Index correct = 0;
  Eigen::Index zeros = 0;
  for (const examples::Indices& group : data.test.groups(256)) {
    const examples::Batch batch = data.test.batch(group);
    correct += examples::count_correct(network.forward(batch.images), batch.labels);
    zeros += (network.layers.front().output.array() == 0).count();
  }
  std::printf("%-10s %14.1f%% %17.1f%%\n", Activation::name,
              examples::percent(correct, data.test.size()),
              examples::percent(zeros, data.test.size() * hidden_units));
  std::fflush(stdout);
}

double seconds_a_call(const std::function<void()>& work) {
  using Clock = std::chrono::steady_clock;
  constexpr int calls = 100;
  const Clock::time_point start = Clock::now();
  for (int call = 0; call < calls; ++call) {
    work();
  }
  return std::chrono::duration<double>(Clock::now() - start).count() / calls;
}

/// Prints the best of several rounds in which the two take turns.
void race(const char* name, Eigen::Index elements, const std::function<void()>& with_actfn,
          const std::function<void()>& with_eigen) {
  const double billions = static_cast<double>(elements) / 1e9;
  double ours = 0;
  double plain = 0;
  for (int round = 0; round < 25; ++round) {
    ours = std::max(ours, billions / seconds_a_call(with_actfn));
    plain = std::max(plain, billions / seconds_a_call(with_eigen));
  }
  std::printf("%-24s %8.2f %12.2f %7.2fx\n", name, ours, plain, ours / plain);
}

void compare_speed() {
  constexpr Eigen::Index n = 2560;
  const Eigen::ArrayXf x = 6 * Eigen::ArrayXf::Random(n);
  Eigen::ArrayXf y(n);
  std::printf("\nInstruction set: %s. Billions of floats a second, forward, on %td floats:\n\n",
              actfn::instruction_set(), n);
  std::printf("%-24s %8s %12s %8s\n", "functor", "actfn", "plain Eigen", "ratio");

  const actfn::Sigmoid<float> sigmoid;
  const actfn::Tanh<float> tanh;
  const actfn::Relu<float> relu;
  const actfn::Sptlu<float> sptlu(1.5F, 2, 2.75F);
  const actfn::Softmax<float> softmax(actfn::Each::Column);
  const Eigen::Map<const Eigen::ArrayXXf> logits(x.data(), 10, n / 10);
  Eigen::ArrayXXf weights(10, n / 10);

  // clang-format off
  race("Sigmoid", n, [&] { y = sigmoid(x); }, [&] { y = x.logistic(); });
  race("Tanh", n, [&] { y = tanh(x); }, [&] { y = x.tanh(); });
  race("Relu", n, [&] { y = relu(x); }, [&] { y = x.max(0.0F); });
  race("Sptlu", n, [&] { y = sptlu(x); }, [&] { y = x.min(1.5F).min(2 * (2.75F - x)).max(0.0F); });
  race("Softmax, one vector", n, [&] { y = softmax(x); }, [&] {
    y = (x - x.maxCoeff()).exp();
    y *= 1 / y.sum();
  });
  race("Softmax, columns of 10", n, [&] { weights = softmax(logits); }, [&] {
    weights = logits.rowwise() - logits.colwise().maxCoeff().eval();
    weights = weights.exp();
    weights.rowwise() *= weights.colwise().sum().inverse().eval();
  });
  // clang-format on
}

void demo(const examples::Dataset& data) {
  std::printf("A %td-%td-%td perceptron on %td training and %td test images:\n\n",
              examples::image_pixels, hidden_units, examples::class_count, data.train.size(),
              data.test.size());
  std::printf("%-10s %15s %18s\n", "activation", "test accuracy", "zero activations");
  train_and_report<actfn::Sigmoid<float>>(data);
  train_and_report<actfn::Tanh<float>>(data);
  train_and_report<actfn::Relu<float>>(data);
  train_and_report<actfn::Sptlu<float>>(data);
  compare_speed();
}

}  // namespace

int main(int argc, char** argv) {
  return examples::run("Trains a perceptron with four activations and times them.", argc, argv,
                       demo);
}
