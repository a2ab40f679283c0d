// Fashion-MNIST or MNIST, read from their IDX files.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <filesystem>
#include <random>
#include <vector>

namespace examples {

inline constexpr Eigen::Index image_side = 28;
inline constexpr Eigen::Index image_pixels = image_side * image_side;
inline constexpr Eigen::Index class_count = 10;
/// A file that declares more items than this is refused before its body is read.
inline constexpr std::uint32_t max_images = 1'000'000;

/// Images ready for a network: one in each row, with pixels in [0, 1].
struct Batch {
  Eigen::MatrixXf images;
  Eigen::VectorXi labels;
};

/// Positions in an `Images`.
using Indices = std::vector<Eigen::Index>;

/// Labelled images as stored, one byte a pixel.
struct Images {
  std::vector<std::uint8_t> pixels;
  std::vector<std::uint8_t> labels;

  [[nodiscard]] Eigen::Index size() const { return static_cast<Eigen::Index>(labels.size()); }
  [[nodiscard]] Batch batch(const Indices& indices) const;
  /// Every position once, in groups of at most `batch_size`; shuffled if `random` is given.
  [[nodiscard]] std::vector<Indices> groups(Eigen::Index batch_size,
                                            std::mt19937* random = nullptr) const;
  /// Removes the last `count` images and returns them.
  Images split_off(Eigen::Index count);
};

struct Dataset {
  Images train;
  Images test;
};

/// Reads `train-images-idx3-ubyte`, `train-labels-idx1-ubyte` and their `t10k-` counterparts,
/// gzipped or not. Throws `std::runtime_error`, naming the file, if one is missing or wrong.
Dataset load_dataset(const std::filesystem::path& directory);

/// The directory of the Fashion-MNIST slice that comes with the examples.
std::filesystem::path embedded_slice();

/// How many rows of `scores` are largest at their label.
Eigen::Index count_correct(const Eigen::MatrixXf& scores, const Eigen::VectorXi& labels);

inline double percent(Eigen::Index part, Eigen::Index whole) {
  return 100 * static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace examples
