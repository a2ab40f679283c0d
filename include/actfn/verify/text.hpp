// Formatting numbers in messages.
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <limits>
#include <locale>
#include <sstream>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "actfn/core/compiler.hpp"

namespace actfn::verify::detail {

/// A string or a number. One type for both lets every message share one copy of the stream code.
struct TextPart {
  enum class Kind { String, Integer, Real };

  TextPart(const char* part) : string(part) {}
  TextPart(const std::string& part) : string(part) {}
  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  TextPart(Number part)
      : kind(std::is_integral_v<Number> ? Kind::Integer : Kind::Real),
        number(static_cast<long double>(part)) {}

  Kind kind = Kind::String;
  std::string_view string;
  long double number = 0;
};

/// The parts joined, with reals to `digits` significant digits whatever the global locale is.
#ifdef ACTFN_GNU
[[gnu::cold]]
#endif
inline std::string
format_text(int digits, std::initializer_list<TextPart> parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out.precision(digits);
  for (const TextPart& part : parts) {
    if (part.kind == TextPart::Kind::String) out << part.string;
    if (part.kind == TextPart::Kind::Integer) out << static_cast<long long>(part.number);
    if (part.kind == TextPart::Kind::Real) out << part.number;
  }
  return out.str();
}

/// Text whose numbers read back as the same T.
template <class T, class... Parts>
std::string format_exact(const Parts&... parts) {
  return format_text(std::numeric_limits<T>::max_digits10, {parts...});
}

template <class... Parts>
std::string format_rounded(const Parts&... parts) {
  return format_text(3, {parts...});
}

template <class T>
std::string format_list(const std::vector<T>& values) {
  std::string list;
  for (std::size_t i = 0; i < std::min<std::size_t>(values.size(), 8); ++i) {
    list = format_exact<T>(list, i == 0 ? "" : ", ", values[i]);
  }
  return format_rounded("{", list, values.size() > 8 ? ", ...}" : "}");
}

}  // namespace actfn::verify::detail
