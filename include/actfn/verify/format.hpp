// The floating-point format of the type under test.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>
#include <vector>

#include "actfn/core/error.hpp"

namespace actfn::verify::detail {

/// Nothing else is required of a 16-bit type: no arithmetic, no default constructor, no limits.
template <class T>
inline constexpr bool is_16_bit =
    sizeof(T) == 2 && !std::is_integral_v<T> && std::is_trivially_copyable_v<T> &&
    std::is_constructible_v<T, float> && std::is_constructible_v<float, T>;

template <class T>
constexpr void require_float_or_double() {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>,
                "actfn::verify: the type under test must be float or double; the audits also take "
                "a two-byte trivially copyable type that converts to and from float");
}

/// The type in which a T is read, printed and reported. It holds every T exactly.
template <class T>
using Value = std::conditional_t<is_16_bit<T>, float, T>;

template <class T>
Value<T> to_value(const T& x) {
  return static_cast<Value<T>>(x);
}

template <class To, class T>
std::vector<To> to_values(const std::vector<T>& x) {
  std::vector<To> values(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) values[i] = to_value(x[i]);
  return values;
}

template <class T>
T round_to(double x) {
  return static_cast<T>(static_cast<Value<T>>(x));
}

template <class T>
T from_bits_16(std::uint16_t bits) {
  T x = round_to<T>(0);
  std::memcpy(static_cast<void*>(&x), &bits, sizeof bits);
  return x;
}

/// A binary floating-point format, in the terms of `std::numeric_limits`.
struct Format {
  int digits;
  int min_exponent;
  int max_exponent;

  template <class Real>
  Real get_largest() const {
    using std::ldexp;
    return ldexp(Real(1 - ldexp(Real(1), -digits)), max_exponent);
  }
};

/// The two 16-bit formats are distinguished by their encoding of 1.
template <class T>
Format get_format() {
  if constexpr (is_16_bit<T>) {
    if (to_value(from_bits_16<T>(0x3c00)) == 1) return {11, -13, 16};
    if (to_value(from_bits_16<T>(0x3f80)) == 1) return {8, -125, 128};
    core::fail("verify", "a 16-bit type must be IEEE half or bfloat16");
  } else {
    using Limits = std::numeric_limits<T>;
    static_assert(Limits::is_specialized && !Limits::is_integer,
                  "actfn::verify: the result must have a floating-point type");
    return {Limits::digits, Limits::min_exponent, Limits::max_exponent};
  }
}

}  // namespace actfn::verify::detail
