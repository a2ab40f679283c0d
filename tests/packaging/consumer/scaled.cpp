// Prints the instruction set and a digest of my::Scale's results, and fails if a result is wrong.
#include <cmath>

#include "digest.hpp"
#include "scale.hpp"

int main() {
  std::vector<float> x(1001), y(1001);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = static_cast<float>(i) / 64 - 8;
  actfn::transform(my::Scale(), actfn::in(x), actfn::out(y));
  std::cout << actfn::instruction_set() << ' ' << digest(y.data(), y.size()) << '\n';
  return std::abs(y[576] - 3 * 0.7310586F) < 1e-6F ? 0 : 1;  // At x = 1.
}
