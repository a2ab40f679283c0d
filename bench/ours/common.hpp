// What the files that time actfn share.
#pragma once

#include "harness/arrays.hpp"
#include "harness/operations.hpp"

#include <algorithm>
#include <string_view>

namespace bench {

constexpr bool is_listed(std::string_view list, std::string_view name) {
  while (!list.empty()) {
    const std::string_view first = list.substr(0, list.find(','));
    if (first == name) return true;
    list.remove_prefix(std::min(list.size(), first.size() + 1));
  }
  return false;
}

/// Whether to compile the function of this name. ACTFN_BENCH_FUNCTIONS shortens a rebuild.
constexpr bool is_built(std::string_view name) {
  return std::string_view(ACTFN_BENCH_FUNCTIONS).empty() || is_listed(ACTFN_BENCH_FUNCTIONS, name);
}

/// The functions that are also timed in the forms that cost most to compile.
constexpr bool is_in_matrix(std::string_view name) {
  return is_built(name) && is_listed("Sigmoid,Tanh,Relu,Sptlu,Gelu,Silu,Softplus,Mish", name);
}

/// The reference of a catalogue entry, with the functor's parameters for the peers.
template <class F, class MakeExact>
Exact exact_of(const F& f, MakeExact make_exact) {
  Exact exact(make_exact(Real{}));
  const auto parameters = f.parameters();
  std::copy_n(parameters.begin(), std::min(parameters.size(), exact.parameters.size()),
              exact.parameters.begin());
  return exact;
}

/// Adds `body(x, dy, y)` on Eigen arrays.
template <class T, class Body>
void add_on_arrays(const char* name, const std::string& function, const char* call, Body body) {
  add_prepared<T>(Role::Ours, name, function, call,
                  [body](const Job<T>& job) { return on_arrays(job, body); });
}

/// Adds the forward and backward calls of an elementwise functor on raw memory.
template <class F>
void add_raw(const char* name, const F& f, const char* label) {
  using T = typename F::Scalar;
  add<T>(Role::Ours, name, label, forward, [f](const Job<T>& j) { f.forward(j.x, j.y, j.n); });
  add<T>(Role::Ours, name, label, backward,
         [f](const Job<T>& j) { f.backward(j.x, j.dy, j.y, j.n); });
}

/// The second step of a two-step form.
template <class T>
void multiply(T* y, const T* factor, std::size_t n) {
  Eigen::Array<T, Eigen::Dynamic, 1>::Map(y, index(n)) *=
      Eigen::Array<T, Eigen::Dynamic, 1>::Map(factor, index(n));
}

}  // namespace bench
