// The steps of real models: what each computes, and the inputs that it needs beside x and dy.
// Each works on `outer` contiguous rows. bench/README.md describes them.
#pragma once

#include "harness/arrays.hpp"

#include <cmath>
#include <memory>

namespace bench {

inline constexpr const char* step = "step";
inline constexpr float attention_scale = 0.125F;
inline constexpr std::int64_t ignored_label = -100;

/// One in ten is ignored.
inline std::int64_t label_of(std::size_t row, std::size_t classes) {
  const std::uint64_t scattered = (row + 1) * 0x9e3779b97f4a7c15 >> 20;
  return row % 10 == 3 ? ignored_label : static_cast<std::int64_t>(scattered % classes);
}

inline float bias_of(std::size_t column) { return std::sin(static_cast<float>(column)); }

/// An aligned array that the copies of a Run share.
template <class T>
using Shared = std::shared_ptr<Eigen::Array<T, Eigen::Dynamic, 1>>;

template <class T, class Element>
Shared<T> array_of(std::size_t n, const Element& element) {
  auto array = std::make_shared<Eigen::Array<T, Eigen::Dynamic, 1>>(index(n));
  for (std::size_t i = 0; i < n; ++i) array->data()[i] = element(i);
  return array;
}

inline Shared<float> copy_of(const float* from, std::size_t n) {
  return array_of<float>(n, [from](std::size_t i) { return from[i]; });
}
inline Shared<std::int64_t> labels_of(const Shape& shape) {
  return array_of<std::int64_t>(shape.outer,
                                [&](std::size_t row) { return label_of(row, shape.length); });
}
inline Shared<float> targets_of(const Job<float>& job) {
  return array_of<float>(job.n, [&](std::size_t i) { return job.dy[i] > 0 ? 1.F : 0.F; });
}

/// An LSTM's input gate is x and its forget gate dy. It writes h to y and the next state to z.
struct LstmInputs {
  explicit LstmInputs(const Job<float>& job)
      : candidate(copy_of(job.x, job.n)),
        output(copy_of(job.dy, job.n)),
        state(copy_of(job.dy, job.n)) {}

  Shared<float> candidate, output, state;
};

/// Keeps a result that nothing reads from being optimised away.
inline volatile float result_sink = 0;

/// Adds a kernel for a step. `prepare(Job<T>)` returns the Run.
template <class T = float, class Prepare>
void add_step(Role role, const char* name, const char* function, Prepare prepare) {
  add_prepared<T>(role, name, function, step, [prepare](const Job<T>& job) -> Run {
    if (job.shape.inner != 1) return {};
    return prepare(job);
  });
}

}  // namespace bench
