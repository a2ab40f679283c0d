// Labelled images of one size, from IDX files, CIFAR-10 batches or a directory for each class.
#pragma once

#include <ATen/core/Tensor.h>

#include <filesystem>
#include <string>
#include <vector>

namespace examples::deep {

struct Images {
  at::Tensor pixels;  // Bytes: images x channels x side x side.
  at::Tensor labels;

  [[nodiscard]] std::int64_t size() const { return labels.size(0); }
};

struct Data {
  Images train;
  Images test;
  std::vector<std::string> classes;
  /// Files among the images that are neither hidden nor named as an image is.
  std::vector<std::filesystem::path> skipped;
};

/// `directory` holds the four IDX files; or CIFAR-10's binary batches; or `train` and `test`, each
/// with a directory for each class; or just those class directories, and then every sixth image of
/// a class is for the test. Throws `std::runtime_error`, naming the invalid file or directory.
Data load_data(const std::filesystem::path& directory, std::int64_t side);

}  // namespace examples::deep
