// Uninitialised memory for the duration of a call.
#pragma once

#include <new>

#include "actfn/kernels/tuning.hpp"

ACTFN_BEGIN
namespace detail {

class HeapBuffer {
 public:
  HeapBuffer() = default;
  HeapBuffer(const HeapBuffer&) = delete;
  HeapBuffer& operator=(const HeapBuffer&) = delete;
  ~HeapBuffer() {
    if (memory_ != nullptr) ::operator delete(memory_);
  }

  /// May be called once. The result is aligned to a cache line, so that no vector straddles two.
  char* allocate(std::size_t bytes) {
    memory_ = ::operator new(bytes + 63);
    return static_cast<char*>(memory_) + (0 - reinterpret_cast<std::uintptr_t>(memory_)) % 64;
  }

 private:
  void* memory_ = nullptr;
};

/// The same, but on the stack if it is small.
class ScratchBuffer {
 public:
  ScratchBuffer() {}  // NOLINT(modernize-use-equals-default): this never zeroes `stack_`.

  char* allocate(std::size_t bytes) {
    return bytes <= tuning::scratch_bytes ? stack_.data() : heap_.allocate(bytes);
  }

 private:
  simd::UninitializedArray<char, tuning::scratch_bytes> stack_;
  HeapBuffer heap_;
};

}  // namespace detail
ACTFN_END
