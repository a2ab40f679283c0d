#include "harness/steps.hpp"

#include <actfn/reference.hpp>

#include <algorithm>

namespace bench {
namespace {

namespace reference = actfn::reference;

void add_operation(const char* function, int arrays, const decltype(Operation::exact_row)& exact,
                   bool has_bfloat16 = false) {
  for (const char* type : {type_name<float>, type_name<Eigen::bfloat16>}) {
    if (type != type_name<float> && !has_bfloat16) continue;
    Operation& operation = operations().emplace_back();
    operation.key = {function, step, type};
    operation.sliced = true;
    operation.arrays = arrays;
    operation.exact_row = exact;
    operation.cancels = [](Real) { return true; };
  }
}

/// `exact(x, dy, column, shape)` gives one element.
template <class Exact>
void add_elementwise(const char* function, int arrays, Exact exact) {
  add_operation(function, arrays, [exact](Values x, const Values& dy, std::size_t, Shape shape) {
    for (std::size_t i = 0; i < x.size(); ++i) x[i] = exact(x[i], dy[i], i, shape);
    return x;
  });
}

Values masked(Values x, const Values& dy, std::size_t /*row*/, Shape /*shape*/) {
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = attention_scale * x[i] + dy[i];
  return reference::Softmax<Real>()(x);
}

Values causal(const Values& x, const Values& /*dy*/, std::size_t row, Shape /*shape*/) {
  actfn::AttentionOptions<> options;
  options.scale = attention_scale;
  options.highest_diagonal = 0;
  return reference::AttentionSoftmax<Real>(options).forward(x, row);
}

Values online(Values x, const Values& /*dy*/, std::size_t /*row*/, Shape /*shape*/) {
  const Real top = *std::max_element(x.begin(), x.end());
  for (Real& entry : x) entry = std::exp(attention_scale * (entry - top));
  return x;
}

Values mean_gradient(const Values& x, const Values& /*dy*/, std::size_t row, Shape shape) {
  actfn::LossOptions<> options;
  options.ignore_index = ignored_label;
  const reference::SoftmaxCrossEntropy<Real> entropy(options);
  Real divisor = 0;
  for (std::size_t r = 0; r < shape.outer; ++r) divisor += entropy.divisor(label_of(r, x.size()));
  Values gradient = entropy.derivative(x, label_of(row, x.size()));
  for (Real& entry : gradient) entry /= divisor;
  return gradient;
}

const Registrar registrar([] {
  add_operation("MaskedSoftmax", 3, masked, true);
  add_operation("CausalSoftmax", 2, causal);
  add_operation("OnlineSoftmax", 2, online);
  add_operation("MeanLoss", 2, mean_gradient, true);
  add_elementwise("BinaryLoss", 3, [](Real x, Real dy, std::size_t, Shape shape) {
    return reference::SigmoidCrossEntropy<Real>().derivative(x, dy > 0 ? 1 : 0) /
           static_cast<Real>(size_of(shape));
  });
  add_elementwise("BiasGeluTanh", 2, [](Real x, Real, std::size_t column, Shape) {
    return reference::GeluTanh<Real>()(x + bias_of(column));
  });
  add_elementwise("Swiglu", 3, [](Real x, Real dy, std::size_t, Shape) {
    return reference::Silu<Real>()(x) * dy;
  });
  add_elementwise("SwigluBackward", 5, [](Real x, Real dy, std::size_t, Shape) {
    return reference::Silu<Real>().derivative(x) * dy * dy;
  });
  add_elementwise("LstmCell", 7, [](Real x, Real dy, std::size_t, Shape) {
    const reference::Sigmoid<Real> sigmoid;
    return sigmoid(dy) * std::tanh(sigmoid(dy) * dy + sigmoid(x) * std::tanh(x));
  });
});

}  // namespace
}  // namespace bench
