#include "common/dataset.hpp"

#include <zlib.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fstream>
#include <initializer_list>
#include <numeric>
#include <string>

namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;
using examples::load_dataset;

const std::string images_name = "train-images-idx3-ubyte";
const std::string labels_name = "train-labels-idx1-ubyte";

std::string idx(std::initializer_list<std::uint32_t> header, const std::string& body) {
  std::string bytes;
  for (const std::uint32_t number : header) {
    for (const unsigned shift : {24U, 16U, 8U, 0U}) {
      bytes += static_cast<char>(number >> shift);
    }
  }
  return bytes + body;
}

/// Three images, all black but for the second pixel of the last.
const std::string pixels = std::string(2 * 784 + 1, '\0') + '\xff' + std::string(782, '\0');
const std::string images = idx({0x803, 3, 28, 28}, pixels);
const std::string labels = idx({0x801, 3}, "\x01\x09\x04");

/// A valid data set in a temporary directory, for a test to spoil.
struct Files {
  const fs::path directory =
      fs::temp_directory_path() / ("actfn-dataset-" + std::to_string(std::random_device()()));

  Files() {
    fs::create_directory(directory);
    for (const std::string part : {"train", "t10k"}) {
      write(part + "-images-idx3-ubyte", images);
      write(part + "-labels-idx1-ubyte", labels);
    }
  }
  ~Files() { fs::remove_all(directory); }

  void write(const std::string& name, const std::string& bytes) const {
    std::ofstream(directory / name, std::ios::binary) << bytes;
  }

  void write_gzipped(const std::string& name, const std::string& bytes) const {
    gzFile file = gzopen((directory / name).string().c_str(), "wb");
    gzfwrite(bytes.data(), 1, bytes.size(), file);
    REQUIRE(gzclose(file) == Z_OK);
  }

  void check_refused(const std::string& name, const std::string& problem) const {
    CHECK_THROWS_WITH(load_dataset(directory),
                      ContainsSubstring((directory / name).string()) && ContainsSubstring(problem));
  }

  void check_refused(const std::string& name, const std::string& bytes,
                     const std::string& problem) const {
    write(name, bytes);
    check_refused(name, problem);
  }
};

}  // namespace

TEST_CASE_METHOD(Files, "images load under each usual name, gzipped or not") {
  const std::string name = GENERATE(images_name, images_name + ".gz", "train-images.idx3-ubyte");
  const bool gzipped = GENERATE(false, true);
  fs::remove(directory / images_name);
  gzipped ? write_gzipped(name, images) : write(name, images);

  const examples::Batch batch = load_dataset(directory).train.batch({2, 1});
  CHECK(batch.images(0, 1) == 1);
  CHECK(batch.images.sum() == 1);
  CHECK(batch.labels[0] == 4);
  CHECK(batch.labels[1] == 9);
}

TEST_CASE_METHOD(Files, "a missing file is named") {
  fs::remove(directory / "t10k-labels-idx1-ubyte");
  check_refused("t10k-labels-idx1-ubyte", "no such file");
  CHECK_THROWS_WITH(load_dataset(directory / images_name), ContainsSubstring("not a directory"));
}

TEST_CASE_METHOD(Files, "a file cut at any byte is refused") {
  const bool gzipped = GENERATE(false, true);
  gzipped ? write_gzipped(labels_name, labels) : write(labels_name, labels);
  for (auto size = fs::file_size(directory / labels_name); size-- > 0;) {
    fs::resize_file(directory / labels_name, size);
    check_refused(labels_name, "truncated");
  }
}

TEST_CASE_METHOD(Files, "a wrong checksum is refused") {
  write_gzipped(images_name, images);
  std::fstream(directory / images_name, std::ios::in | std::ios::out | std::ios::binary)
      .seekp(-8, std::ios::end)
      .write("oops", 4);
  check_refused(images_name, "damaged");
}

TEST_CASE_METHOD(Files, "images that contradict their header are refused") {
  check_refused(images_name, labels, "not an IDX file of images");
  check_refused(images_name, "<html>Not found</html>", "not an IDX file of images");
  check_refused(images_name, images + '\0', "more than the 3 items");
  check_refused(images_name, idx({0x803, 0, 28, 28}, ""), "declares 0 items");
  check_refused(images_name, idx({0x803, 0xffffffff, 28, 28}, pixels), "declares 4294967295 items");
  check_refused(images_name, idx({0x803, 3, 14, 56}, pixels), "14 by 56");
  write(labels_name, idx({0x801, examples::max_images}, ""));
  check_refused(images_name, idx({0x803, examples::max_images, 28, 28}, pixels), "holds 3 of");
}

TEST_CASE_METHOD(Files, "labels that do not fit the images are refused") {
  check_refused(labels_name, images, "not an IDX file of labels");
  check_refused(labels_name, idx({0x801, 2}, "\x01\x02"), images_name + " declares 3 images");
  check_refused(labels_name, idx({0x801, 3}, "\x01\x0a\x02"), "the label 10");
}

TEST_CASE_METHOD(Files, "a validation split leaves the training images") {
  examples::Images train = load_dataset(directory).train;
  const examples::Images held_out = train.split_off(1);
  CHECK(train.labels == std::vector<std::uint8_t>{1, 9});
  CHECK(train.pixels == std::vector<std::uint8_t>(2 * 784, 0));
  CHECK(held_out.labels == std::vector<std::uint8_t>{4});
  CHECK(held_out.batch({0}).images(0, 1) == 1);
}

TEST_CASE("a shuffled epoch of the embedded slice has every image once") {
  const examples::Images train = load_dataset(examples::embedded_slice()).train;
  std::mt19937 random(1);
  examples::Indices seen;
  for (const examples::Indices& group : train.groups(64, &random)) {
    seen.insert(seen.end(), group.begin(), group.end());
  }
  examples::Indices all(1700);
  std::iota(all.begin(), all.end(), 0);
  CHECK(seen != all);
  std::sort(seen.begin(), seen.end());
  CHECK(seen == all);
}
