// Why activations differ: vanishing gradients, saturation and sparsity, layer by layer.
#include <Eigen/Core>
#include <actfn/actfn.hpp>
#include <cstdio>
#include <random>
#include <vector>

#include "common/perceptron.hpp"
#include "common/program.hpp"

namespace {

using examples::percent;

constexpr std::size_t depth = 10;
constexpr Eigen::Index width = 64;
constexpr int steps = 500;
constexpr float flat_slope = 0.01F;

struct LayerState {
  double gradient_norm;
  double flat;
  double dead;
  double zeros;
};

template <class Activation>
std::vector<LayerState> inspect(examples::Perceptron<Activation>& network,
                                const examples::Batch& batch) {
  network.compute_gradients(batch.images, batch.labels);
  std::vector<LayerState> states;
  for (std::size_t i = 0; i < depth; ++i) {
    const auto& layer = network.layers[i];
    const Eigen::MatrixXf slopes = network.f.derivative(layer.sums);
    const Eigen::ArrayXX<bool> flat = slopes.array().abs() < flat_slope;
    states.push_back({double{layer.weights.gradient.norm()}, percent(flat.count(), flat.size()),
                      percent(flat.colwise().all().count(), width),
                      percent((layer.output.array() == 0).count(), layer.output.size())});
  }
  return states;
}

template <class Activation>
void report(const examples::Dataset& data) {
  std::mt19937 random(1);
  examples::Perceptron<Activation> network(depth, width, random);
  const examples::Batch batch = data.test.batch(data.test.groups(500).front());
  const std::vector<LayerState> before = inspect(network, batch);
  network.train(data.train, steps, 0.003F, random);
  const std::vector<LayerState> after = inspect(network, batch);

  const Eigen::Index correct = examples::count_correct(network.forward(batch.images), batch.labels);
  std::printf("\n%s: %.1f%% of %td test images right after %d steps\n", Activation::name,
              percent(correct, batch.labels.size()), batch.labels.size(), steps);
  std::printf("       before training                after training\n");
  std::printf("layer  gradient  flat  dead zeros     gradient  flat  dead zeros\n");
  for (std::size_t i = 0; i < depth; ++i) {
    std::printf("%5zu", i + 1);
    for (const LayerState& s : {before[i], after[i]}) {
      std::printf("  %8.1e %4.0f%% %4.0f%% %4.0f%%   ", s.gradient_norm, s.flat, s.dead, s.zeros);
    }
    std::printf("\n");
  }
}

void compare(const examples::Dataset& data) {
  std::printf(
      "%zu hidden layers of %td units, with the same initial weights for each activation.\n"
      "  gradient  the norm of the weights' gradient; it vanishes if it shrinks towards layer 1\n"
      "  flat      activations whose slope is under %g: saturated, or on a flat piece\n"
      "  dead      units that are flat for every image\n"
      "  zeros     activations that are exactly 0: sparsity\n",
      depth, width, double{flat_slope});
  report<actfn::Sigmoid<float>>(data);
  report<actfn::Tanh<float>>(data);
  report<actfn::Relu<float>>(data);
  report<actfn::Sptlu<float>>(data);
}

}  // namespace

int main(int argc, char** argv) {
  return examples::run("Shows gradients, saturation and sparsity in a deep perceptron.", argc, argv,
                       compare);
}
