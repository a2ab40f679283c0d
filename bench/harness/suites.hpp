// The named sets of rows.
#pragma once

#include "harness/registry.hpp"

#include <map>

namespace bench {

/// Every combination of these that exists. The first four are regular expressions.
struct Grid {
  std::string functions, calls, types;
  std::string kernels;        ///< over "role/name"; users' kernels are in every grid
  std::vector<Shape> shapes;  ///< an elementwise function's n is the length
  bool sliced = false;
  std::vector<std::string> inputs = {"ordinary"};
  int chain = 1;  ///< calls in a row, each on the output of the one before
};

std::map<std::string, std::vector<Grid>> suites();

}  // namespace bench
