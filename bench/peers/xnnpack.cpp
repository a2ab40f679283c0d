// XNNPACK's operators, as libtorch exports them: forward only, and no softmax.
#include "harness/registry.hpp"

#include <xnnpack.h>

#include <limits>
#include <memory>
#include <stdexcept>

namespace bench {
namespace {

using Operator = std::shared_ptr<xnn_operator>;
using Parameters = std::array<double, 4>;

void require(xnn_status status) {
  if (status != xnn_status_success) {
    throw std::runtime_error("XNNPACK failed with status " + std::to_string(status));
  }
}

Run runner(xnn_operator_t created) {
  return [op = Operator(created, xnn_delete_operator)] {
    require(xnn_run_operator(op.get(), nullptr));
  };
}

Run unary(const Job<void>& job, xnn_unary_operator kind, xnn_datatype type,
          const xnn_unary_params& settings = {}) {
  xnn_operator_t op = nullptr;
  require(xnn_create_unary_elementwise_nc(kind, type, type, &settings, nullptr, nullptr, 0, &op));
  require(xnn_reshape_unary_elementwise_nc(op, 1, job.n, job.n, job.n, nullptr));
  require(xnn_setup_unary_elementwise_nc(op, job.x, job.y));
  return runner(op);
}

Run silu(const Job<void>& job, xnn_datatype type) {
  xnn_operator_t op = nullptr;
  require(xnn_create_binary_elementwise_nd(xnn_binary_multiply, type, nullptr, nullptr, nullptr, 0,
                                           &op));
  require(xnn_reshape_binary_elementwise_nd(op, 1, &job.n, 1, &job.n, nullptr));
  require(xnn_setup_binary_elementwise_nd(op, job.x, job.y, job.y));
  return [sigmoid = unary(job, xnn_unary_sigmoid, type), multiply = runner(op)] {
    sigmoid();
    multiply();
  };
}

void add_type(const char* type, xnn_datatype data_type) {
  // Each member of xnn_unary_params starts with its first float, so `clamp` can set them all.
  const auto add_unary = [=](const char* function, xnn_unary_operator kind, Parameters fixed = {}) {
    add_kernel(Role::Peer, "XNNPACK", function, forward, type, [=](const Job<void>& job) {
      const Parameters& p = fixed == Parameters{} ? job.parameters : fixed;
      return unary(job, kind, data_type, {{static_cast<float>(p[0]), static_cast<float>(p[1])}});
    });
  };
  add_unary("Sigmoid", xnn_unary_sigmoid);
  add_unary("Tanh", xnn_unary_tanh);
  add_unary("Gelu", xnn_unary_gelu);
  add_unary("Elu", xnn_unary_elu);
  add_unary("Exp", xnn_unary_exp);
  add_unary("HardSwish", xnn_unary_hardswish);
  add_unary("LeakyRelu", xnn_unary_leaky_relu);
  add_unary("HardTanh", xnn_unary_clamp);
  add_unary("Relu6", xnn_unary_clamp, {0, 6});
  add_unary("Relu", xnn_unary_clamp, {0, std::numeric_limits<double>::infinity()});
  add_kernel(Role::Peer, "XNNPACK", "Silu", forward, type,
             [=](const Job<void>& job) { return silu(job, data_type); });
}

const Registrar registrar([] {
  require(xnn_initialize(nullptr));
  add_type("float", xnn_datatype_fp32);
  add_type("bfloat16", xnn_datatype_bf16);
  add_type("half", xnn_datatype_fp16);
});

}  // namespace
}  // namespace bench
