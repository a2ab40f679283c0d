#include "deep/files.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <stdexcept>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace examples::deep {
namespace {

bool sync_to_disk(std::FILE* stream) {
#ifdef _WIN32
  return std::fflush(stream) == 0 && _commit(_fileno(stream)) == 0;
#else
  return std::fflush(stream) == 0 && fsync(fileno(stream)) == 0;
#endif
}

/// Returns 0, or the `errno` of the first call that failed.
int write_and_sync(const std::filesystem::path& file, std::string_view contents) {
  std::FILE* const stream = std::fopen(file.string().c_str(), "wb");
  if (stream == nullptr) {
    return errno;
  }
  const bool is_written =
      std::fwrite(contents.data(), 1, contents.size(), stream) == contents.size();
  const int error_number = is_written && sync_to_disk(stream) ? 0 : errno;
  return std::fclose(stream) != 0 && error_number == 0 ? errno : error_number;
}

}  // namespace

void throw_file_error(const std::filesystem::path& path, const std::string& message) {
  throw std::runtime_error(path.string() + ": " + message);
}

std::vector<std::uint8_t> read_file(const std::filesystem::path& file) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(file, error);
  if (error) {
    throw_file_error(file, "cannot be read: " + error.message());
  }
  std::vector<std::uint8_t> bytes(size);
  std::ifstream stream(file, std::ios::binary);
  if (!stream.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size))) {
    throw_file_error(file, std::string("cannot be read: ") + std::strerror(errno));
  }
  return bytes;
}

void write_file_atomically(const std::filesystem::path& file, std::string_view contents) {
  const std::filesystem::path temporary_file = file.string() + ".part";
  if (const int error_number = write_and_sync(temporary_file, contents); error_number != 0) {
    std::error_code ignored;
    std::filesystem::remove(temporary_file, ignored);
    throw_file_error(file, std::string("cannot be written: ") + std::strerror(error_number));
  }
  std::filesystem::rename(temporary_file, file);
}

}  // namespace examples::deep
