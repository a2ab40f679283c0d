// Pointers and containers as the arguments of a call.
#pragma once

#include "actfn/runtime/operand.hpp"
#include "actfn/runtime/slice_shape.hpp"

ACTFN_BEGIN
namespace detail {

template <class X>
using DataElement = std::remove_pointer_t<decltype(std::declval<X&>().data())>;
template <class X>
using SizeCall = decltype(std::declval<X&>().size());
template <class X>
using EigenTag = typename X::CoeffReturnType;
/// A type if X iterates over something other than its elements, such as the rows of a matrix. Its
/// `size()` then counts those.
template <class X>
using IteratesOverSubarrays = std::enable_if_t<
    !std::is_convertible_v<decltype(*std::declval<X&>().begin()), const DataElement<X>&>>;

/// Eigen's objects have `data()` and `size()` too, but need not be contiguous.
template <class X, class Bare = std::remove_reference_t<X>>
inline constexpr bool is_container =
    core::has<DataElement, Bare>&& core::has<SizeCall, Bare> && !core::has<EigenTag, Bare> &&
    !core::has<IteratesOverSubarrays, Bare>;

template <class X>
inline constexpr bool is_memory = is_container<X> || std::is_pointer_v<std::decay_t<X>>;

/// Whether X is an argument that the library has built itself, such as an `ArrayArgument`.
template <class X>
using ArgumentTag = decltype(X::is_array);
template <class X>
inline constexpr bool is_argument = core::has<ArgumentTag, std::decay_t<X>>;

template <class X>
ACTFN_FORCE_INLINE auto* get_data(X& x) {
  if constexpr (is_container<X>) {
    return x.data();
  } else {
    return +x;
  }
}

/// The element type of a pointer or a container, with its const.
template <class X>
using ElementOf = std::remove_pointer_t<decltype(get_data(std::declval<X&>()))>;

template <class X>
auto* deduce_scalar() {
  if constexpr (is_memory<X>) {
    return static_cast<std::remove_const_t<ElementOf<X>>*>(nullptr);
  } else if constexpr (core::has<EigenTag, X>) {
    return static_cast<typename X::Scalar*>(nullptr);
  } else {
    return static_cast<std::remove_const_t<X>*>(nullptr);
  }
}

/// The element type of a pointer, a container or an Eigen object; or the type of a number.
template <class X>
using ScalarOf = std::remove_pointer_t<decltype(deduce_scalar<std::remove_reference_t<X>>())>;

/// Whether X is a pointer to S, or a container of S.
template <class S, class X>
inline constexpr bool is_memory_of = is_memory<X>&& std::is_same_v<ScalarOf<X>, S>;

/// Whether a functor of type T accepts the elements of X in this role.
template <class T, class X>
constexpr bool accepts_elements([[maybe_unused]] Role role) {
  using S = ScalarOf<X>;
  if (is_argument<X> || std::is_null_pointer_v<S>) return true;
  if (role == Role::Label) return std::is_integral_v<S>;
  return std::is_same_v<simd::Format<S>, simd::Format<T>> || std::is_same_v<S, RealOf<T>>;
}

template <class X>
constexpr bool is_writable() {
  if constexpr (is_memory<X>) return !std::is_const_v<ElementOf<X>>;
  return true;
}

/// Whether X... can be passed with a count or a shape. If not, compilation fails with the reason.
template <class T, class Operation, class... X, std::size_t... I>
constexpr bool require_memory(std::index_sequence<I...> /*operands*/) {
  constexpr bool are_memory =
      ((is_memory<X> || is_argument<X> || std::is_null_pointer_v<std::decay_t<X>>)&&...);
  constexpr bool have_types = (accepts_elements<T, X>(Operation::get_role(I)) && ...);
  constexpr bool are_writable = ((I < Operation::input_count || is_writable<X>()) && ...);
  static_assert(are_memory,
                "actfn: with a count or a shape, each argument must be a pointer or a contiguous "
                "container of numbers; Eigen objects need neither");
  static_assert(!are_memory || have_types,
                "actfn: each array's element type must be the functor's T; with a 16-bit T it may "
                "also be float");
  static_assert(are_writable, "actfn: an output must not be const; the inputs come first");
  return are_memory && have_types && are_writable;
}

template <class... X>
constexpr bool require_containers() {
  constexpr bool are_containers = ((is_container<X> || is_argument<X>)&&...);
  static_assert(are_containers,
                "actfn: with no count, the arguments must all be Eigen objects, or all contiguous "
                "containers of numbers, such as std::vector. A pointer or a C array needs the "
                "count last");
  return are_containers;
}

template <class T>
constexpr bool require_supported() {
  static_assert(simd::is_supported<T>,
                "actfn: T must be float, double or a 16-bit type: actfn::Float16, actfn::Bfloat16, "
                "Eigen::half, Eigen::bfloat16 or _Float16");
  return true;
}

/// What an error message says about an operand.
struct OperandName {
  /// `names` has a word for each operand, or none.
  ACTFN_COLD OperandName(const char* names, std::size_t index, std::size_t input_count) {
    const bool is_input = index < input_count;
    const std::size_t number = 1 + index - (is_input ? 0 : input_count);
    for (; *names != 0 && index != 0; ++names) index -= *names == ' ' ? 1 : 0;
    const char* const kind = is_input ? "input" : "output";
    const auto size = static_cast<int>(std::strcspn(names, " "));
    size != 0 ? std::snprintf(text, sizeof text, "%s %.*s", kind, size, names)
              : std::snprintf(text, sizeof text, "%s %zu", kind, number);
  }

  char text[40];
};

template <class Operation>
OperandName get_operand_name(std::size_t index) {
  return {Operation::operand_names, index, Operation::input_count};
}

/// Returns the argument for operand `Index`, after checking a container's size.
template <class T, std::size_t Index, class Operation, class X>
ACTFN_FORCE_INLINE auto make_memory_argument([[maybe_unused]] const Operation& operation,
                                             [[maybe_unused]] const Slices& slices, X& x) {
  constexpr bool is_input = Index < Operation::input_count;
  // Only the calls on slices take padded rows.
  constexpr Strides strides = core::has<SliceTag, Operation> ? Strides::Outer : Strides::Contiguous;
  if constexpr (is_argument<X>) {
    return x;
  } else if constexpr (std::is_null_pointer_v<std::decay_t<X>>) {
    return ArrayArgument<std::conditional_t<is_input, const simd::Format<T>, simd::Format<T>>,
                         strides>();
  } else {
    if constexpr (is_container<X>) {
      constexpr bool is_sliced = is_per_slice(Operation::get_role(Index));
      const auto actual = static_cast<std::size_t>(x.size());
      const std::size_t expected = is_sliced ? slices.shape.get_slice_count() : slices.get_span();
      const bool may_be_longer = slices.allows_padding && !is_sliced;
      if (is_unlikely(may_be_longer ? actual < expected : actual != expected)) {
        core::fail(operation.get_name(), "the size of %s must be %s%zu%s, got %zu",
                   get_operand_name<Operation>(Index).text, may_be_longer ? "at least " : "",
                   expected, is_sliced ? ", one for each slice" : "", actual);
      }
    }
    using Format = simd::Format<ScalarOf<X>>;
    using S = std::conditional_t<is_input, const Format, Format>;
    return ArrayArgument<S, strides>{reinterpret_cast<S*>(get_data(x)),
                                     static_cast<std::ptrdiff_t>(slices.row_stride)};
  }
}

}  // namespace detail
ACTFN_END
