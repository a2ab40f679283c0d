// From the command line to the rows that it asks for.
#pragma once

#include "harness/data.hpp"

namespace bench {

/// One kernel in one cell.
struct Row {
  Cell cell;
  const Kernel* kernel = nullptr;
  int chain = 1;
  std::string name;  ///< function/call/type/shape/input/chain:N/role/kernel
};

std::string usage();

/// The rows in table order. The arguments are those that Google Benchmark left, and `filter` is its
/// --benchmark_filter. Throws for a bad flag or a bad user's kernel.
std::vector<Row> select_rows(int argc, char** argv, const std::string& filter);

}  // namespace bench
