// Calling a function on buffers, and detecting writes other than to its output.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "actfn/verify/format.hpp"
#include "actfn/verify/text.hpp"
#include "actfn/verify/verdict.hpp"

namespace actfn::verify::detail {

/// Repeated, these bytes are a NaN and a small number in every format. NaN around an input
/// propagates to a result that reads it. The number around an output also reveals a stray NaN or
/// accumulation.
inline constexpr unsigned char nan_byte = 0xff;
inline constexpr unsigned char number_byte = 0x2b;

/// An array with guard elements on both sides. It starts `offset` elements into a cache line.
class GuardedArray {
 public:
  GuardedArray(const void* contents, std::size_t length, std::size_t element_size,
               std::size_t offset, unsigned char guard_byte)
      : bytes_(2 * (guard_size + line_size) + length * element_size, guard_byte),
        element_size_(element_size) {
    const auto address = reinterpret_cast<std::uintptr_t>(bytes_.data());
    begin_ = guard_size + line_size - address % line_size + offset * element_size % line_size;
    end_ = begin_ + length * element_size;
    if (length > 0) std::memcpy(data(), contents, end_ - begin_);
    original_ = bytes_;
  }

  void* data() { return bytes_.data() + begin_; }

  /// Each returns the index of the first element that has changed.
  std::optional<std::ptrdiff_t> find_changed_element() const { return find_change(begin_, end_); }
  std::optional<std::ptrdiff_t> find_changed_guard() const {
    const auto after = find_change(end_, bytes_.size());
    return after ? after : find_change(0, begin_);
  }

 private:
  static constexpr std::size_t guard_size = 1024;
  static constexpr std::size_t line_size = 64;

  std::optional<std::ptrdiff_t> find_change(std::size_t begin_byte, std::size_t end_byte) const {
    if (std::memcmp(&bytes_[begin_byte], &original_[begin_byte], end_byte - begin_byte) == 0)
      return std::nullopt;
    while (bytes_[begin_byte] == original_[begin_byte]) ++begin_byte;
    return static_cast<std::ptrdiff_t>(begin_byte / element_size_) -
           static_cast<std::ptrdiff_t>(begin_ / element_size_);
  }

  std::vector<unsigned char> bytes_;
  std::vector<unsigned char> original_;
  std::size_t element_size_;
  std::size_t begin_;
  std::size_t end_;
};

/// The names of a function and its arrays in messages. Null for an array that it does not take.
struct CallNames {
  const char* function;
  const char* second_input = nullptr;
  const char* output = "y";
};

/// The input, if any, whose buffer is also the output of a call.
enum class InPlace { Neither, FirstInput, SecondInput };

/// Guarded copies of the arrays of one call. The output starts as a copy of `y`.
struct GuardedCall {
  GuardedCall(const CallNames& names, const void* x, const void* second_input, const void* y,
              std::size_t n, std::size_t element_size, std::size_t offset)
      : first(x, n, element_size, offset, nan_byte),
        second(second_input, names.second_input ? n : 0, element_size, offset, nan_byte),
        output(y, names.output ? n : 0, element_size, offset, number_byte) {}

  /// Describes the first invalid write, or returns "".
  std::string describe_misuse(const CallNames& names, std::size_t n) const {
    using NamedArray = std::pair<const GuardedArray*, const char*>;
    for (const auto& [array, name] : {NamedArray{&output, names.output}, NamedArray{&first, "x"},
                                      NamedArray{&second, names.second_input}}) {
      if (!name) continue;
      if (const auto i = array->find_changed_guard()) {
        return format_rounded(names.function, " writes ", name, "[", *i,
                              "], outside the buffer, when n = ", n);
      }
      if (const auto i = array->find_changed_element(); i && array != &output) {
        return format_rounded(names.function, " changes its input ", name, "[", *i,
                              "] when n = ", n);
      }
    }
    return "";
  }

  GuardedArray first;
  GuardedArray second;
  GuardedArray output;
};

/// Calls functions on guarded copies of their arrays, and keeps the first fault.
class Guard {
 public:
  template <class T>
  using Function = std::function<void(const T* x, const T* second_input, T* output, std::size_t n)>;

  /// The output for inputs of n elements. Any element that `f` does not write is NaN.
  template <class T>
  std::vector<T> call(const CallNames& names, const Function<T>& f, const T* x,
                      const T* second_input, std::size_t n, std::size_t offset = 0,
                      InPlace in_place = InPlace::Neither) {
    const auto call_with_output = [&](std::vector<T> y) {
      GuardedCall arrays(names, x, second_input, y.data(), n, sizeof(T), offset);
      auto* const output = static_cast<T*>(arrays.output.data());
      f(in_place == InPlace::FirstInput ? output : static_cast<T*>(arrays.first.data()),
        in_place == InPlace::SecondInput ? output : static_cast<T*>(arrays.second.data()), output,
        n);
      std::copy_n(output, y.size(), y.data());
      if (fault_.empty()) fault_ = arrays.describe_misuse(names, n);
      return y;
    };
    if (in_place != InPlace::Neither) {
      const T* const input = in_place == InPlace::FirstInput ? x : second_input;
      return call_with_output(std::vector<T>(input, input + n));
    }

    const auto call_with_initial_value = [&](double initial_value) {
      return call_with_output(std::vector<T>(names.output ? n : 0, round_to<T>(initial_value)));
    };
    std::vector<T> y = call_with_initial_value(not_a_number<double>());
    // A NaN that disappears when the output starts as 0 came from the initial value.
    std::vector<T> from_zero;
    for (std::size_t i = 0; i < y.size() && fault_.empty(); ++i) {
      if (!is_nan(to_value(y[i]))) continue;
      if (from_zero.empty()) from_zero = call_with_initial_value(0);
      if (is_nan(to_value(from_zero[i]))) continue;
      fault_ = format_rounded(names.function, " skips or accumulates into ", names.output, "[", i,
                              "] when n = ", n,
                              ". Outputs start as NaN: wrap a kernel that accumulates ",
                              "in a lambda that first fills ", names.output, " with zeros");
    }
    return y;
  }

  /// Empty if there was none.
  const std::string& get_fault() const { return fault_; }
  /// A buffer fault takes precedence over `verdict`.
  Verdict apply_fault(const Verdict& verdict) const {
    return fault_.empty() ? verdict : make_failure(fault_);
  }

 private:
  std::string fault_;
};

}  // namespace actfn::verify::detail
