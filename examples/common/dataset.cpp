#include "common/dataset.hpp"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>
#include <utility>

namespace examples {
namespace {

namespace fs = std::filesystem;
using Bytes = std::vector<std::uint8_t>;
using std::to_string;

/// An IDX file of bytes: a magic number, one size for each dimension, then the values.
class IdxFile {
 public:
  IdxFile(const fs::path& path, std::uint32_t dimensions)
      : name_(path.string()), file_(gzopen(name_.c_str(), "rb"), gzclose) {
    if (!file_) {
      fail(std::strerror(errno));
    }
    constexpr std::uint32_t unsigned_bytes = 0x800;
    if (read_number() != unsigned_bytes + dimensions) {
      fail(std::string("is not an IDX file of ") + (dimensions == 1 ? "labels" : "images"));
    }
    count_ = read_number();
    if (count_ == 0 || count_ > max_images) {
      fail("declares " + to_string(count_) + " items; expected 1 to " + to_string(max_images));
    }
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::uint32_t count() const { return count_; }

  [[noreturn]] void fail(const std::string& problem) const {
    throw std::runtime_error(name_ + ": " + problem);
  }

  /// One big-endian number of the header.
  std::uint32_t read_number() {
    const Bytes bytes = read_up_to(4);
    if (bytes.size() < 4) {
      fail("is truncated inside its header");
    }
    return std::accumulate(bytes.begin(), bytes.end(), std::uint32_t{0},
                           [](std::uint32_t high, std::uint8_t low) { return high << 8U | low; });
  }

  Bytes read_body(std::size_t item_size) {
    Bytes body = read_up_to(count_ * item_size);
    if (body.size() < count_ * item_size) {
      fail("is truncated: it holds " + to_string(body.size() / item_size) + " of the " +
           to_string(count_) + " items it declares");
    }
    // Reading past the end also makes zlib verify the checksum.
    if (!read_up_to(1).empty()) {
      fail("holds more than the " + to_string(count_) + " items it declares");
    }
    return body;
  }

 private:
  /// The buffer grows with the bytes that arrive, so a lying header costs no memory.
  Bytes read_up_to(std::size_t wanted) {
    constexpr std::size_t chunk = 1U << 20U;
    Bytes bytes;
    while (bytes.size() < wanted && gzeof(file_.get()) == 0) {
      const std::size_t start = bytes.size();
      bytes.resize(std::min(wanted, start + chunk));
      bytes.resize(start + gzfread(&bytes[start], 1, bytes.size() - start, file_.get()));
      int status = Z_OK;
      const char* message = gzerror(file_.get(), &status);  // Begins with the file's name.
      if (status == Z_BUF_ERROR) {
        fail("is truncated: its gzip stream ends early");
      }
      if (status != Z_OK) {
        throw std::runtime_error(std::string(message) + " (the file is damaged or unreadable)");
      }
    }
    return bytes;
  }

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::uint32_t count_ = 0;
};

IdxFile open_idx(const fs::path& stem, std::uint32_t dimensions) {
  const std::string type = "idx" + to_string(dimensions) + "-ubyte";
  // MNIST's archives store the third spelling, which is what graphical tools unpack them to.
  for (const std::string& ending : {"-" + type, "-" + type + ".gz", "." + type}) {
    if (const fs::path path = stem.string() + ending; fs::is_regular_file(path)) {
      return {path, dimensions};
    }
  }
  throw std::runtime_error(stem.string() + "-" + type + ": no such file, with or without .gz");
}

Images load_images(const fs::path& directory, const std::string& part) {
  IdxFile images = open_idx(directory / (part + "-images"), 3);
  IdxFile labels = open_idx(directory / (part + "-labels"), 1);
  const std::uint32_t height = images.read_number();
  const std::uint32_t width = images.read_number();
  if (height != image_side || width != image_side) {
    images.fail("has images of " + to_string(height) + " by " + to_string(width) +
                " pixels; expected 28 by 28");
  }
  if (labels.count() != images.count()) {
    labels.fail("declares " + to_string(labels.count()) + " labels, but " + images.name() +
                " declares " + to_string(images.count()) + " images");
  }
  Images loaded{images.read_body(image_pixels), labels.read_body(1)};
  const int largest = *std::max_element(loaded.labels.begin(), loaded.labels.end());
  if (largest >= class_count) {
    labels.fail("has the label " + to_string(largest) + "; expected 0 to 9");
  }
  return loaded;
}

}  // namespace

Batch Images::batch(const Indices& indices) const {
  using Pixels = Eigen::Matrix<std::uint8_t, Eigen::Dynamic, image_pixels, Eigen::RowMajor>;
  const Eigen::Map<const Pixels> all_pixels(pixels.data(), size(), image_pixels);
  const auto count = static_cast<Eigen::Index>(indices.size());
  Batch batch{Eigen::MatrixXf(count, image_pixels), Eigen::VectorXi(count)};
  // Row by row, because an indexed view of this map does not compile with Eigen 3.4.
  Eigen::Index row = 0;
  for (const auto image : indices) {
    batch.images.row(row) = all_pixels.row(image).cast<float>() / 255;
    batch.labels[row++] = labels[static_cast<std::size_t>(image)];
  }
  return batch;
}

std::vector<Indices> Images::groups(Eigen::Index batch_size, std::mt19937* random) const {
  Indices order(labels.size());
  std::iota(order.begin(), order.end(), 0);
  if (random != nullptr) {
    std::shuffle(order.begin(), order.end(), *random);
  }
  std::vector<Indices> result;
  for (Eigen::Index first = 0; first < size(); first += batch_size) {
    result.emplace_back(order.begin() + first,
                        order.begin() + std::min(size(), first + batch_size));
  }
  return result;
}

Images Images::split_off(Eigen::Index count) {
  Images tail{{pixels.end() - count * image_pixels, pixels.end()},
              {labels.end() - count, labels.end()}};
  pixels.resize(pixels.size() - tail.pixels.size());
  labels.resize(labels.size() - tail.labels.size());
  return tail;
}

Dataset load_dataset(const fs::path& directory) {
  if (!fs::is_directory(directory)) {
    throw std::runtime_error(directory.string() +
                             ": is not a directory; expected one with the four IDX files");
  }
  Images train = load_images(directory, "train");
  return {std::move(train), load_images(directory, "t10k")};
}

fs::path embedded_slice() { return ACTFN_EMBEDDED_SLICE; }

Eigen::Index count_correct(const Eigen::MatrixXf& scores, const Eigen::VectorXi& labels) {
  Eigen::Index correct = 0;
  for (Eigen::Index row = 0; row < scores.rows(); ++row) {
    Eigen::Index predicted = 0;
    scores.row(row).maxCoeff(&predicted);
    correct += predicted == labels[row] ? 1 : 0;
  }
  return correct;
}

}  // namespace examples
