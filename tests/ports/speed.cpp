// Times actfn beside Eigen and plain xsimd, on a port that the benchmark's harness does not
// support. It asserts nothing. model.py reads the same functions' assembly.
#include <actfn/actfn.hpp>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <random>
#include <unsupported/Eigen/SpecialFunctions>

namespace {

using Batch = xsimd::batch<float>;
using In = Eigen::Map<const Eigen::ArrayXf>;
using Out = Eigen::Map<Eigen::ArrayXf>;
using Size = Eigen::Index;

constexpr Size step = Batch::size;
constexpr float root_half = 0.70710678F;

/// n is a multiple of the batch.
template <class Formula>
void each_batch(const float* x, float* y, Size n, const Formula& formula) {
  for (Size i = 0; i < n; i += step) formula(Batch::load_unaligned(x + i)).store_unaligned(y + i);
}

/// erfc(a / sqrt 2) / 2 by Abramowitz and Stegun, 7.1.26, which is good to 1.5e-7 absolute.
template <class X>
X normal_tail(const X& t, const X& bell) {
  return ((((0.5307027F * t - 0.7265760F) * t + 0.7107069F) * t - 0.1422484F) * t + 0.1274148F) *
         t * bell;
}

}  // namespace

#define SIDE(name) extern "C" [[gnu::noinline]] void name(const float* x, float* y, Size n)

SIDE(sigmoid_actfn) { actfn::Sigmoid<float>().forward(x, y, static_cast<std::size_t>(n)); }
SIDE(sigmoid_eigen) { Out(y, n) = In(x, n).logistic(); }
SIDE(sigmoid_eigen_by_exp) { Out(y, n) = (1 + (-In(x, n)).exp()).inverse(); }
SIDE(sigmoid_eigen_by_tanh) { Out(y, n) = 0.5F + 0.5F * (0.5F * In(x, n)).tanh(); }
SIDE(sigmoid_xsimd) {
  each_batch(x, y, n, [](Batch v) { return 1.F / (1.F + xsimd::exp(-v)); });
}

SIDE(gelu_actfn) { actfn::Gelu<float>().forward(x, y, static_cast<std::size_t>(n)); }
SIDE(gelu_eigen) { Out(y, n) = 0.5F * In(x, n) * (1 + (root_half * In(x, n)).erf()); }
SIDE(gelu_xsimd) {
  each_batch(x, y, n, [](Batch v) { return 0.5F * v * (1.F + xsimd::erf(root_half * v)); });
}
SIDE(gelu_xsimd_by_exp) {
  each_batch(x, y, n, [](Batch v) {
    const Batch tail =
        normal_tail(1.F / (1.F + 0.2316419F * xsimd::abs(v)), xsimd::exp(-0.5F * v * v));
    return v * xsimd::select(v > 0.F, 1.F - tail, tail);
  });
}

SIDE(softmax_actfn) { actfn::Softmax<float>().forward(x, y, static_cast<std::size_t>(n)); }
SIDE(softmax_eigen) {
  Out out(y, n);
  out = (In(x, n) - In(x, n).maxCoeff()).exp();
  out *= 1 / out.sum();
}
SIDE(softmax_xsimd) {
  Batch most[] = {x[0], x[0], x[0], x[0]};
  for (Size i = 0; i < n; i += 4 * step) {
    for (Size k = 0; k < 4; ++k) most[k] = max(most[k], Batch::load_unaligned(x + i + k * step));
  }
  const Batch top = xsimd::reduce_max(max(max(most[0], most[1]), max(most[2], most[3])));
  Batch sum = 0;
  each_batch(x, y, n, [&](Batch v) {
    const Batch e = xsimd::exp(v - top);
    sum += e;
    return e;
  });
  const Batch inverse = 1 / xsimd::reduce_add(sum);
  each_batch(y, y, n, [&](Batch e) { return e * inverse; });
}

// The fast tier is the match for the peers that keep only an absolute error.
SIDE(sigmoid_actfn_fast) {
  actfn::Sigmoid<float, actfn::Accuracy::Fast>().forward(x, y, static_cast<std::size_t>(n));
}
SIDE(gelu_actfn_fast) {
  actfn::Gelu<float, actfn::Accuracy::Fast>().forward(x, y, static_cast<std::size_t>(n));
}

int main() {
  struct Side {
    const char* name;
    void (*run)(const float*, float*, Size);
    double seconds = 1e9;
  };
#define NAMED(name) Side{#name, name}
  Side sides[] = {NAMED(sigmoid_actfn),        NAMED(sigmoid_actfn_fast),    NAMED(sigmoid_eigen),
                  NAMED(sigmoid_eigen_by_exp), NAMED(sigmoid_eigen_by_tanh), NAMED(sigmoid_xsimd),
                  NAMED(gelu_actfn),           NAMED(gelu_actfn_fast),       NAMED(gelu_eigen),
                  NAMED(gelu_xsimd),           NAMED(gelu_xsimd_by_exp),     NAMED(softmax_actfn),
                  NAMED(softmax_eigen),        NAMED(softmax_xsimd)};
  constexpr Size n = 2048;
  constexpr int calls = 200;
  Eigen::ArrayXf x(n);
  Eigen::ArrayXf y(n);
  std::mt19937 random(1);
  std::normal_distribution<float> normal(0, 3);
  std::generate(x.begin(), x.end(), [&] { return normal(random); });

  // The implementations alternate, and each reports its fastest round.
  for (int round = 0; round < 100; ++round) {
    for (Side& side : sides) {
      const auto start = std::chrono::steady_clock::now();
      for (int call = 0; call < calls; ++call) side.run(x.data(), y.data(), n);
      const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
      side.seconds = std::min(side.seconds, took.count());
    }
  }
  for (const Side& side : sides) {
    side.run(x.data(), y.data(), n);
    std::printf("%-22s %5.2f billion a second; the results' norm is %.5f\n", side.name,
                1e-9 * n * calls / side.seconds, static_cast<double>(y.matrix().norm()));
  }
}
