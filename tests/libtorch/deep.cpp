// The images, networks and checkpoints of examples/deep.
#include <Magick++.h>
#include <torch/nn/modules/linear.h>
#include <torch/optim/sgd.h>

#include <fstream>
#include <random>

#include "common/dataset.hpp"
#include "deep/checkpoint.hpp"
#include "deep/files.hpp"
#include "deep/images.hpp"
#include "deep/networks.hpp"

#undef CHECK  // LibTorch's, for logging.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

namespace {

namespace fs = std::filesystem;
using at::Tensor;
using Catch::Matchers::ContainsSubstring;
using examples::deep::Data;
using examples::deep::load_data;

const fs::path fixture_directory = ACTFN_LIBTORCH_TEST_DATA;

std::string read_bytes(const fs::path& file) {
  const std::vector<std::uint8_t> bytes = examples::deep::read_file(file);
  return {bytes.begin(), bytes.end()};
}

/// The left half is black, and the right half has `colour`.
std::string encode_image(const std::string& format, std::size_t width = 40, std::size_t height = 40,
                         const std::array<std::uint8_t, 3>& colour = {200, 100, 50}) {
  std::vector<std::array<std::uint8_t, 3>> pixels(width * height);
  for (std::size_t index = 0; index < pixels.size(); ++index) {
    if (index % width >= width / 2) pixels[index] = colour;
  }
  Magick::InitializeMagick(nullptr);
  Magick::Blob blob;
  Magick::Image(width, height, "RGB", Magick::CharPixel, pixels.data()).write(&blob, format);
  return {static_cast<const char*>(blob.data()), blob.length()};
}

/// A 32 x 32 binary PGM. The left half is 0, and the right half has the big-endian `sample`.
std::string encode_pgm(int max_value, const std::string& sample) {
  std::string bytes = c10::str("P5\n32 32\n", max_value, "\n");
  for (int index = 0; index < 32 * 32; ++index) {
    bytes += index % 32 < 16 ? std::string(sample.size(), '\0') : sample;
  }
  return bytes;
}

/// Inserts two padding bytes before the first quantisation table.
std::string pad_jpeg(std::string jpeg) { return jpeg.insert(jpeg.find("\xFF\xDB"), 2, '\0'); }

struct TemporaryDirectory {
  const fs::path root = fs::absolute("images-" + std::to_string(std::random_device()()));

  TemporaryDirectory() { fs::create_directories(root); }
  ~TemporaryDirectory() { fs::remove_all(root); }

  void write_file(const std::string& name, const std::string& contents) const {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name, std::ios::binary) << contents;
  }
  void write_image(const std::string& name) const { write_file(name, encode_image("PNG")); }
  void write_text(const std::string& name) const { write_file(name, "not an image at all"); }

  /// Loads `contents` as the first training image of a valid data set.
  [[nodiscard]] Tensor load_as_image(const std::string& contents) const {
    write_file("cat/a.png", contents);
    write_image("cat/b.png");
    write_image("dog/a.png");
    return load_data(root, 32).train.pixels[0];
  }
};

/// A linear layer of 200,000 weights, after one step of its optimiser.
struct TrainingState {
  torch::nn::Linear network{500, 400};
  torch::optim::SGD optimiser{network->parameters(), torch::optim::SGDOptions(0.1).momentum(0.9)};
  examples::deep::Run run;

  explicit TrainingState(const Data& data)
      : run{{{"seed", "1"}}, examples::deep::DataFingerprint(data), *network, optimiser, 1} {
    network(torch::randn({2, 500})).sum().backward();
    optimiser.step();
  }
};

Data make_data() {
  const auto make_images = [] {
    return examples::deep::Images{at::arange(24, at::kByte).view({2, 3, 2, 2}), at::arange(2)};
  };
  return {make_images(), make_images(), {"cat", "dog"}, {}};
}

bool has_right_half_colour(const Tensor& image, at::ArrayRef<float> colour) {
  const Tensor right = image.slice(2, 24) - at::tensor(colour).view({3, 1, 1});
  return right.abs().max().item<int>() <= 3 && image.slice(2, 0, 8).max().item<int>() <= 3;
}

bool has_labels(const examples::deep::Images& images, at::IntArrayRef labels) {
  return images.labels.equal(at::tensor(labels));
}

}  // namespace

TEST_CASE("mixed sizes, formats and cases load in colour, and other files are ignored") {
  const TemporaryDirectory directory;
  directory.write_image("train/cat/a.png");
  directory.write_file("train/cat/b.JPG", encode_image("JPEG", 301, 97));
  directory.write_file("train/cat/c.Bmp", encode_image("BMP", 16, 50));
  directory.write_file("train/dog/a.jpeg", encode_image("JPEG", 64, 33, {100, 100, 100}));
  directory.write_image("train/dog/really a png.jpg");
  directory.write_file("test/dog/a.PNG", encode_image("PNG", 32, 32, {100, 100, 100}));
  for (const char* other_file :
       {".DS_Store", "train/README", "train/cat/._a.png", "train/dog/Thumbs.db",
        "train/.cache/a.png", "train/__MACOSX/a.png"}) {
    directory.write_text(other_file);
  }
  const Data data = load_data(directory.root, 32);
  CHECK(data.classes == std::vector<std::string>{"cat", "dog"});
  REQUIRE(data.train.pixels.sizes() == at::IntArrayRef{5, 3, 32, 32});
  CHECK(has_labels(data.train, {0, 0, 0, 1, 1}));
  CHECK(has_labels(data.test, {1}));
  for (const int i : {0, 1, 2, 4})
    CHECK(has_right_half_colour(data.train.pixels[i], {200, 100, 50}));
  CHECK(has_right_half_colour(data.train.pixels[3], {100, 100, 100}));
  CHECK(has_right_half_colour(data.test.pixels[0], {100, 100, 100}));
  CHECK(data.skipped == std::vector{directory.root / "train/dog/Thumbs.db"});
}

TEST_CASE("without a split, every sixth image of a class is for the test") {
  const TemporaryDirectory directory;
  for (int i = 10; i < 22; ++i) directory.write_image("many/" + std::to_string(i) + ".png");
  directory.write_image("one/a.png");
  const Data data = load_data(directory.root, 32);
  CHECK(has_labels(data.train, {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}));
  CHECK(has_labels(data.test, {0, 0}));
}

TEST_CASE("the error for a damaged image or an invalid directory names it") {
  const TemporaryDirectory directory;
  const auto check_error = [&](const std::string& message) {
    CHECK_THROWS_WITH(load_data(directory.root, 32), ContainsSubstring(message));
  };
  check_error("at least two classes");
  directory.write_image("train/cat/a.png");
  check_error("needs 'test' beside it");
  directory.write_image("test/cat/a.png");
  directory.write_text("train/dog/.hidden.png");
  check_error("dog: this class has no images");
  directory.write_text("train/dog/text.png");
  check_error("text.png: is damaged");
  fs::remove(directory.root / "train/dog/text.png");
  for (const char* format : {"PNG", "JPEG", "PJPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM"}) {
    for (const std::uintmax_t tenths : {0U, 3U, 8U}) {
      INFO(format << " truncated to " << tenths << " tenths");
      directory.write_file("train/dog/truncated.jpg", encode_image(format, 300, 300));
      const fs::path file = directory.root / "train/dog/truncated.jpg";
      fs::resize_file(file, fs::file_size(file) * tenths / 10);
      check_error("truncated.jpg: is damaged");
    }
  }
  directory.write_image("train/dog/truncated.jpg");
  directory.write_image("test/bird/a.png");
  check_error("bird: this class is not in");
}

TEST_CASE("IDX files keep their pixels and labels") {
  const examples::Images idx = examples::load_dataset(examples::embedded_slice()).test;
  const Data data = load_data(examples::embedded_slice(), 28);
  CHECK(data.test.pixels.equal(at::tensor(idx.pixels).view({-1, 1, 28, 28})));
  CHECK(data.test.labels.equal(at::tensor(idx.labels).to(at::kLong)));
}

TEST_CASE("each network has the paper's layers, and a gradient reaches every weight") {
  struct Layers {
    const char* network;
    int convolutions, poolings, linear, activations;
  };
  for (const Layers& expected : {Layers{"lenet7", 4, 4, 3, 6}, Layers{"vgg16", 13, 5, 3, 15},
                                 Layers{"resnet31", 30, 0, 1, 30}}) {
    INFO(expected.network);
    examples::deep::Settings settings;
    settings.network = expected.network;
    settings.activation = examples::parse_activation("sptlu:learn:0.5,0.75,1");
    settings.side = 37;
    examples::deep::Probe probe;
    torch::manual_seed(1);
    auto network = make_network(settings, 3, 7, probe);
    std::map<std::string, int> counts;
    for (const auto& module : network->modules()) ++counts[module->name()];
    CHECK(counts["torch::nn::Conv2dImpl"] == expected.convolutions);
    CHECK(counts["torch::nn::MaxPool2dImpl"] == expected.poolings);
    CHECK(counts["torch::nn::LinearImpl"] == expected.linear);
    CHECK(counts["actfn::Sptlu"] == expected.activations);

    const Tensor scores = network->forward(4 * torch::randn({4, 3, 37, 37}));
    REQUIRE(scores.sizes() == at::IntArrayRef{4, 7});
    scores.square().sum().backward();
    for (const auto& weight : network->named_parameters()) {
      INFO(weight.key());
      CHECK(weight->grad().norm().item<double>() > 0);
    }
  }
}

TEST_CASE("transparency, bit depth, colour model and padding do not change the decoded colour") {
  const TemporaryDirectory directory;
  for (const std::string& grey_image :
       {read_bytes(fixture_directory / "grey-transparent.png"), encode_pgm(65535, "\x64\x20"),
        encode_pgm(4095, "\x06\x46"), encode_pgm(51, "\x14")}) {
    CHECK(has_right_half_colour(directory.load_as_image(grey_image), {100, 100, 100}));
  }
  for (const std::string& colour_image :
       {read_bytes(fixture_directory / "uncompressed.tif"),
        read_bytes(fixture_directory / "cmyk.jpg"),
        read_bytes(fixture_directory / "linear-gamma.png"), pad_jpeg(encode_image("JPEG")),
        encode_image("PNG48"), encode_image("GIF")}) {
    CHECK(has_right_half_colour(directory.load_as_image(colour_image), {200, 100, 50}));
  }
}

TEST_CASE("an image with a valid header and missing pixels is rejected") {
  const TemporaryDirectory directory;
  for (const std::string& image :
       {read_bytes(fixture_directory / "uncompressed.tif"), encode_pgm(65535, "\x64\x20"),
        pad_jpeg(encode_image("JPEG", 300, 300))}) {
    CHECK_THROWS_WITH(directory.load_as_image(image.substr(0, image.size() - 100)),
                      ContainsSubstring("a.png: is damaged"));
  }
}

TEST_CASE("a vector drawing with an image's extension is rejected") {
  const TemporaryDirectory directory;
  CHECK_THROWS_WITH(directory.load_as_image(R"(<?xml version="1.0"?><svg width="8" height="8"/>)"),
                    ContainsSubstring("expected JPEG, PNG"));
}

TEST_CASE("CIFAR-10's binary batches keep their pixels and labels") {
  const TemporaryDirectory directory;
  const Tensor records = at::randint(256, {12, 3073}, at::kByte);
  records.select(1, 0).copy_(at::arange(12) % 10);
  const auto get_batch = [&](std::int64_t index) {
    return std::string(static_cast<const char*>(records[2 * index].const_data_ptr()), 2 * 3073);
  };
  for (int index = 0; index < 5; ++index) {
    directory.write_file(c10::str("cifar-10-batches-bin/data_batch_", index + 1, ".bin"),
                         get_batch(index));
  }
  const std::string test_batch = "cifar-10-batches-bin/test_batch.bin";
  const auto check_error = [&](const std::string& message) {
    CHECK_THROWS_WITH(load_data(directory.root, 32), ContainsSubstring(message));
  };
  check_error("test_batch.bin: cannot be read");
  directory.write_file(test_batch, "");
  check_error("test_batch.bin: has 0 bytes");
  directory.write_file(test_batch, get_batch(5).substr(1));
  check_error("test_batch.bin: has 6145 bytes; expected a positive multiple of 3073");
  directory.write_file(test_batch, get_batch(5).replace(3073, 1, 1, '\x0A'));
  check_error("test_batch.bin: has the label 10");

  directory.write_file(test_batch, get_batch(5));
  for (const fs::path& path : {directory.root, directory.root / "cifar-10-batches-bin"}) {
    const Data data = load_data(path, 32);
    CHECK(at::cat({data.train.pixels, data.test.pixels})
              .equal(records.slice(1, 1).reshape({12, 3, 32, 32})));
    CHECK(has_labels(data.train, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}));
    CHECK(has_labels(data.test, {0, 1}));
    CHECK(data.classes.size() == 10);
  }
  CHECK(load_data(directory.root, 40).train.pixels.sizes() == at::IntArrayRef{10, 3, 40, 40});
}

TEST_CASE("the error for another distribution of CIFAR-10 or SVHN says what to do") {
  for (const auto& [name, message] : {std::pair{"data_batch_1", "use its binary version"},
                                      std::pair{"train_32x32.mat", "convert_svhn.py"}}) {
    const TemporaryDirectory directory;
    directory.write_text(name);
    CHECK_THROWS_WITH(load_data(directory.root, 32), ContainsSubstring(message));
  }
}

TEST_CASE("a checkpoint loads only with the same class names, pixels and labels") {
  const TemporaryDirectory directory;
  const fs::path file = directory.root / "run.pt";
  const TrainingState saved(make_data());
  save_checkpoint(saved.run, file);
  TrainingState loaded(make_data());
  load_checkpoint(loaded.run, file);
  CHECK(loaded.network->weight.equal(saved.network->weight));

  // Each change preserves the counts and the sum of the pixels.
  const std::map<std::string, void (*)(Data&)> changes{
      {"class name", [](Data& data) { data.classes[1] = "wolf"; }},
      {"class order", [](Data& data) { std::swap(data.classes[0], data.classes[1]); }},
      {"training pixels", [](Data& data) { data.train.pixels = data.train.pixels.flip(3); }},
      {"training labels", [](Data& data) { data.train.labels = data.train.labels.flip(0); }},
      {"test pixels", [](Data& data) { data.test.pixels = data.test.pixels.flip(3); }},
      {"test labels", [](Data& data) { data.test.labels = data.test.labels.flip(0); }}};
  for (const auto& [name, apply_change] : changes) {
    INFO(name);
    Data data = make_data();
    apply_change(data);
    TrainingState other(data);
    CHECK_THROWS_WITH(load_checkpoint(other.run, file),
                      ContainsSubstring("run.pt: was saved with another --data"));
  }
}

TEST_CASE("a checkpoint with overwritten or missing bytes is rejected") {
  const TemporaryDirectory directory;
  const fs::path file = directory.root / "run.pt";
  TrainingState state(make_data());
  save_checkpoint(state.run, file);
  const std::string intact = read_bytes(file);
  std::string with_flipped_bit = intact;
  with_flipped_bit[intact.size() * 3 / 4] ^= 1;
  for (const std::string& damaged :
       {std::string(intact).replace(100'000, 400'000, 400'000, '\0'), with_flipped_bit,
        intact.substr(0, intact.size() / 2), std::string()}) {
    directory.write_file("run.pt", damaged);
    CHECK_THROWS_WITH(load_checkpoint(state.run, file), ContainsSubstring("run.pt: is damaged"));
  }
}

TEST_CASE("a checkpoint of a newer format version is rejected") {
  const TemporaryDirectory directory;
  const fs::path file = directory.root / "run.pt";
  torch::serialize::OutputArchive archive;
  archive.write("format_version", c10::IValue(3));
  archive.save_to(file.string());
  TrainingState state(make_data());
  CHECK_THROWS_WITH(load_checkpoint(state.run, file), ContainsSubstring("has format version 3"));
}
