// The system calls behind instrumentation.cpp, on Windows. posix.hpp documents each function.
#pragma once

#include <windows.h>

#include <catch2/catch_test_macros.hpp>

#include "support/platform/stack_watermark.hpp"

namespace test::platform {

inline std::size_t get_page_size() { return 4096; }

inline char* allocate_guarded(std::size_t bytes) {
  void* mapping = VirtualAlloc(nullptr, bytes + 2 * get_page_size(), MEM_RESERVE, PAGE_NOACCESS);
  REQUIRE(mapping != nullptr);
  char* begin = static_cast<char*>(mapping) + get_page_size();
  REQUIRE(VirtualAlloc(begin, bytes, MEM_COMMIT, PAGE_READWRITE) != nullptr);
  return begin;
}

inline void free_guarded(char* begin, std::size_t /*bytes*/) {
  VirtualFree(begin - get_page_size(), 0, MEM_RELEASE);
}

}  // namespace test::platform
