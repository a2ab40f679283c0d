// A new activation needs two formulas. It then has every call, layout and type of a built-in one.
#include <actfn/actfn.hpp>
#include <array>

#include "common/check.hpp"

// Cubed ReLU, max(x, 0)^3. Batch is an xsimd::batch.
struct CubedReluKernel {
  template <class Batch>
  static Batch value(Batch x) {
    return select(x < Batch(0), Batch(0), x * x * x);
  }
  template <class Batch>
  static Batch derivative(Batch x) {
    return select(x < Batch(0), Batch(0), Batch(3) * x * x);
  }
};

template <class T>
using CubedRelu = actfn::Activation<CubedReluKernel, T>;

int main() {
  examples::Check check;
  const CubedRelu<float> f;
  check.near("a scalar", f(3.0F), 27);
  check.near("a double", CubedRelu<double>().derivative(0.5), 0.75);
  check.near("a half", CubedRelu<Eigen::half>()(Eigen::half(1.5F)), 3.375);

  const Eigen::Matrix2f x{{-1, 2}, {3, -4}};
  const Eigen::Matrix2f y = f(x.transpose() * 2);
  check.near("an Eigen expression", y(0, 1), 216);
  const Eigen::RowVector2f dx = f.backward(x.row(1), x.row(0));
  check.near("backward on strided rows", dx[0], -27);
  check.near("backward on the flat piece", dx[1], 0);

  std::array<float, 3> memory{-1, 0.5F, 4};
  f.forward(memory.data(), memory.data(), memory.size());
  check.near("raw memory, in place", memory[2], 64);
  return check.finish();
}
