// LeNet7, VGG16 and ResNet31, with any activation.
#pragma once

#include <torch/nn/modules/container/sequential.h>

#include <ctime>

#include "deep/settings.hpp"

namespace examples::deep {

/// What a network's activations share with the training loop, which must outlive them.
struct Probe {
  /// While this is set, an activation with `:samples` takes its thresholds from its input.
  bool is_sampling = false;
  /// Processor time in activations, forward and backward.
  std::clock_t ticks = 0;
};

torch::nn::Sequential make_network(const Settings& settings, std::int64_t channels,
                                   std::int64_t classes, Probe& probe);

}  // namespace examples::deep
