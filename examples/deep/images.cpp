#include "deep/images.hpp"

#include <ATen/ops/_upsample_bilinear2d_aa.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/tensor.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "common/dataset.hpp"
#include "deep/decode.hpp"
#include "deep/files.hpp"

namespace examples::deep {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

/// From images x height x width x channels.
at::Tensor resize_images(const at::Tensor& pixels, std::int64_t side) {
  return at::_upsample_bilinear2d_aa(pixels.permute({0, 3, 1, 2}), {side, side}, false);
}

Images convert_idx_images(examples::Images images, std::int64_t side) {
  const auto pixels =
      at::from_blob(images.pixels.data(), {images.size(), image_side, image_side, 1}, at::kByte);
  return {resize_images(pixels, side), at::tensor(images.labels, at::kByte).to(at::kLong)};
}

/// Each record of a batch is a label, then the red, green and blue planes of a 32 x 32 image.
Images load_cifar_batches(const fs::path& directory, const std::vector<std::string>& batch_names,
                          std::int64_t side) {
  constexpr std::int64_t record_size = 1 + 3 * 32 * 32;
  std::vector<at::Tensor> pixels;
  std::vector<at::Tensor> labels;
  for (const std::string& batch_name : batch_names) {
    const fs::path file = directory / (batch_name + ".bin");
    std::vector<std::uint8_t> bytes = read_file(file);
    const auto size = static_cast<std::int64_t>(bytes.size());
    if (size == 0 || size % record_size != 0) {
      throw_file_error(
          file, c10::str("has ", size, " bytes; expected a positive multiple of ", record_size));
    }
    const auto records = at::from_blob(bytes.data(), {size / record_size, record_size}, at::kByte);
    labels.push_back(records.select(1, 0).to(at::kLong));
    if (const auto max_label = labels.back().max().item<std::int64_t>(); max_label > 9) {
      throw_file_error(file, c10::str("has the label ", max_label, "; expected 0 to 9"));
    }
    pixels.push_back(
        resize_images(records.slice(1, 1).reshape({-1, 3, 32, 32}).permute({0, 2, 3, 1}), side));
  }
  return {at::cat(pixels), at::cat(labels)};
}

Data load_cifar(const fs::path& directory, std::int64_t side) {
  return {
      load_cifar_batches(
          directory,
          {"data_batch_1", "data_batch_2", "data_batch_3", "data_batch_4", "data_batch_5"}, side),
      load_cifar_batches(directory, {"test_batch"}, side),
      {"airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"},
      {}};
}

at::Tensor load_image(const fs::path& file, std::int64_t side) {
  RgbImage image = decode_image(file);
  return resize_images(
      at::from_blob(image.pixels.data(), {1, image.height, image.width, 3}, at::kByte), side)[0];
}

/// The entries that are not hidden, sorted so that their order does not depend on the file system.
Paths list_visible_entries(const fs::path& directory) {
  Paths paths;
  for (const auto& entry : fs::directory_iterator(directory)) {
    const std::string name = entry.path().filename().string();
    if (name[0] != '.' && name != "__MACOSX") {
      paths.push_back(entry.path());
    }
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

Paths list_subdirectories(const fs::path& directory) {
  Paths paths = list_visible_entries(directory);
  const auto is_file = [](const fs::path& path) { return !fs::is_directory(path); };
  paths.erase(std::remove_if(paths.begin(), paths.end(), is_file), paths.end());
  return paths;
}

Paths list_class_images(const fs::path& class_directory, Paths& skipped) {
  const std::set<std::string> extensions{".bmp", ".gif", ".jfif", ".jpeg", ".jpg", ".pgm",
                                         ".png", ".ppm", ".tif",  ".tiff", ".webp"};
  Paths files;
  for (const fs::path& path : list_visible_entries(class_directory)) {
    std::string extension = path.extension().string();
    for (char& c : extension) {
      c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    }
    (extensions.count(extension) != 0 ? files : skipped).push_back(path);
  }
  if (files.empty()) {
    throw_file_error(class_directory, "this class has no images");
  }
  return files;
}

struct LabelledFiles {
  Paths files;
  std::vector<std::int64_t> labels;

  void add(const fs::path& file, std::size_t label) {
    files.push_back(file);
    labels.push_back(static_cast<std::int64_t>(label));
  }

  [[nodiscard]] Images load(std::int64_t side) const {
    const auto count = static_cast<std::int64_t>(files.size());
    Images images{at::empty({count, 3, side, side}, at::kByte), at::tensor(labels, at::kLong)};
    std::int64_t next = 0;
    for (const fs::path& file : files) {
      images.pixels[next++].copy_(load_image(file, side));
    }
    return images;
  }
};

Data load_class_directories(const fs::path& directory, std::int64_t side) {
  const bool is_split = fs::is_directory(directory / "train");
  if (is_split && !fs::is_directory(directory / "test")) {
    throw_file_error(directory, "has a directory 'train', and needs 'test' beside it");
  }
  Data data;
  LabelledFiles train;
  LabelledFiles test;
  const fs::path root = is_split ? directory / "train" : directory;
  for (const fs::path& class_directory : list_subdirectories(root)) {
    const Paths files = list_class_images(class_directory, data.skipped);
    for (std::size_t i = 0; i < files.size(); ++i) {
      (!is_split && i % 6 == 1 ? test : train).add(files[i], data.classes.size());
    }
    data.classes.push_back(class_directory.filename().string());
  }
  if (data.classes.size() < 2) {
    throw_file_error(root, "needs a directory of images for each of at least two classes");
  }
  for (const fs::path& class_directory :
       is_split ? list_subdirectories(directory / "test") : Paths()) {
    const auto name =
        std::find(data.classes.begin(), data.classes.end(), class_directory.filename());
    if (name == data.classes.end()) {
      throw_file_error(class_directory, "this class is not in " + root.string());
    }
    for (const fs::path& file : list_class_images(class_directory, data.skipped)) {
      test.add(file, static_cast<std::size_t>(name - data.classes.begin()));
    }
  }
  if (test.files.empty()) {
    throw_file_error(is_split ? directory / "test" : directory,
                     is_split
                         ? "needs a directory of images for each class"
                         : "needs a class with at least two images, to leave one for the test");
  }
  data.train = train.load(side);
  data.test = test.load(side);
  return data;
}

void reject_unsupported_distributions(const fs::path& directory) {
  for (const char* name : {"data_batch_1", "data_batch_1.mat", "cifar-10-batches-py"}) {
    if (fs::exists(directory / name)) {
      throw_file_error(directory / name,
                       "is CIFAR-10's Python or MATLAB version; use its binary version");
    }
  }
  if (fs::exists(directory / "train_32x32.mat")) {
    throw_file_error(directory,
                     "holds SVHN's MATLAB files; run examples/deep/convert_svhn.py on it first");
  }
}

}  // namespace

Data load_data(const fs::path& directory, std::int64_t side) {
  if (!fs::is_directory(directory)) {
    throw_file_error(directory,
                     "is not a directory; expected one with IDX files, CIFAR-10 batches or a "
                     "directory for each class");
  }
  if (!fs::is_directory(directory / "train")) {
    for (const fs::path& candidate : {directory, directory / "cifar-10-batches-bin"}) {
      if (fs::exists(candidate / "data_batch_1.bin") || fs::exists(candidate / "test_batch.bin")) {
        return load_cifar(candidate, side);
      }
    }
    reject_unsupported_distributions(directory);
  }
  const Paths entries = list_visible_entries(directory);
  const auto is_idx = [](const fs::path& path) {
    return path.filename().string().find("-ubyte") != std::string::npos;
  };
  if (std::none_of(entries.begin(), entries.end(), is_idx)) {
    return load_class_directories(directory, side);
  }
  Dataset idx = load_dataset(directory);
  Data data{convert_idx_images(std::move(idx.train), side),
            convert_idx_images(std::move(idx.test), side),
            {},
            {}};
  for (int label = 0; label < class_count; ++label) {
    data.classes.push_back(std::to_string(label));
  }
  return data;
}

}  // namespace examples::deep
