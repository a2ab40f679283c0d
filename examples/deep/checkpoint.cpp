#include "deep/checkpoint.hpp"

#include <zip.h>
#include <zlib.h>

#include <iomanip>
#include <memory>
#include <vector>

#include "deep/files.hpp"

namespace examples::deep {
namespace {

/// Version 1, which actfn 0.2 wrote, has no "format_version" entry.
constexpr std::int64_t format_version = 2;

[[noreturn]] void throw_damaged_error(const std::filesystem::path& file,
                                      const std::string& reason) {
  throw_file_error(file, "is damaged, or not a checkpoint of this program (" + reason + ")");
}

/// LibTorch's archive is a ZIP file. LibTorch writes the CRC-32 of each entry, and does not verify
/// it; libzip does, when a read reaches the end of the entry.
void verify_checksums(const std::filesystem::path& file) {
  const std::unique_ptr<zip_t, decltype(&zip_discard)> archive(
      zip_open(file.string().c_str(), ZIP_RDONLY, nullptr), zip_discard);
  if (!archive) {
    throw_damaged_error(file, "cannot be opened as a ZIP archive");
  }
  std::vector<char> buffer(1U << 16U);
  const auto entry_count = static_cast<zip_uint64_t>(zip_get_num_entries(archive.get(), 0));
  for (zip_uint64_t index = 0; index < entry_count; ++index) {
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> entry(
        zip_fopen_index(archive.get(), index, 0), zip_fclose);
    if (!entry) {
      throw_damaged_error(file, c10::str("entry ", index, ": ", zip_strerror(archive.get())));
    }
    zip_int64_t byte_count = 0;
    do {
      byte_count = zip_fread(entry.get(), buffer.data(), buffer.size());
    } while (byte_count > 0);
    if (byte_count < 0) {
      throw_damaged_error(file, c10::str("entry ", index, ": ", zip_file_strerror(entry.get())));
    }
  }
}

uLong update_checksum(uLong checksum, const at::Tensor& tensor) {
  // Slices bound the size of the contiguous copy.
  for (const at::Tensor& slice : tensor.split(256)) {
    const at::Tensor values = slice.contiguous();
    checksum =
        crc32_z(checksum, static_cast<const Bytef*>(values.const_data_ptr()), values.nbytes());
  }
  return checksum;
}

}  // namespace

DataFingerprint::DataFingerprint(const Data& data) {
  uLong checksum = 0;
  for (const Images* images : {&data.train, &data.test}) {
    checksum = update_checksum(update_checksum(checksum, images->pixels), images->labels);
  }
  current = c10::str(data.train.size(), " training and ", data.test.size(),
                     " test images with the checksum ", checksum, " and the classes");
  for (const std::string& class_name : data.classes) {
    current += c10::str(" ", std::quoted(class_name));
  }

  std::int64_t pixel_sum = 0;
  for (const at::Tensor& pixels : data.train.pixels.split(256)) {
    pixel_sum += pixels.sum().item<std::int64_t>();
  }
  version_1 = c10::str(data.train.size(), " images of ", data.classes.size(),
                       " classes with the sum ", pixel_sum);
}

void save_checkpoint(const Run& run, const std::filesystem::path& file) {
  torch::serialize::OutputArchive archive;
  torch::serialize::OutputArchive network(archive.compilation_unit());
  torch::serialize::OutputArchive optimiser(archive.compilation_unit());
  run.network.save(network);
  run.optimiser.save(optimiser);
  archive.write("format_version", c10::IValue(format_version));
  archive.write("weights", network);
  archive.write("optimiser", optimiser);
  archive.write("step", c10::IValue(run.step));
  archive.write("data", c10::IValue(run.data.current));
  for (const auto& [option, value] : run.options) {
    archive.write(option, c10::IValue(value));
  }

  // LibTorch reports a failed write by throwing from a destructor, so it writes to memory.
  std::string contents;
  archive.save_to([&](const void* bytes, std::size_t count) {
    contents.append(static_cast<const char*>(bytes), count);
    return count;
  });
  write_file_atomically(file, contents);
}

void load_checkpoint(Run& run, const std::filesystem::path& file) try {
  verify_checksums(file);
  torch::serialize::InputArchive archive;
  archive.load_from(file.string());
  c10::IValue value;
  const std::int64_t version = archive.try_read("format_version", value) ? value.toInt() : 1;
  if (version < 1 || version > format_version) {
    throw_file_error(file, c10::str("has format version ", version,
                                    ", but this program reads versions 1 to ", format_version));
  }
  const auto check_option = [&](const std::string& option, const std::string& expected) {
    archive.read(option, value);
    if (value.toStringRef() != expected) {
      throw_file_error(file, c10::str("was saved with another --", option, ": ",
                                      value.toStringRef(), ", not ", expected));
    }
  };
  // The options come first, since another --size also changes the data's fingerprint.
  for (const auto& [option, expected] : run.options) {
    check_option(option, expected);
  }
  check_option("data", version == 1 ? run.data.version_1 : run.data.current);
  archive.read("step", value);
  run.step = value.toInt();
  torch::serialize::InputArchive network;
  torch::serialize::InputArchive optimiser;
  archive.read("weights", network);
  archive.read("optimiser", optimiser);
  run.network.load(network);
  run.optimiser.load(optimiser);
} catch (const c10::Error& error) {
  throw_damaged_error(file, error.what_without_backtrace());
}

}  // namespace examples::deep
