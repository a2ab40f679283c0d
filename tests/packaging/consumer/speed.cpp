// Prints billions of elements a second at n = 2048, to compare dispatch with -march=native.
#include <actfn/actfn.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>

namespace {

template <class Functor>
void measure(const char* label) {
  using Array = Eigen::Array<typename Functor::Scalar, Eigen::Dynamic, 1>;
  // The buffers' alignment would otherwise follow the flags.
  alignas(64) static typename Functor::Scalar x[2048], y[2048];
  Eigen::Map<Array>(x, 2048).setLinSpaced(-6, 6);
  // Called through a volatile pointer, so that no repeat is optimised away.
  void (*volatile run)() = [] { Functor().forward(x, y, 2048); };
  double best = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const auto start = std::chrono::steady_clock::now();
    for (int repeat = 0; repeat < 1000; ++repeat) run();
    const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - start;
    best = std::max(best, 2048 * 1000 / took.count());
  }
  std::printf("%-8s %-16s %.2f\n", actfn::instruction_set(), label, best);
}

}  // namespace

int main() {
  measure<actfn::Sigmoid<float>>("Sigmoid float");
  measure<actfn::Sigmoid<double>>("Sigmoid double");
  measure<actfn::Tanh<float>>("Tanh float");
  measure<actfn::Relu<float>>("Relu float");
  measure<actfn::Sptlu<float>>("Sptlu float");
  measure<actfn::Gelu<float>>("Gelu float");
  measure<actfn::Softmax<float>>("Softmax float");
}
