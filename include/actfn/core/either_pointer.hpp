// A pointer to either of two types, for the options that accept both.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "actfn/core/error.hpp"

namespace actfn::core {

/// Behaves as the `const Primary*` or the `const Secondary*` that it was last assigned.
template <class Primary, class Secondary>
class EitherPointer {
  /// X is a pointer to Element, or converts to one. `nullptr` would suit both types.
  template <class X, class Element>
  using IfPointerTo = std::enable_if_t<
      std::is_convertible_v<X, const Element*> && !std::is_null_pointer_v<std::decay_t<X>>, int>;
  template <class X>
  using IfOtherType = std::enable_if_t<!std::is_same_v<std::decay_t<X>, EitherPointer>, int>;
  template <class Count>
  using IfCount = decltype(std::declval<const Primary*&>() += std::declval<Count>(), 0);
  template <class A, class B>
  using IfComparable =
      std::enable_if_t<std::is_same_v<A, EitherPointer>
                           ? std::is_convertible_v<const B&, A>
                           : std::is_same_v<B, EitherPointer> && std::is_convertible_v<const A&, B>,
                       int>;

 public:
  // NOLINTBEGIN(google-explicit-constructor)
  constexpr EitherPointer() = default;
  ACTFN_EVEN_UNOPTIMISED constexpr EitherPointer(std::nullptr_t /*null*/) {}
  // These are templates, so that 0 and NULL select the constructor above.
  template <class X, IfOtherType<X> = 0, IfPointerTo<X, Primary> = 0>
  ACTFN_EVEN_UNOPTIMISED constexpr EitherPointer(X&& pointer) : primary_(pointer) {}
  template <class X, IfPointerTo<X*, Secondary> = 0>
  ACTFN_EVEN_UNOPTIMISED constexpr EitherPointer(X* pointer) : secondary_(pointer) {}

  /// Reports an error if this points to a `Secondary`.
  ACTFN_EVEN_UNOPTIMISED constexpr operator const Primary*() const {
    if (secondary_ == nullptr) return primary_;
    fail("AttentionOptions", "a pointer option was read as another type than it was assigned");
  }
  // NOLINTEND(google-explicit-constructor)
  ACTFN_EVEN_UNOPTIMISED constexpr explicit operator bool() const { return *this != nullptr; }

  ACTFN_EVEN_UNOPTIMISED constexpr const void* get_address() const {
    return secondary_ != nullptr ? static_cast<const void*>(secondary_) : primary_;
  }

  template <class Count, IfCount<Count> = 0>
  ACTFN_EVEN_UNOPTIMISED constexpr EitherPointer& operator+=(Count count) {
    secondary_ != nullptr ? void(secondary_ += count) : void(primary_ += count);
    return *this;
  }
  template <class Count, IfCount<Count> = 0>
  ACTFN_EVEN_UNOPTIMISED constexpr EitherPointer& operator-=(Count count) {
    return *this += -static_cast<std::ptrdiff_t>(count);
  }
  ACTFN_EVEN_UNOPTIMISED constexpr EitherPointer& operator++() { return *this += 1; }
  ACTFN_EVEN_UNOPTIMISED constexpr EitherPointer& operator--() { return *this -= 1; }
  ACTFN_EVEN_UNOPTIMISED constexpr EitherPointer operator++(int) {
    return --EitherPointer(++*this);
  }
  ACTFN_EVEN_UNOPTIMISED constexpr EitherPointer operator--(int) {
    return ++EitherPointer(--*this);
  }

  ACTFN_EVEN_UNOPTIMISED constexpr bool operator==(std::nullptr_t /*null*/) const {
    return get_address() == nullptr;
  }
  ACTFN_EVEN_UNOPTIMISED constexpr bool operator!=(std::nullptr_t /*null*/) const {
    return get_address() != nullptr;
  }
  // Either operand may be a pointer of either type. The built-in operators would need a `Primary`.
  template <class A, class B, IfComparable<A, B> = 0>
  friend ACTFN_EVEN_UNOPTIMISED constexpr bool operator==(const A& a, const B& b) {
    return EitherPointer(a).get_address() == EitherPointer(b).get_address();
  }
  template <class A, class B, IfComparable<A, B> = 0>
  friend ACTFN_EVEN_UNOPTIMISED constexpr bool operator!=(const A& a, const B& b) {
    return EitherPointer(a).get_address() != EitherPointer(b).get_address();
  }

  /// Returns visit(pointer), with the pointer in its own type.
  template <class Visit>
  ACTFN_EVEN_UNOPTIMISED auto visit(const Visit& visit) const {
    return secondary_ != nullptr ? visit(secondary_) : visit(primary_);
  }

 private:
  const Primary* primary_ = nullptr;
  const Secondary* secondary_ = nullptr;
};

template <class S, class Visit>
ACTFN_EVEN_UNOPTIMISED auto visit_pointer(const S* pointer, const Visit& visit) {
  return visit(pointer);
}
template <class Primary, class Secondary, class Visit>
ACTFN_EVEN_UNOPTIMISED auto visit_pointer(const EitherPointer<Primary, Secondary>& pointer,
                                          const Visit& visit) {
  return pointer.visit(visit);
}

}  // namespace actfn::core
