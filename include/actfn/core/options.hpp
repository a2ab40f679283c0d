// The small value types that callers pass to functors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "actfn/core/compiler.hpp"
#include "actfn/core/error.hpp"

namespace actfn {

/// `Full` guarantees an error bound in ULP for every input. `Fast` guarantees an error of at most
/// 5e-4 * max(1, |result|).
enum class Accuracy { Full, Fast };

/// The slices of a matrix that a softmax normalises.
enum class Each { Row, Column };

/// Whether a `Prelu` has one slope for each row or for each column.
enum class Per { Row, Column };

namespace core {

/// The type of a functor's parameters: float for the 16-bit types, else T.
template <class T>
using Parameter = std::conditional_t<sizeof(T) == 2, float, T>;

template <class Integer>
ACTFN_EVEN_UNOPTIMISED constexpr std::size_t to_size(const char* function_name,
                                                     const char* parameter_name, Integer n) {
  static_assert(std::is_integral_v<Integer> || std::is_enum_v<Integer>,
                "actfn: the sizes of a shape must be integers");
  if (n < Integer{1} && n != Integer{0}) {
    fail(function_name, "%s must not be negative, got %jd", parameter_name,
         static_cast<std::intmax_t>(n));
  }
  const auto size = static_cast<std::size_t>(n);
  if (static_cast<Integer>(size) != n)
    fail(function_name, "%s is too large for std::size_t", parameter_name);
  return size;
}

}  // namespace core

/// One axis of a dense row-major tensor: element (o, i, j) is at (o * length + i) * inner + j.
struct Extents {
  std::size_t outer = 1;
  std::size_t length = 0;
  std::size_t inner = 1;

  /// Accepts integers of any type. A negative size is an error.
  template <class Outer, class Length, class Inner = int>
  static ACTFN_EVEN_UNOPTIMISED constexpr Extents of(Outer outer, Length length, Inner inner = 1) {
    return {core::to_size("Extents", "outer", outer), core::to_size("Extents", "length", length),
            core::to_size("Extents", "inner", inner)};
  }
};

/// `count` rows of `length` elements, `stride` elements apart. If `valid` is not null, `valid[r]`
/// is the number of unmasked elements at the start of row r.
struct Rows {
  std::size_t count = 0;
  std::size_t length = 0;
  std::size_t stride = 0;
  const std::size_t* valid = nullptr;

  /// Accepts integers of any type. A negative size is an error.
  template <class Count, class Length, class Stride>
  static ACTFN_EVEN_UNOPTIMISED constexpr Rows of(Count count, Length length, Stride stride,
                                                  const std::size_t* valid = nullptr) {
    return {core::to_size("Rows", "count", count), core::to_size("Rows", "length", length),
            core::to_size("Rows", "stride", stride), valid};
  }
  /// Rows with no padding.
  template <class Count, class Length>
  static ACTFN_EVEN_UNOPTIMISED constexpr Rows of(Count count, Length length) {
    return of(count, length, length);
  }
};

}  // namespace actfn
