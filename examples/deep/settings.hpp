// What the command line of `deep` sets.
#pragma once

#include <cstdint>
#include <string>

#include "lenet/choice.hpp"

namespace examples::deep {

struct Settings {
  std::string network = "lenet7";
  ActivationChoice activation;
  std::string data;
  std::int64_t side = 32;
  bool augment = false;

  std::int64_t steps = 200;
  std::int64_t batch = 64;
  float rate = 0.01F;
  float decay = 5e-4F;
  std::uint32_t seed = 1;

  int threads = 0;  // LibTorch's own choice.
  std::int64_t report_every = 100;
  std::string checkpoint;
  bool resume = false;
  std::int64_t stop_at = 0;  // Never.
};

/// Trains a network and prints its progress, then its test accuracy.
void train(const Settings& settings);

}  // namespace examples::deep
