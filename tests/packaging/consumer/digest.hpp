#pragma once

#include <cstddef>

/// A number that changes with any bit of the n elements.
template <class T>
unsigned digest(const T* values, std::size_t n) {
  unsigned hash = 0;
  const auto* bytes = reinterpret_cast<const unsigned char*>(values);
  for (std::size_t i = 0; i < n * sizeof(T); ++i) hash = hash * 31 + bytes[i];
  return hash;
}
