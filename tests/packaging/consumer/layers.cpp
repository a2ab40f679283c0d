#include "layers.hpp"

#include <cmath>
#include <cstdio>

#include "digest.hpp"

bool my::run_layers() {
  std::vector<float> x(1001), y(1001), z(1001);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = static_cast<float>(i) / 64 - 8;
  const std::vector<actfn::Bfloat16> narrow(x.begin(), x.end());
  bool is_correct = true;
  const auto report = [&](float exact) {
    std::printf(" %x", digest(y.data(), y.size()));
    is_correct = is_correct && std::abs(y[576] - exact) < 1e-6F;  // At x = 1.
  };
  std::printf("%s", actfn::instruction_set());
  actfn::Sigmoid<float>().forward(x, y);
  report(0.7310586F);
  actfn::Silu<actfn::Bfloat16>().forward(narrow, y);
  report(0.7310586F);
  Activation().backward(x, x, y);
  report(0.1966119F);
  actfn::transform(Cell<float>(), actfn::in(x, x), actfn::out(y, z));
  report(0.7310586F);
  std::printf("\n");
  actfn::Relu<float>().forward(x, y);  // Not listed.
  return is_correct && y[576] == 1;
}
