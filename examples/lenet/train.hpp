// Training and scoring LeNet.
#pragma once

#include <cstdint>

#include "common/dataset.hpp"
#include "lenet/choice.hpp"

namespace examples {

/// The defaults were chosen on Fashion-MNIST's validation split.
struct Settings {
  ActivationChoice activation;
  int epochs = 20;
  std::uint32_t seed = 1;
  float rate = 0.003F;
  float decay = 0.3F;
  float threshold_rate = 0.01F;
  /// Scores the last sixth of the training images, held out, in place of the test images.
  bool validate = false;
};

/// Prints progress and results, which the seed fixes, to standard output, and times to standard
/// error.
void train_lenet(const Settings& settings, Dataset data);

}  // namespace examples
