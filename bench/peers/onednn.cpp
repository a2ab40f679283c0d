// oneDNN's primitives, created and bound to their memory before the timing.
#include "harness/steps.hpp"

#include <oneapi/dnnl/dnnl.hpp>

#include <map>

namespace bench {
namespace {

using dnnl::algorithm;
using dnnl::memory;
using Parameters = std::array<double, 4>;

const dnnl::engine& engine() {
  static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
  return cpu;
}

memory::desc layout(const Shape& shape, memory::data_type type) {
  const auto dim = [](std::size_t n) { return static_cast<memory::dim>(n); };
  if (shape.inner == 1)
    return {{dim(shape.outer), dim(shape.length)}, type, memory::format_tag::ab};
  return {{dim(shape.outer), dim(shape.length), dim(shape.inner)}, type, memory::format_tag::abc};
}

// Runs through the C interface, since the C++ one rebuilds its argument list on each call.
Run bound(const dnnl::primitive_desc& description, const std::map<int, const void*>& buffers) {
  if (!description) return {};
  std::vector<memory> memories;
  std::vector<dnnl_exec_arg_t> arguments;
  for (const auto& [role, buffer] : buffers) {
    const memory::desc data = (role & DNNL_ARG_ATTR_SCALES) != 0
                                  ? memory::desc({1}, memory::data_type::f32, memory::format_tag::a)
                                  : description.query_md(dnnl::query::exec_arg_md, role);
    memories.emplace_back(data, engine(), const_cast<void*>(buffer));
    arguments.push_back({role, memories.back().get()});
  }
  return [primitive = dnnl::primitive(description), stream = dnnl::stream(engine()), memories,
          arguments] {
    dnnl::error::wrap_c_api(
        dnnl_primitive_execute(primitive.get(), stream.get(), static_cast<int>(arguments.size()),
                               arguments.data()),
        "oneDNN could not run a primitive");
  };
}

constexpr bool allow_empty = true;  // a missing implementation is an empty description

// `settings` turns the functor's parameters into oneDNN's alpha and beta.
template <class Settings>
void add_eltwise(const char* function, const char* type, memory::data_type data_type,
                 algorithm kind, Settings settings) {
  for (const bool is_forward : {true, false}) {
    const auto prepare = [=](const Job<void>& job) -> Run {
      const memory::desc data = layout(job.shape, data_type);
      const Parameters given = settings(job.parameters);
      const auto alpha = static_cast<float>(given[0]);
      const auto beta = static_cast<float>(given[1]);
      const dnnl::eltwise_forward::primitive_desc ahead(
          engine(),
          is_forward ? dnnl::prop_kind::forward_inference : dnnl::prop_kind::forward_training, kind,
          data, data, alpha, beta, {}, allow_empty);
      if (is_forward || !ahead) {
        return bound(ahead, {{DNNL_ARG_SRC, job.x}, {DNNL_ARG_DST, job.y}});
      }
      return bound(
          dnnl::eltwise_backward::primitive_desc(engine(), kind, data, data, data, alpha, beta,
                                                 ahead, {}, allow_empty),
          {{DNNL_ARG_SRC, job.x}, {DNNL_ARG_DIFF_DST, job.dy}, {DNNL_ARG_DIFF_SRC, job.y}});
    };
    add_kernel(Role::Peer, "oneDNN", function, is_forward ? forward : backward, type, prepare);
  }
}

void add_softmax(const char* function, const char* type, memory::data_type data_type,
                 algorithm kind) {
  for (const bool is_forward : {true, false}) {
    const auto prepare = [=](const Job<void>& job) -> Run {
      const memory::desc data = layout(job.shape, data_type);
      const dnnl::softmax_forward::primitive_desc ahead(
          engine(),
          is_forward ? dnnl::prop_kind::forward_inference : dnnl::prop_kind::forward_training, kind,
          data, data, 1, {}, allow_empty);
      if (is_forward || !ahead) {
        return bound(ahead, {{DNNL_ARG_SRC, job.x}, {DNNL_ARG_DST, job.y}});
      }
      return bound(
          dnnl::softmax_backward::primitive_desc(engine(), kind, data, data, data, 1, ahead, {},
                                                 allow_empty),
          {{DNNL_ARG_DST, job.x}, {DNNL_ARG_DIFF_DST, job.dy}, {DNNL_ARG_DIFF_SRC, job.y}});
    };
    add_kernel(Role::Peer, "oneDNN", function, is_forward ? forward : from_output, type, prepare);
  }
}

void add_type(const char* type, memory::data_type data_type) {
  const auto own = [&](const char* function, algorithm kind) {
    add_eltwise(function, type, data_type, kind, [](const Parameters& p) { return p; });
  };
  const auto fixed = [&](const char* function, algorithm kind, double alpha, double beta = 0) {
    add_eltwise(function, type, data_type, kind, [=](const Parameters&) {
      return Parameters{alpha, beta};
    });
  };
  own("Sigmoid", algorithm::eltwise_logistic);
  own("Tanh", algorithm::eltwise_tanh);
  own("Relu", algorithm::eltwise_relu);
  own("LeakyRelu", algorithm::eltwise_relu);
  own("Gelu", algorithm::eltwise_gelu_erf);
  own("GeluTanh", algorithm::eltwise_gelu_tanh);
  own("Softplus", algorithm::eltwise_soft_relu);
  own("Mish", algorithm::eltwise_mish);
  own("Elu", algorithm::eltwise_elu);
  own("Exp", algorithm::eltwise_exp);
  own("HardTanh", algorithm::eltwise_clip_v2);
  own("HardSigmoid", algorithm::eltwise_hardsigmoid);
  fixed("Silu", algorithm::eltwise_swish, 1);
  fixed("LogSigmoid", algorithm::eltwise_soft_relu, -1);
  fixed("Relu6", algorithm::eltwise_clip_v2, 0, 6);
  fixed("HardSwish", algorithm::eltwise_hardswish, 1.0 / 6, 0.5);
  add_softmax("Softmax", type, data_type, algorithm::softmax_accurate);
  add_softmax("LogSoftmax", type, data_type, algorithm::softmax_log);
}

/// x * scale + addend, then the post-operations. The addend has so many rows.
Run add_then(const Job<void>& job, memory::data_type type, const void* addend, std::size_t rows,
             const dnnl::primitive_attr& attributes, const float* scale = nullptr) {
  const memory::desc data = layout(job.shape, type);
  std::map<int, const void*> buffers = {
      {DNNL_ARG_SRC_0, job.x}, {DNNL_ARG_SRC_1, addend}, {DNNL_ARG_DST, job.y}};
  if (scale != nullptr) buffers[DNNL_ARG_ATTR_SCALES | DNNL_ARG_SRC_0] = scale;
  return bound(dnnl::binary::primitive_desc(engine(), algorithm::binary_add, data,
                                            layout({rows, job.shape.length, 1}, type), data,
                                            attributes, allow_empty),
               buffers);
}

/// The steps that oneDNN has, with what it can fuse as post-operations.
void add_steps() {
  constexpr auto f32 = memory::data_type::f32;
  constexpr auto inference = dnnl::prop_kind::forward_inference;
  for (const auto& type : {std::pair{"float", f32}, {"bfloat16", memory::data_type::bf16}}) {
    add_kernel(
        Role::Peer, "oneDNN", "MaskedSoftmax", step, type.first, [=](const Job<void>& job) -> Run {
          const memory::desc data = layout(job.shape, type.second);
          dnnl::primitive_attr scaled;
          scaled.set_scales_mask(DNNL_ARG_SRC_0, 0);
          const Run scores =
              add_then(job, type.second, job.dy, job.shape.outer, scaled, &attention_scale);
          const Run softmax = bound(
              dnnl::softmax_forward::primitive_desc(
                  engine(), inference, algorithm::softmax_accurate, data, data, 1, {}, allow_empty),
              {{DNNL_ARG_SRC, job.y}, {DNNL_ARG_DST, job.y}});
          if (!scores || !softmax) return {};
          return [scores, softmax] { scores(), softmax(); };
        });
  }
  const auto with = [](const dnnl::post_ops& after) {
    dnnl::primitive_attr attributes;
    attributes.set_post_ops(after);
    return attributes;
  };
  add_kernel(Role::Peer, "oneDNN", "BiasGeluTanh", step, "float", [=](const Job<void>& job) -> Run {
    dnnl::post_ops gelu;
    gelu.append_eltwise(algorithm::eltwise_gelu_tanh, 0, 0);
    const Shared<float> bias = array_of<float>(job.shape.length, bias_of);
    const Run run = add_then(job, f32, bias->data(), 1, with(gelu));
    if (!run) return {};
    return [run, bias] { run(); };
  });
  add_kernel(Role::Peer, "oneDNN", "Swiglu", step, "float", [=](const Job<void>& job) -> Run {
    const memory::desc data = layout(job.shape, f32);
    const Run silu = bound(dnnl::eltwise_forward::primitive_desc(
                               engine(), inference, algorithm::eltwise_swish, data, data, 1.F, 0.F),
                           {{DNNL_ARG_SRC, job.x}, {DNNL_ARG_DST, job.y}});
    const Run product =
        bound(dnnl::binary::primitive_desc(engine(), algorithm::binary_mul, data, data, data),
              {{DNNL_ARG_SRC_0, job.y}, {DNNL_ARG_SRC_1, job.dy}, {DNNL_ARG_DST, job.y}});
    return [silu, product] { silu(), product(); };
  });
}

const Registrar registrar([] {
  add_steps();
  add_type("float", memory::data_type::f32);
  add_type("double", memory::data_type::f64);
  add_type("bfloat16", memory::data_type::bf16);
  add_type("half", memory::data_type::f16);
  const bool avx2 = dnnl::get_effective_cpu_isa() == dnnl::cpu_isa::avx2;
  describe("peer oneDNN", std::to_string(dnnl::version()->major) + '.' +
                              std::to_string(dnnl::version()->minor) + (avx2 ? ", AVX2" : ""));
});

}  // namespace
}  // namespace bench
