// Calls run the kernels of the widest instruction set.
// Usage: widened SET    where SET is what instruction_set() must give.
#include <actfn/activations/sigmoid.hpp>
#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  const actfn::Sigmoid<float> sigmoid;
  std::vector<float> x(1001);
  std::vector<float> y(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = static_cast<float>(i) / 64 - 8;
  sigmoid.forward(x, y);

  // A call on a scalar stays at SSE2, and each set rounds in its own way.
  int differing = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (!(std::abs(y[i] * (1 + std::exp(-x[i])) - 1) < 1e-6F)) return 1;
    differing += y[i] == sigmoid(x[i]) ? 0 : 1;
  }
  const std::string set = actfn::instruction_set();
  std::printf("%s: %d results differ from SSE2's\n", set.c_str(), differing);
  return argc == 2 && set == argv[1] && (differing == 0) == (set == "sse2") ? 0 : 1;
}
