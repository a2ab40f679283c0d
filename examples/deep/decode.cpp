#include "deep/decode.hpp"

#include <Magick++.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "deep/files.hpp"

namespace examples::deep {
namespace {

[[noreturn]] void throw_decode_error(const std::filesystem::path& file, const std::string& reason) {
  throw_file_error(file, "is damaged, unreadable or not an image (" + reason + ")");
}

/// ImageMagick also interprets documents and scripts, so only raster formats are passed to it.
std::string detect_format(const std::filesystem::path& file,
                          const std::vector<std::uint8_t>& bytes) {
  static const std::set<std::string> supported_formats{"BMP", "GIF", "JPEG", "PAM",    "PBM", "PGM",
                                                       "PNG", "PPM", "TIFF", "TIFF64", "WEBP"};
  const std::unique_ptr<MagickCore::ExceptionInfo, decltype(&MagickCore::DestroyExceptionInfo)>
      exception(MagickCore::AcquireExceptionInfo(), MagickCore::DestroyExceptionInfo);
  const MagickCore::MagicInfo* const signature =
      bytes.empty() ? nullptr
                    : MagickCore::GetMagicInfo(bytes.data(), bytes.size(), exception.get());
  std::string format = signature == nullptr ? "" : MagickCore::GetMagicName(signature);
  if (supported_formats.count(format) == 0) {
    throw_decode_error(file, "expected JPEG, PNG, BMP, GIF, TIFF, WebP, PGM or PPM data");
  }
  return format;
}

/// libjpeg pads a truncated file with grey and reports only a warning. Other warnings, such as
/// those for padding bytes or an invalid colour profile, leave the pixels intact.
bool reports_truncation(const Magick::Exception& warning) {
  return std::string(warning.what()).find("Premature end of JPEG file") != std::string::npos ||
         (warning.nested() != nullptr && reports_truncation(*warning.nested()));
}

}  // namespace

RgbImage decode_image(const std::filesystem::path& file) try {
  static std::once_flag initialization_flag;
  std::call_once(initialization_flag, Magick::InitializeMagick, nullptr);
  const std::vector<std::uint8_t> bytes = read_file(file);
  Magick::Image image;
  image.magick(detect_format(file, bytes));
  image.subRange(1);
  try {
    image.read(Magick::Blob(bytes.data(), bytes.size()));
  } catch (const Magick::Warning& warning) {
    if (!image.isValid() || reports_truncation(warning)) {
      throw;
    }
  }
  image.quiet(true);
  const std::set unconverted{Magick::RGBColorspace, Magick::GRAYColorspace,
                             Magick::LinearGRAYColorspace};
  if (unconverted.count(image.colorSpace()) == 0) {
    image.colorSpace(Magick::sRGBColorspace);
  }
  std::vector<std::uint16_t> samples(image.rows() * image.columns() * 3);
  image.write(0, 0, image.columns(), image.rows(), "RGB", Magick::ShortPixel, samples.data());
  RgbImage result{static_cast<std::int64_t>(image.rows()),
                  static_cast<std::int64_t>(image.columns()),
                  std::vector<std::uint8_t>(samples.size())};
  // The high byte, as libpng takes it. An 8-bit sample v arrives as 257 v, and so is exact.
  std::transform(samples.begin(), samples.end(), result.pixels.begin(),
                 [](std::uint16_t sample) { return static_cast<std::uint8_t>(sample >> 8U); });
  return result;
} catch (const Magick::Exception& error) {
  throw_decode_error(file, error.what());
}

}  // namespace examples::deep
