// Error reporting for invalid arguments.
#pragma once

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "actfn/core/compiler.hpp"

namespace actfn::core {

/// Throws `std::invalid_argument("actfn::<function_name>: <printf-style message>")`, or prints the
/// message and aborts if exceptions are disabled. It is static so that translation units built with
/// different flags never share one definition.
#if defined(__MINGW32__) && !defined(__clang__)
[[gnu::format(gnu_printf, 2, 3), gnu::cold]]
#elif defined(ACTFN_GNU)
[[gnu::format(printf, 2, 3), gnu::cold]]
#endif
[[noreturn]] static inline void
fail(const char* function_name, const char* format, ...) {
  char description[256];
  std::va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(description, sizeof description, format, arguments);
  va_end(arguments);
  char message[384];
  std::snprintf(message, sizeof message, "actfn::%s: %s", function_name, description);
#ifdef ACTFN_HAS_EXCEPTIONS
  throw std::invalid_argument(message);
#else
  std::fprintf(stderr, "%s\n", message);
  std::abort();
#endif
}

}  // namespace actfn::core
