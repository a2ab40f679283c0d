// The system calls behind instrumentation.cpp, in WebAssembly. posix.hpp documents each function.
// WebAssembly has no memory protection, so the guards detect only out-of-bounds writes.
#pragma once

#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "support/platform/stack_watermark.hpp"

namespace test::platform {

inline constexpr char guard_byte = 0x2b;

inline std::size_t get_page_size() { return 4096; }

inline char* allocate_guarded(std::size_t bytes) {
  char* mapping = new char[bytes + 2 * get_page_size()];
  std::fill_n(mapping, bytes + 2 * get_page_size(), guard_byte);
  return mapping + get_page_size();
}

inline void free_guarded(char* begin, std::size_t bytes) {
  for (const char* guard : {begin - get_page_size(), begin + bytes}) {
    CHECK(
        std::all_of(guard, guard + get_page_size(), [](char byte) { return byte == guard_byte; }));
  }
  delete[](begin - get_page_size());
}

}  // namespace test::platform
