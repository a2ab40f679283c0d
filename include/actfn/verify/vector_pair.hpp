// Type-erased wrappers of a vector function and its backward pass.
#pragma once

#include <cstddef>
#include <functional>
#include <type_traits>
#include <vector>

#include "actfn/verify/guard.hpp"
#include "actfn/verify/verdict.hpp"

namespace actfn::verify::detail {

inline constexpr const char* check_backward_name = "verify::check_backward";

template <class T>
struct VectorPair {
  std::function<std::vector<T>(const std::vector<T>& x)> forward;
  std::function<std::vector<T>(const std::vector<T>& x, const std::vector<T>& dy)> backward;
};

template <class T, class Forward>
constexpr bool returns_scalar() {
  return std::is_invocable_r_v<T, Forward&, const std::vector<T>&>;
}

template <class T, class Forward>
std::vector<T> call_forward(Forward& forward, const std::vector<T>& x,
                            [[maybe_unused]] Guard& guard) {
  if constexpr (returns_scalar<T, Forward>()) {
    return {static_cast<T>(forward(x))};
  } else if constexpr (std::is_invocable_v<Forward&, const std::vector<T>&>) {
    return forward(x);
  } else {
    static_assert(std::is_invocable_v<Forward&, const T*, T*, std::size_t>,
                  "actfn::verify::check_backward: forward must take (const std::vector<T>&) or "
                  "(const T* x, T* y, n)");
    const auto call = [&forward](const T* input, const T* /*dy*/, T* y, std::size_t n) {
      std::invoke(forward, input, y, n);
    };
    return guard.call<T>({"forward"}, call, x.data(), nullptr, x.size());
  }
}

template <class T, class Backward, class Dy>
std::vector<T> call_backward(Backward& backward, const std::vector<T>& x, const Dy& dy,
                             [[maybe_unused]] Guard& guard) {
  if constexpr (std::is_invocable_v<Backward&, const std::vector<T>&, const Dy&>) {
    return backward(x, dy);
  } else {
    static_assert(std::is_same_v<Dy, std::vector<T>> &&
                      std::is_invocable_v<Backward&, const T*, const T*, T*, std::size_t>,
                  "actfn::verify::check_backward: backward must take (x, dy), dy being of the type "
                  "that forward returns, or (const T* x, const T* dy, T* dx, n)");
    require_length(check_backward_name, "the output of forward", dy.size(), x.size());
    return guard.call<T>({"backward", "dy", "dx"}, std::ref(backward), x.data(), dy.data(),
                         x.size());
  }
}

/// The pair refers to both functions and the guard, and must not outlive them.
template <class T, class Forward, class Backward>
VectorPair<T> make_vector_pair(Forward& forward, Backward& backward, Guard& guard) {
  return {[&](const std::vector<T>& x) { return call_forward(forward, x, guard); },
          [&](const std::vector<T>& x, const std::vector<T>& dy) {
            std::vector<T> dx;
            if constexpr (returns_scalar<T, Forward>()) {
              dx = call_backward(backward, x, dy[0], guard);
            } else {
              dx = call_backward(backward, x, dy, guard);
            }
            require_length(check_backward_name, "the output of backward", dx.size(), x.size());
            return dx;
          }};
}

/// Like `make_vector_pair`, but `backward` takes buffers, and dx is the buffer of x or of dy.
template <class T, class Forward, class Backward>
VectorPair<T> make_in_place_pair(Forward& forward, Backward& backward, Guard& guard,
                                 InPlace in_place) {
  return {[&](const std::vector<T>& x) { return call_forward(forward, x, guard); },
          [&backward, &guard, in_place](const std::vector<T>& x, const std::vector<T>& dy) {
            require_length(check_backward_name, "the output of forward", dy.size(), x.size());
            return guard.call<T>({"backward", "dy", "dx"}, std::ref(backward), x.data(), dy.data(),
                                 x.size(), 0, in_place);
          }};
}

}  // namespace actfn::verify::detail
