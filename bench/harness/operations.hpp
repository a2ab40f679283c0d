// Operations made from actfn's references.
#pragma once

#include "harness/registry.hpp"

namespace bench {

/// An elementwise reference, with its type erased.
struct Exact {
  std::function<Real(Real)> value, slope;
  std::array<double, 4> parameters{};

  template <class Reference>
  explicit Exact(const Reference& reference)
      : value([reference](Real x) { return reference.forward(x); }),
        slope([reference](Real x) { return reference.derivative(x); }) {}
};

/// Adds the operation dy^power f(x) for the forward call, and dy^power f'(x) for the others.
void add_elementwise_operation(const Key& key, const Exact& exact, int power, int arrays);

/// Adds the operations of one member of the softmax family. Every label is class 0.
void add_sliced_operations(const std::string& function, const char* type);

}  // namespace bench
