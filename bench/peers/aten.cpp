// PyTorch's CPU kernels, called past its dispatcher and autograd, into the caller's output.
#include "harness/registry.hpp"

#include <ATen/CPUFunctions.h>
#include <ATen/Parallel.h>
#include <ATen/Version.h>
#include <ATen/ops/from_blob.h>
#include <torch/version.h>

namespace bench {
namespace {

namespace cpu = at::cpu;

struct Tensors {
  at::Tensor x, dy, y;
  std::array<double, 4> p;
};

void add_aten(const char* function, const char* call, void (*body)(Tensors&)) {
  const std::pair<const char*, at::ScalarType> types[] = {{"float", at::kFloat},
                                                          {"double", at::kDouble},
                                                          {"bfloat16", at::kBFloat16},
                                                          {"half", at::kHalf}};
  for (const auto& type : types) {
    add_kernel(Role::Peer, "ATen", function, call, type.first, [=](const Job<void>& job) -> Run {
      std::vector<std::int64_t> extents = {static_cast<std::int64_t>(job.shape.outer),
                                           static_cast<std::int64_t>(job.shape.length)};
      if (job.shape.inner > 1) extents.push_back(static_cast<std::int64_t>(job.shape.inner));
      const auto view = [&](const void* data) {
        return at::from_blob(const_cast<void*>(data), extents, type.second);
      };
      return [body, t = Tensors{view(job.x), view(job.dy), view(job.y), job.parameters}]() mutable {
        body(t);
      };
    });
  }
}

void add_pair(const char* function, void (*ahead)(Tensors&), void (*back)(Tensors&),
              const char* back_call = backward) {
  add_aten(function, forward, ahead);
  add_aten(function, back_call, back);
}

#define BENCH_ATEN(...) [](Tensors& t) { __VA_ARGS__; }

const Registrar registrar([] {
  at::set_num_threads(1);
  describe("peer ATen and XNNPACK", "PyTorch " TORCH_VERSION ", " + at::get_cpu_capability());

  // ATen's sigmoid and tanh gradients take the output, so from x they are two calls.
  add_pair("Sigmoid", BENCH_ATEN(cpu::sigmoid_out(t.y, t.x)),
           BENCH_ATEN(cpu::sigmoid_backward_out(t.y, t.dy, cpu::sigmoid_out(t.y, t.x))));
  add_pair("Tanh", BENCH_ATEN(cpu::tanh_out(t.y, t.x)),
           BENCH_ATEN(cpu::tanh_backward_out(t.y, t.dy, cpu::tanh_out(t.y, t.x))));
  add_pair("Relu", BENCH_ATEN(cpu::clamp_min_out(t.y, t.x, 0)),
           BENCH_ATEN(cpu::threshold_backward_out(t.y, t.dy, t.x, 0)));
  add_pair("Gelu", BENCH_ATEN(cpu::gelu_out(t.y, t.x)),
           BENCH_ATEN(cpu::gelu_backward_out(t.y, t.dy, t.x)));
  add_pair("GeluTanh", BENCH_ATEN(cpu::gelu_out(t.y, t.x, "tanh")),
           BENCH_ATEN(cpu::gelu_backward_out(t.y, t.dy, t.x, "tanh")));
  add_pair("Silu", BENCH_ATEN(cpu::silu_out(t.y, t.x)),
           BENCH_ATEN(cpu::silu_backward_out(t.y, t.dy, t.x)));
  add_pair("Softplus", BENCH_ATEN(cpu::softplus_out(t.y, t.x, t.p[0])),
           BENCH_ATEN(cpu::softplus_backward_out(t.y, t.dy, t.x, t.p[0], 20)));
  add_pair("Elu", BENCH_ATEN(cpu::elu_out(t.y, t.x, t.p[0])),
           BENCH_ATEN(cpu::elu_backward_out(t.y, t.dy, t.p[0], 1, 1, false, t.x)));
  add_pair("LeakyRelu", BENCH_ATEN(cpu::leaky_relu_out(t.y, t.x, t.p[0])),
           BENCH_ATEN(cpu::leaky_relu_backward_out(t.y, t.dy, t.x, t.p[0], false)));
  add_pair("HardTanh", BENCH_ATEN(cpu::hardtanh_out(t.y, t.x, t.p[0], t.p[1])),
           BENCH_ATEN(cpu::hardtanh_backward_out(t.y, t.dy, t.x, t.p[0], t.p[1])));
  // mish_backward has no form that takes an output. Its result is copied only for the check.
  add_pair("Mish", BENCH_ATEN(cpu::mish_out(t.y, t.x)), [](Tensors& t) {
    const at::Tensor dx = cpu::mish_backward(t.dy, t.x);
    if (is_checking) t.y.copy_(dx);
  });
  add_pair("Softmax", BENCH_ATEN(cpu::_softmax_out(t.y, t.x, 1, false)),
           BENCH_ATEN(cpu::_softmax_backward_data_out(t.y, t.dy, t.x, 1, t.x.scalar_type())),
           from_output);
  add_pair("LogSoftmax", BENCH_ATEN(cpu::_log_softmax_out(t.y, t.x, 1, false)),
           BENCH_ATEN(cpu::_log_softmax_backward_data_out(t.y, t.dy, t.x, 1, t.x.scalar_type())),
           from_output);
});

}  // namespace
}  // namespace bench
