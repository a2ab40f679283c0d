// The steps of real models in PyTorch's CPU kernels, past its dispatcher and autograd, with every
// intermediate allocated beforehand.
#include "harness/steps.hpp"

#include <ATen/CPUFunctions.h>
#include <ATen/core/Reduction.h>
#include <ATen/ops/from_blob.h>

#include <limits>

namespace bench {
namespace {

namespace cpu = at::cpu;
using at::Tensor;
using Floats = Job<float>;

constexpr float minus_infinity = -std::numeric_limits<float>::infinity();

template <class T>
Tensor view(const T* data, std::size_t rows, std::size_t columns) {
  const auto type = std::is_same_v<T, float> ? at::kFloat
                    : sizeof(T) == 2         ? at::kBFloat16
                                             : at::kLong;
  return at::from_blob(const_cast<T*>(data), {index(rows), index(columns)}, type);
}

struct Tensors {
  template <class T>
  explicit Tensors(const Job<T>& job)
      : x(view(job.x, job.shape.outer, job.shape.length)),
        dy(view(job.dy, job.shape.outer, job.shape.length)),
        y(view(job.y, job.shape.outer, job.shape.length)),
        z(view(job.z, job.shape.outer, job.shape.length)) {}

  Tensor x, dy, y, z;
};

template <class T>
void add_in_any_type() {
  add_step<T>(Role::Peer, "ATen", "MaskedSoftmax", [](const Job<T>& j) {
    return [t = Tensors(j)]() mutable {
      cpu::_softmax_out(t.y, cpu::add_out(t.y, t.dy, t.x, attention_scale), 1, false);
    };
  });
  add_step<T>(Role::Peer, "ATen", "MeanLoss", [](const Job<T>& j) {
    const Tensors all(j);
    const Tensor labels = view(labels_of(j.shape)->data(), j.shape.outer, 1).flatten().clone();
    return [t = all, labels, one = all.x.new_ones({}), loss = all.x.new_ones({}),
            divisor = all.x.new_ones({})]() mutable {
      cpu::_log_softmax_out(t.z, t.x, 1, false);
      cpu::nll_loss_forward_out(loss, divisor, t.z, labels, {}, at::Reduction::Mean, ignored_label);
      cpu::nll_loss_backward_out(t.y, one, t.z, labels, {}, at::Reduction::Mean, ignored_label,
                                 divisor);
      cpu::_log_softmax_backward_data_out(t.y, t.y, t.z, 1, t.x.scalar_type());
    };
  });
}

void add_attention() {
  add_step(Role::Peer, "ATen", "CausalSoftmax", [](const Floats& j) {
    const Tensors all(j);
    return [t = all, mask = all.x.new_full(all.x.sizes(), minus_infinity).triu(1)]() mutable {
      cpu::_softmax_out(t.y, cpu::add_out(t.y, mask, t.x, attention_scale), 1, false);
    };
  });
  add_step(Role::Peer, "ATen", "OnlineSoftmax", [](const Floats& j) {
    const Tensors all(j);
    const auto column = [&](float value) { return all.x.new_full({all.x.size(0), 1}, value); };
    return [t = all, scale = all.x.new_full({}, attention_scale), before = column(minus_infinity),
            total = column(0), top = column(0), rescale = column(0), sum = column(0)]() mutable {
      cpu::maximum_out(top, cpu::amax_out(top, cpu::mul_out(t.y, t.x, scale), 1, true), before);
      cpu::sum_out(sum, cpu::exp_(cpu::sub_(t.y, top)), 1, true);
      cpu::addcmul_(sum, total, cpu::exp_(cpu::sub_out(rescale, before, top)));
    };
  });
}

void add_elementwise() {
  add_step(Role::Peer, "ATen", "BinaryLoss", [](const Floats& j) {
    const Tensors all(j);
    return [t = all, targets = all.dy.gt(0).to(at::kFloat), loss = all.x.new_ones({}),
            share = all.x.new_full({}, 1.0 / static_cast<double>(j.n))]() mutable {
      cpu::sum_out(loss, cpu::addcmul_(cpu::softplus_out(t.y, t.x), t.x, targets, -1), {0, 1});
      cpu::mul_(cpu::sub_(cpu::sigmoid_out(t.y, t.x), targets), share);
    };
  });
  add_step(Role::Peer, "ATen", "BiasGeluTanh", [](const Floats& j) {
    const Tensor bias =
        view(array_of<float>(j.shape.length, bias_of)->data(), 1, j.shape.length).clone();
    return [t = Tensors(j), bias]() mutable { cpu::gelu_(cpu::add_out(t.y, t.x, bias), "tanh"); };
  });
  add_step(Role::Peer, "ATen", "Swiglu", [](const Floats& j) {
    return [t = Tensors(j)]() mutable { cpu::mul_(cpu::silu_out(t.y, t.x), t.dy); };
  });
  add_step(Role::Peer, "ATen", "SwigluBackward", [](const Floats& j) {
    const Tensors all(j);
    return [t = all, dy = all.dy.clone()]() mutable {
      cpu::silu_backward_out(t.y, cpu::mul_out(t.y, dy, t.dy), t.x);
      cpu::mul_(cpu::silu_out(t.z, t.x), dy);
    };
  });
  add_step(Role::Peer, "ATen", "LstmCell", [](const Floats& j) {
    const Tensors all(j);
    return [t = all, candidate = all.x.clone(), output = all.dy.clone(), state = all.dy.clone(),
            gate = all.x.clone()]() mutable {
      cpu::mul_(cpu::sigmoid_out(t.z, t.dy), state);
      cpu::addcmul_(t.z, cpu::sigmoid_out(gate, t.x), cpu::tanh_out(t.y, candidate));
      cpu::mul_(cpu::tanh_out(t.y, t.z), cpu::sigmoid_out(gate, output));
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
