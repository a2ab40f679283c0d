// Splits dense tensors into chunks of raw memory, and runs those on ATen's threads.
#pragma once

#include <ATen/EmptyTensor.h>
#include <ATen/Parallel.h>
#include <ATen/TensorIterator.h>

#include <algorithm>
#include <optional>

#include "actfn/libtorch/traits.hpp"

ACTFN_BEGIN
namespace libtorch::detail {

/// Whether the storage holds exactly the elements of x, with the axes in any order.
inline bool is_dense(const Tensor& x) {
  return x.is_non_overlapping_and_dense() && !x.is_neg() && !x._is_zerotensor();
}

inline Tensor make_dense(const Tensor& x) { return is_dense(x) ? x : x.clone(); }

inline bool has_same_layout(const Tensor& x, const Tensor& other) {
  for (std::int64_t d = 0; d < x.dim(); ++d) {
    if (x.size(d) > 1 && x.stride(d) != other.stride(d)) return false;
  }
  return is_dense(x);
}

/// Calls body(begin, end) on ranges that cover [0, count), on ATen's threads. `at::parallel_for`
/// would use one thread unless the caller is compiled with OpenMP. The loop of a `TensorIterator`
/// is compiled into LibTorch, so this iterates over a tensor with one byte per index.
inline void parallel_for(std::size_t count,
                         c10::function_ref<void(std::size_t, std::size_t)> body) {
  constexpr std::int64_t grain_size = 2;
  if (count <= grain_size || at::get_num_threads() == 1) return body(0, count);
  thread_local std::optional<at::TensorIterator> iterator;  // Backward reuses that of forward.
  if (const auto size = static_cast<std::int64_t>(count); !iterator || iterator->numel() != size) {
    at::TensorBase bytes = at::detail::empty_cpu({size}, at::kByte);
    iterator = at::TensorIterator::nullary_op(bytes);
  }
  const char* const first = static_cast<const char*>(iterator->data_ptr(0));
  const auto loop = [&](char** data, const std::int64_t*, std::int64_t size, std::int64_t) {
    const auto begin = static_cast<std::size_t>(data[0] - first);
    body(begin, begin + static_cast<std::size_t>(size));
  };
  iterator->for_each(loop, grain_size);
}

/// Splits a dense tensor into chunks of whole slices. The chunks do not depend on the thread count.
template <class F>
class Partition {
 public:
  Partition(const Tensor& x, std::int64_t axis) {
    if (takes_axis<F> && x.dim() > 0 && x.size(axis) != 1) {
      extents_ = Extents::of(0, x.size(axis), x.stride(axis));
    }
    outer_stride_ = std::max<std::size_t>(extents_.length * extents_.inner, 1);
    extents_.outer = static_cast<std::size_t>(x.numel()) / outer_stride_;
    chunk_outer_size_ = 1 + (min_chunk_size - 1) / outer_stride_;
  }

  std::size_t get_chunk_count() const {
    return (extents_.outer + chunk_outer_size_ - 1) / chunk_outer_size_;
  }
  std::size_t get_offset(std::size_t chunk) const {
    return chunk * chunk_outer_size_ * outer_stride_;
  }
  /// The last argument of F's raw-memory calls, for the chunks in [begin, end).
  auto get_shape(std::size_t begin, std::size_t end) const {
    const std::size_t outer_size =
        std::min(end * chunk_outer_size_, extents_.outer) - begin * chunk_outer_size_;
    if constexpr (takes_axis<F>) {
      return Extents{outer_size, extents_.length, extents_.inner};
    } else {
      return outer_size;
    }
  }

 private:
  /// In elements: half of the grain size of ATen's own parallel loops.
  static constexpr std::size_t min_chunk_size = 16384;

  Extents extents_{0, 1, 1};
  std::size_t outer_stride_;
  std::size_t chunk_outer_size_;
};

}  // namespace libtorch::detail
ACTFN_END
