// The steps of real models, each as one call.
#include "harness/steps.hpp"

#include <actfn/actfn.hpp>

namespace bench {
namespace {

using Floats = Job<float>;

actfn::Rows rows_of(const Shape& shape) { return actfn::Rows::of(shape.outer, shape.length); }

template <class T>
void add_in_any_type() {
  add_step<T>(Role::Ours, "actfn", "MaskedSoftmax", [](const Job<T>& j) {
    actfn::AttentionOptions<T> options;
    options.scale = attention_scale;
    options.bias = j.dy;
    return [j, f = actfn::AttentionSoftmax<T>(options)] { f.forward(j.x, j.y, rows_of(j.shape)); };
  });
  add_step<T>(Role::Ours, "actfn", "MeanLoss", [](const Job<T>& j) {
    actfn::LossOptions<T> options;
    options.ignore_index = ignored_label;
    return [j, f = actfn::SoftmaxCrossEntropy<T>(options), labels = labels_of(j.shape)] {
      result_sink = f.mean_with_derivative(j.x, labels->data(), j.y, j.shape);
    };
  });
}

void add_attention() {
  actfn::AttentionOptions<> options;
  options.scale = attention_scale;
  add_step(Role::Ours, "actfn", "OnlineSoftmax", [options](const Floats& j) {
    return [j, f = actfn::AttentionSoftmax<>(options),
            state = Array2D<float>(index(j.shape.outer), 3)]() mutable {
      state.col(0).setConstant(-std::numeric_limits<float>::infinity());
      state.col(1).setZero();
      f.forward_block(j.x, j.y, rows_of(j.shape), &state(0, 0), &state(0, 1), &state(0, 2));
    };
  });
  options.highest_diagonal = 0;
  add_step(Role::Ours, "actfn", "CausalSoftmax", [options](const Floats& j) {
    return [j, f = actfn::AttentionSoftmax<>(options)] { f.forward(j.x, j.y, rows_of(j.shape)); };
  });
}

void add_elementwise() {
  add_step(Role::Ours, "actfn", "BinaryLoss", [](const Floats& j) {
    return [j, targets = targets_of(j)] {
      result_sink =
          actfn::SigmoidCrossEntropy<>().mean_with_derivative(j.x, targets->data(), j.y, j.n);
    };
  });
  add_step(Role::Ours, "actfn", "BiasGeluTanh", [](const Floats& j) {
    return [j, bias = array_of<float>(j.shape.length, bias_of)] {
      const auto x = Array2D<float>::Map(j.x, bias->size(), index(j.shape.outer));
      Array2D<float>::Map(j.y, x.rows(), x.cols()) = actfn::GeluTanh<>()(x.colwise() + *bias);
    };
  });
  using Swiglu = actfn::Gated<actfn::Silu<>>;
  add_step(Role::Ours, "actfn", "Swiglu",
           [](const Floats& j) { return [j] { Swiglu().forward(j.x, j.dy, j.y, j.n); }; });
  add_step(Role::Ours, "actfn", "SwigluBackward", [](const Floats& j) {
    return
        [j, dy = copy_of(j.dy, j.n)] { Swiglu().backward(j.x, j.dy, dy->data(), j.y, j.z, j.n); };
  });
  add_step(Role::Ours, "actfn", "LstmCell", [](const Floats& j) {
    return [j, more = LstmInputs(j)] {
      const auto cell = [](auto input, auto forget, auto candidate, auto output, auto state) {
        const actfn::Sigmoid<> sigmoid;
        const actfn::Tanh<> tanh;
        const auto next = fma(sigmoid(forget), state, sigmoid(input) * tanh(candidate));
        return std::array{sigmoid(output) * tanh(next), next};
      };
      actfn::transform(
          cell,
          actfn::in(j.x, j.dy, more.candidate->data(), more.output->data(), more.state->data()),
          actfn::out(j.y, j.z), j.n);
    };
  });
}

const Registrar registrar([] {
  add_in_any_type<float>();
  add_in_any_type<Eigen::bfloat16>();
  add_attention();
  add_elementwise();
});

}  // namespace
}  // namespace bench
