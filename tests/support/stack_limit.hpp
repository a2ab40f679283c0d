// The documented limit on the stack usage of one call, in bytes.
#pragma once

#include <cstddef>

namespace test {

// The address sanitizer pads every local variable, so with it the check is only coarse.
#ifdef __SANITIZE_ADDRESS__
constexpr std::size_t stack_limit = 200'000;
#elif !defined(__OPTIMIZE__)
constexpr std::size_t stack_limit = 64'000;
#else
constexpr std::size_t stack_limit = 40'000;
#endif

}  // namespace test
