// Measures stack usage on the calling thread, for platforms where a thread cannot be given a
// caller-allocated stack.
#pragma once

#include <cstdint>
#include <functional>

namespace test::platform {

inline constexpr unsigned char fill_byte = 0xa5;
inline constexpr std::size_t filled_byte_count = 1 << 18;

/// Fills the stack below the caller's frame, and stores its lowest address.
[[gnu::noinline]] inline void fill_stack(volatile std::uintptr_t& lowest) {
  volatile unsigned char bytes[filled_byte_count];
  for (volatile unsigned char& byte : bytes) byte = fill_byte;
  lowest = reinterpret_cast<std::uintptr_t>(&bytes[0]);
}

inline std::size_t measure_stack_usage(const std::function<void()>& call) {
  volatile std::uintptr_t lowest = 0;
  fill_stack(lowest);
  call();
  const auto* bytes = reinterpret_cast<const volatile unsigned char*>(lowest);
  std::size_t unused_count = 0;
  while (unused_count < filled_byte_count && bytes[unused_count] == fill_byte) ++unused_count;
  return filled_byte_count - unused_count;
}

}  // namespace test::platform
