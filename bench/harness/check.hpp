// A kernel's output against the reference.
#pragma once

#include "harness/data.hpp"

namespace bench {

/// The worst error in two measures.
struct Error {
  double ulp = 0;
  double scaled = 0;  ///< |got - exact| / max(1, |exact|)
};

struct Verdict {
  std::string fault;  ///< if not empty, why the output is not the operation's at all
  Error error;
};

/// Runs `run`, which `kernel` prepared for the cell, and checks a sample of its output. The error
/// is that of the sample for a sliced operation, and that on the probe for an elementwise one.
Verdict check(const Cell& cell, const Kernel& kernel, const Run& run);

}  // namespace bench
