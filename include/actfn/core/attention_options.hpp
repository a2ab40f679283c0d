// The options of `AttentionSoftmax`.
#pragma once

#include <limits>
#include <optional>

#include "actfn/core/either_pointer.hpp"
#include "actfn/core/options.hpp"

namespace actfn {

/// The transformations from an element x to its score s, in the order of application. The arrays
/// are borrowed, and read at each call. Row r of an array starts r * stride elements from its
/// pointer. The stride defaults to the row length, and a stride of 0 broadcasts one row.
template <class T = float>
struct AttentionOptions {
  using Real = core::Parameter<T>;

  /// s = scale * x.
  Real scale = 1;
  /// If not 0, s = soft_cap * tanh(s / soft_cap).
  Real soft_cap = 0;
  /// If not null, s += bias_scale * bias. A bias of -inf masks its element. It is a `const T*`, or
  /// a `const float*` if T has 16 bits. The stride may be any number.
  std::conditional_t<sizeof(T) == 2, core::EitherPointer<T, float>, const T*> bias = nullptr;
  std::optional<std::ptrdiff_t> bias_stride = {};
  Real bias_scale = 1;
  /// If not null, 0 masks its element. It is a `const bool*` or a `const std::uint8_t*`.
  core::EitherPointer<bool, std::uint8_t> keep = nullptr;
  std::optional<std::ptrdiff_t> keep_stride = {};
  /// Row r keeps the columns from r + lowest_diagonal to r + highest_diagonal.
  std::ptrdiff_t lowest_diagonal = PTRDIFF_MIN;
  std::ptrdiff_t highest_diagonal = PTRDIFF_MAX;
  /// An additional score in each row, whose probability is not written.
  Real sink = -std::numeric_limits<Real>::infinity();
};

}  // namespace actfn
