// Puts your own kernel in the benchmark's table, beside the function that it computes.
#pragma once

#include "harness/registry.hpp"

namespace bench {

/// Define one at namespace scope: `const bench::AddKernel mine("mine", "Sigmoid", my_sigmoid);`
/// The signature picks the call and the type, which is float, double or one of Eigen's half types.
struct AddKernel {
  /// The forward call. A softmax kernel gets one contiguous row at a time.
  template <class T>
  AddKernel(const char* name, const char* function,
            void (*kernel)(const T* x, T* y, std::size_t n)) noexcept {
    by_rows<T>(name, function, forward, [kernel](const Job<T>& job, std::size_t at) {
      kernel(job.x + at, job.y + at, job.shape.length);
    });
  }

  /// The backward call, from the input.
  template <class T>
  AddKernel(const char* name, const char* function,
            void (*kernel)(const T* x, const T* dy, T* dx, std::size_t n)) noexcept {
    by_rows<T>(name, function, backward, [kernel](const Job<T>& job, std::size_t at) {
      kernel(job.x + at, job.dy + at, job.y + at, job.shape.length);
    });
  }

 private:
  template <class T, class Row>
  static void by_rows(const char* name, const char* function, const char* call, Row row) {
    add_prepared<T>(Role::User, name, function, call, [row](const Job<T>& job) -> Run {
      if (job.shape.inner != 1) return {};
      return [row, job] {
        for (std::size_t at = 0; at < job.n; at += job.shape.length) row(job, at);
      };
    });
  }
};

}  // namespace bench
