// Type lists and type traits.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <type_traits>

#include "actfn/core/compiler.hpp"

namespace actfn::core {

template <class... Items>
struct List {
  static constexpr std::size_t size = sizeof...(Items);

  template <class... More>
  constexpr List<Items..., More...> operator+(List<More...> /*more*/) const {
    return {};
  }
};

template <class... Lists>
using Join = decltype((List<>() + ... + Lists()));

template <bool Condition, class... Items>
using ListIf = std::conditional_t<Condition, List<Items...>, List<>>;

/// Returns the argument at index I.
template <std::size_t I, class X, class... Rest>
ACTFN_EVEN_UNOPTIMISED constexpr auto& nth(X& x, [[maybe_unused]] Rest&... rest) {
  if constexpr (I == 0) {
    return x;
  } else {
    return nth<I - 1>(rest...);
  }
}

template <std::size_t I, class... X>
using Nth = std::remove_reference_t<decltype(nth<I>(std::declval<X&>()...))>;

template <template <class...> class Expression, class Void, class... X>
inline constexpr bool is_detected = false;
template <template <class...> class Expression, class... X>
inline constexpr bool is_detected<Expression, std::void_t<Expression<X...>>, X...> = true;

/// Whether `Expression<X...>` is well-formed (the detection idiom).
template <template <class...> class Expression, class... X>
inline constexpr bool has = is_detected<Expression, void, X...>;

template <class X>
constexpr std::string_view get_signature() {
#ifndef ACTFN_GNU
  return __FUNCSIG__;
#else
  return __PRETTY_FUNCTION__;
#endif
}

/// The compiler's name for the type X.
template <class X>
constexpr std::string_view type_name() {
  constexpr std::string_view reference = get_signature<double>();
  constexpr std::size_t start = reference.find("double");
  std::string_view name =
      get_signature<X>().substr(start, get_signature<X>().size() + 6 - reference.size());
  for (const std::string_view keyword : {"struct ", "class "}) {
    if (name.substr(0, keyword.size()) == keyword) name.remove_prefix(keyword.size());
  }
  return name;
}

/// Whether X itself, not only a base class, is declared in the namespace `prefix`, such as
/// "actfn::".
template <class X>
constexpr bool is_declared_in(std::string_view prefix) {
  return type_name<X>().substr(0, prefix.size()) == prefix;
}

}  // namespace actfn::core
