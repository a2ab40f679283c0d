// Decodes one image file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace examples::deep {

struct RgbImage {
  std::int64_t height = 0;
  std::int64_t width = 0;
  std::vector<std::uint8_t> pixels;  // height x width x 3.
};

/// The first frame in 8-bit RGB, ignoring alpha, gamma and EXIF orientation. The format is taken
/// from the contents. Throws `std::runtime_error`, naming the file, if it cannot be fully decoded.
RgbImage decode_image(const std::filesystem::path& file);

}  // namespace examples::deep
