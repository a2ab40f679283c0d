// Times one forward and one backward pass through autograd, with actfn and with LibTorch's own
// function. Usage: actfn_bench_libtorch [float|double|half|bfloat16]...
#include <ATen/Version.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/version.h>

#include <actfn/libtorch.hpp>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <map>

namespace {

using at::Tensor;
using Function = std::function<Tensor(const Tensor&)>;

struct Pair {
  const char* name;
  bool is_smooth;
  Function ours;
  Function theirs;
};

template <class F, class... Axis>
Pair pair(const F& f, Function theirs, Axis... axis) {
  return {F::name, std::string(F::name) != "Relu",
          [=](const Tensor& x) { return actfn::libtorch::forward(f, x, axis...); },
          std::move(theirs)};
}

template <class T>
std::vector<Pair> pairs() {
  return {pair(actfn::Relu<T>(), [](const Tensor& x) { return at::relu(x); }),
          pair(actfn::Sigmoid<T>(), [](const Tensor& x) { return at::sigmoid(x); }),
          pair(actfn::Tanh<T>(), [](const Tensor& x) { return at::tanh(x); }),
          pair(actfn::Gelu<T>(), [](const Tensor& x) { return at::gelu(x); }),
          pair(actfn::GeluTanh<T>(), [](const Tensor& x) { return at::gelu(x, "tanh"); }),
          pair(actfn::Silu<T>(), [](const Tensor& x) { return at::silu(x); }),
          pair(actfn::Mish<T>(), [](const Tensor& x) { return at::mish(x); }),
          pair(actfn::Elu<T>(), [](const Tensor& x) { return at::elu(x); }),
          pair(actfn::Softplus<T>(), [](const Tensor& x) { return at::softplus(x); }),
          pair(
              actfn::Softmax<T>(), [](const Tensor& x) { return at::softmax(x, 1); }, 1),
          pair(
              actfn::LogSoftmax<T>(), [](const Tensor& x) { return at::log_softmax(x, 1); }, 1)};
}

Tensor gradient(const Function& f, const Tensor& x, const Tensor& dy) {
  return torch::autograd::grad({f(x)}, {x}, {dy})[0];
}

/// The mean time of the passes that fill 5 ms.
double seconds(const Function& f, const Tensor& x, const Tensor& dy) {
  const auto start = std::chrono::steady_clock::now();
  for (int passes = 1;; ++passes) {
    gradient(f, x, dy);
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
    if (spent.count() > 0.005) return spent.count() / passes;
  }
}

/// LibTorch's time over ours: the median of rounds in which the two take turns.
double speed_up(const Pair& pair, const Tensor& x, const Tensor& dy) {
  const Tensor expected = gradient(pair.theirs, x, dy).to(at::kFloat);
  const Tensor error = gradient(pair.ours, x, dy) - expected;
  TORCH_CHECK((error.norm() < 0.02 * expected.norm()).item<bool>(), pair.name, " disagrees");
  std::vector<double> ratios(x.numel() > 1 << 20 ? 3 : 9);
  for (double& ratio : ratios) {
    ratio = seconds(pair.theirs, x, dy);
    ratio /= seconds(pair.ours, x, dy);
  }
  std::sort(ratios.begin(), ratios.end());
  return ratios[ratios.size() / 2];
}

template <class T, at::ScalarType Type>
void report() {
  constexpr std::int64_t columns = 1024;
  const std::vector<Pair> all = pairs<T>();
  std::printf("\n%s\nthreads  elements", toString(Type));
  for (const Pair& pair : all) std::printf("%11s", pair.name);
  std::printf("  geometric mean of the smooth\n");
  for (const int threads : {1, 2}) {
    at::set_num_threads(threads);
    for (const std::int64_t rows : {4, 64, 1024, 16384}) {
      const Tensor x = (2 * torch::randn({rows, columns})).to(Type).requires_grad_();
      const Tensor dy = torch::randn({rows, columns}).to(Type);
      std::printf("%7d%10lld", threads, static_cast<long long>(x.numel()));
      double product = 1;
      double count = 0;
      for (const Pair& pair : all) {
        const double ratio = speed_up(pair, x, dy);
        std::printf("%11.2f", ratio);
        product *= pair.is_smooth ? ratio : 1;
        count += pair.is_smooth ? 1 : 0;
      }
      std::printf("  %.2f\n", std::pow(product, 1 / count));
      std::fflush(stdout);
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> reports{
      {"float", report<float, at::kFloat>},
      {"double", report<double, at::kDouble>},
      {"half", report<actfn::Float16, at::kHalf>},
      {"bfloat16", report<actfn::Bfloat16, at::kBFloat16>}};
  std::vector<std::string> types(argv + 1, argv + argc);
  if (types.empty()) types = {"float", "double", "half", "bfloat16"};
  for (const std::string& type : types) {
    if (reports.count(type) != 0) continue;
    std::fprintf(stderr, "'%s' is not one of float, double, half and bfloat16\n", type.c_str());
    return 2;
  }
  std::printf("The time of LibTorch " TORCH_VERSION " (%s) over that of actfn (%s)\n",
              at::get_cpu_capability().c_str(), actfn::instruction_set());
  torch::manual_seed(1);
  for (const std::string& type : types) reports.at(type)();
}
