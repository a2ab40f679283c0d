// Saves and restores the state of a training run.
#pragma once

#include <torch/nn/module.h>
#include <torch/optim/optimizer.h>

#include <filesystem>
#include <map>
#include <string>

#include "deep/images.hpp"

namespace examples::deep {

/// Identifies a data set to each format version of the checkpoint.
struct DataFingerprint {
  explicit DataFingerprint(const Data& data);

  /// The image counts, a CRC-32 of all pixels and labels, and the class names.
  std::string current;
  /// The counts of training images and classes, and the sum of the training pixels.
  std::string version_1;
};

struct Run {
  /// The value of each option that must be the same when the run is resumed.
  std::map<std::string, std::string> options;
  DataFingerprint data;
  torch::nn::Module& network;
  torch::optim::Optimizer& optimiser;
  std::int64_t step = 0;
};

/// Replaces `file` atomically. Throws `std::runtime_error`, naming the file.
void save_checkpoint(const Run& run, const std::filesystem::path& file);

/// Throws `std::runtime_error`, naming the file, if it is damaged, has a newer format, or was saved
/// with other options or data than those of `run`.
void load_checkpoint(Run& run, const std::filesystem::path& file);

}  // namespace examples::deep
