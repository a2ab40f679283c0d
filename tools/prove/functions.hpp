// The functions under test, compiled for each instruction set that this machine supports.
#pragma once

#include "support/tested_function.hpp"

namespace prove {

/// Double is precise enough as a reference for float, and several times faster than long double.
using FloatFunction = test::TestedFunction<float, double>;
using DoubleFunction = test::TestedFunction<double, long double>;

struct Build {
  const char* instruction_set;
  std::vector<FloatFunction> floats;
  std::vector<DoubleFunction> doubles;
};

/// Each compilation of functions.cpp adds itself at start-up.
std::vector<Build>& get_builds();

}  // namespace prove
