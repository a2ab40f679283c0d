// A user's own kernel and fused loop, which actfn_dispatch lists.
#pragma once

#include <actfn/actfn.hpp>
#include <vector>

namespace my {

/// A built-in kernel under a name of its own.
struct Kernel : actfn::Sigmoid<float>::KernelType {};
using Activation = actfn::Activation<Kernel>;

template <class T = float>
struct Cell {
  actfn::Sigmoid<T> sigmoid;

  template <class V>
  std::array<V, 2> operator()(V a, V b) const {
    return {sigmoid(a) * b, a + b};
  }
};

/// Prints the instruction set, and a digest of each listed call. False if a result is wrong.
bool run_layers();

}  // namespace my
