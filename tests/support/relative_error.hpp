// A relative comparison of float results, for inputs near the limits of the type.
#pragma once

#include "support/common.hpp"

namespace test {

/// Whether the relative error is at most `epsilon_count` times the epsilon of float.
inline bool is_close(Wide actual, Wide expected, Wide epsilon_count = 8) {
  UNSCOPED_INFO("actual " << actual << ", expected " << expected);
  return std::abs(actual - expected) <=
         epsilon_count * (fast_math ? 2 : 1) * 0x1p-23L * std::abs(expected);
}

}  // namespace test
