// What an operation declares about itself to the kernels and the executors.
//
// An operation is a small, trivially copyable object that holds the parameters of one call. It
// derives from `MapOperation` or `SliceOperation`, and has two more members for error messages:
// `get_name()`, and `operand_names`, a string with one word for each operand. Operands are
// numbered with the inputs first.
#pragma once

#include "actfn/core/types.hpp"
#include "actfn/kernels/tuning.hpp"

ACTFN_BEGIN
namespace detail {

using simd::is_rare_case;
using simd::is_unlikely;
using simd::max_of;
using simd::min_of;
using simd::Rounding;

/// What an operand holds.
enum class Role {
  Element,    ///< a number for each element
  Parameter,  ///< the same, but never of 16 bits
  Mask,       ///< a byte for each element, which kernels see as 0 or a positive number
  PerSlice,   ///< a number for each slice
  Label,      ///< an index for each slice, which kernels see as `std::int64_t`
  PerIndex,   ///< a number for each index along the axis
};

constexpr bool is_per_slice(Role role) { return role == Role::PerSlice || role == Role::Label; }
constexpr bool is_per_element(Role role) { return !is_per_slice(role) && role != Role::PerIndex; }

template <class Operation, class... Elements>
struct MapLoop;

/// An elementwise operation. Its `operator()` takes one pack for each input, and returns one pack,
/// or a `simd::PackArray` if there are several outputs.
template <std::size_t InputCount, std::size_t OutputCount>
struct MapOperation {
  static constexpr std::size_t input_count = InputCount;
  static constexpr std::size_t output_count = OutputCount;
  static constexpr std::size_t operand_count = InputCount + OutputCount;
  /// If not 0, the operation has a member `sums`, which points to that many `core::WideSum`s.
  static constexpr std::size_t sum_count = 0;
  static constexpr const char* operand_names = "";
  static constexpr Role get_role(std::size_t /*operand_index*/) { return Role::Element; }

  /// The class whose `run` is the `core::MapKernel` for arrays of these types.
  template <class Operation, class... Elements>
  using Loop = MapLoop<Operation, Elements...>;

  /// The number of batches in a pack: 1, 2 or 4.
  static constexpr std::size_t unroll_factor = min_of<std::size_t>(
      simd::native::max_unroll_factor, OutputCount == 1 || simd::native::registers > 16 ? 4 : 2);
  /// Whether a function call costs as much as the operation on several batches.
  static constexpr bool is_cheap = false;
  /// Whether the result depends on the arguments alone, and is defined for 0. The lanes beyond the
  /// end of an array then hold 0; otherwise they repeat an element.
  static constexpr bool is_pure = true;
  /// The rounding that results need when every operand is bfloat16.
  static constexpr Rounding rounding = Rounding::TiesToEven;
  /// Whether an argument `a + b` is added in the same loop, by `WithAddition`.
  static constexpr bool fuses_addition = false;
};

/// Applies a unary operation to the sum of two inputs, rounded to the format S.
template <class Operation, class S>
struct WithAddition : Operation {
  static constexpr std::size_t input_count = 2;
  static constexpr std::size_t operand_count = 3;
  static constexpr bool fuses_addition = false;

  template <class V>
  ACTFN_INLINE V operator()(const V& a, const V& b) const {
    const V sum = a + b;
    return Operation::operator()(
        V::generate([&](std::size_t i) ACTFN_LAMBDA { return simd::round_to<S>(sum.part[i]); }));
  }
};

/// An operation on slices of T, which is float or double. It has a member
/// `void run(core::SliceBlock&) const`, which must allow its output to be one of its inputs. If
/// `run` is a template on the type of the block, calls on one row get a second, inlined copy.
template <class T, std::size_t InputCount, Role... Roles>
struct SliceOperation {
  using Scalar = T;
  static constexpr std::size_t input_count = InputCount;
  static constexpr std::size_t operand_count = sizeof...(Roles);
  static constexpr std::size_t output_count = operand_count - InputCount;
  static constexpr Role get_role(std::size_t operand_index) {
    constexpr Role roles[] = {Roles...};
    return roles[operand_index];
  }

  /// Whether `run` keeps intermediate values in the first output while it still needs its inputs.
  /// The executor then substitutes a tile if that output is absent or is one of the inputs.
  static constexpr bool needs_work_array() { return false; }
  /// Null, or the sum to which the executor adds the last output, which is then absent.
  static constexpr core::WideSum* get_sum() { return nullptr; }
  /// Returns the shape of the call, with any masks that the operation adds.
  template <class Shape>
  static ACTFN_FORCE_INLINE const Shape& adjust_shape(const Shape& shape) {
    return shape;
  }
  /// Called with the shape and the arguments before anything is written.
  template <class... Arguments>
  static ACTFN_FORCE_INLINE void validate(const Arguments&... /*arguments*/) {}
};

/// A type if the operation works on slices.
template <class Operation>
using SliceTag = decltype(&Operation::needs_work_array);

/// Returns what to pass by reference to a function that is not inlined. An empty operation is
/// copied, so that the object that contains it need not be stored to memory.
template <class Operation>
ACTFN_FORCE_INLINE std::conditional_t<sizeof(Operation) == 1, Operation, const Operation&>
make_addressable(const Operation& operation) {
  return operation;
}

/// Whether a kernel or a user's function is copied into operations. No store can alias a copy, so
/// its parameters stay in registers.
template <class X>
inline constexpr bool is_cheap_to_copy =
    std::is_trivially_copyable_v<X>&& std::is_copy_constructible_v<X> && (sizeof(X) <= 128);

template <class X>
using CopyOrReference = std::conditional_t<is_cheap_to_copy<X>, X, const X&>;

}  // namespace detail
ACTFN_END
