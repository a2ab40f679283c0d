// A job's buffers as Eigen sees its own arrays: aligned, and of fixed size if N is given.
#pragma once

#include "harness/registry.hpp"

#include <Eigen/Core>

#include <cstdint>

namespace bench {

template <class T, int N>
inline constexpr int alignment =
    N == Eigen::Dynamic ? int{Eigen::AlignedMax} : int{alignof(Eigen::Array<T, N, 1>)};

template <class T, int N = Eigen::Dynamic>
using In = Eigen::Map<const Eigen::Array<T, N, 1>, alignment<T, N>>;
template <class T, int N = Eigen::Dynamic>
using Out = Eigen::Map<Eigen::Array<T, N, 1>, alignment<T, N>>;
template <class T>
using Array2D = Eigen::Array<T, Eigen::Dynamic, Eigen::Dynamic>;

inline Eigen::Index index(std::size_t n) { return static_cast<Eigen::Index>(n); }

template <class T>
bool is_aligned(const Job<T>& job, std::size_t bytes = Eigen::AlignedMax) {
  return reinterpret_cast<std::uintptr_t>(job.x) % bytes == 0;
}

/// Times `body(x, dy, y)` on the job's buffers as Eigen arrays.
template <int N = Eigen::Dynamic, class T, class Body>
Run on_arrays(const Job<T>& job, Body body) {
  if (!is_aligned(job, alignment<T, N>)) return {};
  return [job, body] {
    const Eigen::Index n = index(job.n);
    body(In<T, N>(job.x, n), In<T, N>(job.dy, n), Out<T, N>(job.y, n));
  };
}

/// The same on one array of a fixed size, if the job has one of the sizes that are compiled.
template <class T, class Body>
Run on_fixed_arrays(const Job<T>& job, Body body) {
  if (job.n != job.shape.length) return {};
  if (job.n == 8) return on_arrays<8>(job, body);
  if (job.n == 16) return on_arrays<16>(job, body);
  if (job.n == 32) return on_arrays<32>(job, body);
  if (job.n == 64) return on_arrays<64>(job, body);
  return {};
}

}  // namespace bench
