// Whole-file input and output. Errors are `std::runtime_error`s that name the path.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace examples::deep {

[[noreturn]] void throw_file_error(const std::filesystem::path& path, const std::string& message);

std::vector<std::uint8_t> read_file(const std::filesystem::path& file);

/// After a crash or a power failure, `file` has either its previous contents or all of `contents`.
void write_file_atomically(const std::filesystem::path& file, std::string_view contents);

}  // namespace examples::deep
