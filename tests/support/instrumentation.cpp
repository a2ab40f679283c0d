#include "support/instrumentation.hpp"

#include <atomic>
#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <stdexcept>
#include <string>

#if defined(_WIN32)
#include "support/platform/windows.hpp"
#elif defined(__wasm__)
#include "support/platform/wasm.hpp"
#else
#include "support/platform/posix.hpp"
#endif

namespace {

std::atomic<std::size_t> allocation_count{0};

#ifdef __cpp_exceptions
std::string capture_error_message(const std::function<void()>& call) {
  try {
    call();
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "";
}
#else
std::string capture_error_message(const std::function<void()>& call) {
  return test::platform::capture_abort_message(call);
}
#endif

}  // namespace

// Eigen calls malloc itself, so counting operator new would miss it.
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define TEST_SANITIZED
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(TEST_SANITIZED)
extern "C" void __sanitizer_malloc_hook(const volatile void* /*block*/, std::size_t /*size*/) {
  ++allocation_count;
}
#elif defined(__EMSCRIPTEN__)
extern "C" void* emscripten_builtin_malloc(std::size_t size);
extern "C" void* malloc(std::size_t size) {
  ++allocation_count;
  return emscripten_builtin_malloc(size);
}
#elif defined(__MINGW32__)
extern "C" void* __real_malloc(std::size_t size);
extern "C" void* __wrap_malloc(std::size_t size) {
  ++allocation_count;
  return __real_malloc(size);
}
#elif defined(__GLIBC__)
extern "C" void* __libc_malloc(std::size_t size);
extern "C" void* malloc(std::size_t size) noexcept {
  ++allocation_count;
  return __libc_malloc(size);
}
#else
void* operator new(std::size_t size) {
  ++allocation_count;
  return std::malloc(size);
}
void operator delete(void* block) noexcept { std::free(block); }
#endif

namespace test {

std::size_t count_allocations(const std::function<void()>& call) {
  const std::size_t before = allocation_count;
  call();
  return allocation_count - before;
}

std::size_t measure_stack_usage(const std::function<void()>& call) {
  call();  // Warm-up: lazy symbol binding uses stack on the first call.
  return platform::measure_stack_usage(call);
}

bool throws_with_message(const std::function<void()>& call,
                         std::initializer_list<const char*> substrings) {
  const std::string message = capture_error_message(call);
  UNSCOPED_INFO("actual message: " << message);
  return std::all_of(substrings.begin(), substrings.end(), [&](const char* substring) {
    return message.find(substring) != std::string::npos;
  });
}

GuardedBuffer::GuardedBuffer(std::size_t byte_count) {
  const std::size_t usable_bytes =
      (byte_count / platform::get_page_size() + 1) * platform::get_page_size();
  begin_ = platform::allocate_guarded(usable_bytes);
  end_ = begin_ + usable_bytes;
}

GuardedBuffer::~GuardedBuffer() {
  platform::free_guarded(begin_, static_cast<std::size_t>(end_ - begin_));
}

}  // namespace test
