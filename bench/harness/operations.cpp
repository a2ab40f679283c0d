#include "harness/operations.hpp"

#include <actfn/reference.hpp>

#include <string_view>

namespace bench {

void add_elementwise_operation(const Key& key, const Exact& exact, int power, int arrays) {
  const auto each = [](const std::function<Real(Real)>& f, Values x) {
    for (Real& element : x) element = f(element);
    return x;
  };
  const std::string_view call = key.call;
  const bool is_value = call == std::string_view(forward);
  Operation& operation = operations().emplace_back();
  operation.key = key;
  operation.arrays = arrays;
  operation.parameters = exact.parameters;
  operation.exact = [=, f = is_value ? exact.value : exact.slope](const Values& x,
                                                                  const Values& dy) {
    Values y = each(f, x);
    for (std::size_t i = 0; i < y.size(); ++i) {
      for (int k = 0; k < power; ++k) y[i] *= dy[i];
    }
    return y;
  };
  if (call == from_output) {
    operation.input = [=](const Values& x) { return each(exact.value, x); };
    operation.cancels = [](Real) { return true; };  // rounding y has already cost the tails
  } else if (!is_value) {
    operation.cancels = [=](Real x) { return exact.slope(x - 0.5L) * exact.slope(x + 0.5L) < 0; };
  }
}

void add_sliced_operations(const std::string& function, const char* type) {
  namespace reference = actfn::reference;
  const auto add_one = [&](const char* call, auto exact) -> Operation& {
    Operation& operation = operations().emplace_back();
    operation.key = {function, call, type};
    operation.sliced = true;
    operation.exact = exact;
    if (call != std::string_view(forward)) operation.cancels = [](Real) { return true; };
    return operation;
  };
  const auto add_forward = [&](auto f) -> Operation& {
    return add_one(forward, [f](const Values& x, const Values&) { return Values{f.forward(x)}; });
  };
  const auto add_normaliser = [&](auto f) {
    const auto gradient = [f](const Values& x, const Values& dy) { return f.backward(x, dy); };
    add_forward(f);
    add_one(backward, gradient).arrays = 3;
    Operation& from_y = add_one(from_output, gradient);
    from_y.arrays = 3;
    from_y.input = [f](const Values& x) { return f.forward(x); };
  };
  if (function == "Softmax") add_normaliser(reference::Softmax<Real>());
  if (function == "LogSoftmax") add_normaliser(reference::LogSoftmax<Real>());
  if (function == "Hardmax") add_forward(reference::Hardmax<Real>());
  if (function == "LogSumExp") add_forward(reference::LogSumExp<Real>()).arrays = 1;
  if (function == "SoftmaxCrossEntropy") {
    add_one(with_derivative, [](const Values& x, const Values&) {
      Values gradient = reference::Softmax<Real>().forward(x);
      gradient[0] -= 1;
      return gradient;
    });
  }
}

}  // namespace bench
