// Compiled once for each instruction set, as the function PART.
#include <actfn/actfn.hpp>

/// Writes sigmoid, SPTLU and softmax of the n inputs one after another, and names its set.
const char* PART(const float* x, float* y, std::size_t n) {
  actfn::Sigmoid<float>().forward(x, y, n);
  actfn::Sptlu<float>(1, 2, 4).forward(x, y + n, n);
  actfn::Softmax<float>(2).forward(x, y + 2 * n, actfn::Extents{n / 2, 2, 1});
  return actfn::instruction_set();
}
