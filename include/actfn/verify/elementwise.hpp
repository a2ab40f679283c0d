// A type-erased elementwise function, which takes a scalar or buffers.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <vector>

#include "actfn/verify/guard.hpp"

namespace actfn::verify::detail {

/// Powers of two, and lengths with a remainder, past the usual sizes of tiles and 16-bit indices.
inline constexpr std::array<std::size_t, 6> long_call_lengths{519,   1024,  4099,
                                                              16384, 65539, 100000};

/// The input at `index` of a long call. A large prime stride mixes signs and magnitudes, and visits
/// every input before it repeats one.
inline std::size_t get_long_call_input(std::size_t index, std::size_t input_count) {
  return static_cast<std::size_t>(index * std::uint64_t{2654435761} % input_count);
}

/// It refers to the function and the guard, and must not outlive them.
template <class T>
class Elementwise {
 public:
  template <class Function>
  Elementwise(const char* name, Function& f, Guard& guard)
      : name_(name), guard_(guard), takes_buffers_(!takes_scalar<Function>) {
    // std::invoke keeps the conversions to the caller's own types out of the caller's warnings.
    f_ = [&f](const T* x, const T* /*second_input*/, T* y, std::size_t n) {
      if constexpr (takes_scalar<Function>) {
        for (std::size_t i = 0; i < n; ++i) y[i] = static_cast<T>(std::invoke(f, T(x[i])));
      } else {
        static_assert(std::is_invocable_v<Function&, const T*, T*, std::size_t>,
                      "actfn::verify: the function under test must take (T) or (const T*, T*, n)");
        std::invoke(f, x, y, n);
      }
    };
  }

  bool takes_buffers() const { return takes_buffers_; }

  /// f at each input. A buffer function gets chunks of many alignments, and of every length up to
  /// `longest`, which must be a prime other than 37.
  void operator()(const T* x, T* y, std::size_t n, std::size_t max_length = 293) const {
    if (!takes_buffers_) return f_(x, nullptr, y, n);
    std::size_t length = 131;
    for (std::size_t done = 0; done < n; done += length) {
      length = (std::min)(1 + (length + 36) % max_length, n - done);
      const std::vector<T> chunk = guard_.call<T>({name_}, f_, x + done, nullptr, length, done);
      std::copy(chunk.begin(), chunk.end(), y + done);
    }
  }
  std::vector<T> operator()(const std::vector<T>& x) const {
    std::vector<T> y = x;
    (*this)(x.data(), y.data(), x.size());
    return y;
  }

  /// One call of a buffer function on `length` elements, selected by `get_long_call_input`.
  std::vector<T> call_long(const std::vector<T>& inputs, std::size_t length) const {
    std::vector<T> x;
    x.reserve(length);
    for (std::size_t i = 0; i < length; ++i)
      x.push_back(inputs[get_long_call_input(i, inputs.size())]);
    return guard_.call<T>({name_}, f_, x.data(), nullptr, length);
  }

 private:
  template <class Function>
  static constexpr bool takes_scalar = std::is_invocable_r_v<T, Function&, T>;

  const char* name_;
  Guard& guard_;
  bool takes_buffers_;
  Guard::Function<T> f_;
};

}  // namespace actfn::verify::detail
