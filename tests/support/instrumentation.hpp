// Observes the allocations, stack usage, errors and memory accesses of a call.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace test {

/// The number of calls to malloc that `call` makes.
std::size_t count_allocations(const std::function<void()>& call);

/// The number of bytes of stack that `call` writes to.
std::size_t measure_stack_usage(const std::function<void()>& call);

/// Whether `call` reports an error whose message contains each of `substrings`: by throwing
/// `std::invalid_argument` or, if exceptions are disabled, by printing the message and aborting.
bool throws_with_message(const std::function<void()>& call,
                         std::initializer_list<const char*> substrings);

/// A buffer with an inaccessible guard page on each side.
class GuardedBuffer {
 public:
  explicit GuardedBuffer(std::size_t byte_count);
  ~GuardedBuffer();
  GuardedBuffer(const GuardedBuffer&) = delete;
  GuardedBuffer& operator=(const GuardedBuffer&) = delete;

  /// Returns a copy of `values` that is adjacent to the upper guard page if `at_end`, and otherwise
  /// to the lower one.
  template <class S>
  S* copy_in(const std::vector<S>& values, bool at_end) {
    S* copy = reinterpret_cast<S*>(at_end ? end_ - values.size() * sizeof(S) : begin_);
    std::copy(values.begin(), values.end(), copy);
    return copy;
  }

 private:
  char* begin_;
  char* end_;
};

}  // namespace test
