// Prelu, and Gated as SwiGLU. The buffer dy serves as both the gated value and the gradient.
#include "ours/common.hpp"

#include <actfn/actfn.hpp>
#include <actfn/reference.hpp>

namespace bench {
namespace {

// Each gate lies beside its value, and so do their gradients.
template <class Gated>
void add_interleaved(const Gated& gated, const char* label) {
  using Half = Eigen::Map<Eigen::ArrayXf, 0, Eigen::InnerStride<2>>;
  for (const bool is_forward : {true, false}) {
    const char* const call = is_forward ? forward : backward;
    add_prepared<float>(Role::Ours, "actfn-interleaved", label, call, [=](const Job<float>& j) {
      const Eigen::Index n = index(j.n);
      Eigen::ArrayXf pairs(2 * n);
      Half(pairs.data(), n) = Eigen::ArrayXf::Map(j.x, n);
      Half(pairs.data() + 1, n) = Eigen::ArrayXf::Map(j.dy, n);
      return [=, gradients = pairs]() mutable {
        const Half gate(pairs.data(), n);
        const Half value(pairs.data() + 1, n);
        auto y = Eigen::ArrayXf::Map(j.y, n);
        if (is_forward) return void(y = gated.forward(gate, value));
        Half d_gate(gradients.data(), n);
        gated.backward(gate, value, Eigen::ArrayXf::Map(j.dy, n), d_gate,
                       Half(gradients.data() + 1, n));
        if (is_checking) y = d_gate;
      };
    });
  }
}

template <class T>
void add_gated() {
  const char* const label = "Gated<Silu>";
  const Exact exact{actfn::reference::Silu<Real>()};
  add_elementwise_operation({label, forward, type_name<T>}, exact, 1, 3);
  add_elementwise_operation({label, backward, type_name<T>}, exact, 2, 4);
  const actfn::Silu<T> f;
  const actfn::Gated<actfn::Silu<T>> gated;
  add<T>(Role::Ours, "actfn", label, forward,
         [gated](const Job<T>& j) { gated.forward(j.x, j.dy, j.y, j.n); });
  add<T>(Role::Ours, "actfn", label, backward,
         [gated](const Job<T>& j) { gated.backward(j.x, j.dy, j.dy, j.y, j.z, j.n); });
  add_on_arrays<T>(
      "actfn-eigen", label, forward,
      [gated](const auto& x, const auto& value, auto y) { y = gated.forward(x, value); });
  if constexpr (std::is_same_v<T, float>) add_interleaved(gated, label);
  if constexpr (std::is_floating_point_v<T>) {
    add<T>(Role::Ours, "two-step", label, forward, [f](const Job<T>& j) {
      f.forward(j.x, j.y, j.n);
      multiply(j.y, j.dy, j.n);
    });
    add<T>(Role::Ours, "two-step", label, backward, [f](const Job<T>& j) {
      f.backward(j.x, j.dy, j.y, j.n);
      multiply(j.y, j.dy, j.n);
      f.forward(j.x, j.z, j.n);
      multiply(j.z, j.dy, j.n);
    });
  }
}

// One slope for each row of a nearly square matrix, all of the same value.
template <class T>
void add_prelu() {
  using Slope = std::conditional_t<std::is_same_v<T, double>, double, float>;
  constexpr Slope slope = 0.25;
  Exact exact{actfn::reference::LeakyRelu<Real>(slope)};
  exact.parameters = {slope};
  add_elementwise_operation({"Prelu", forward, type_name<T>}, exact, 0, 2);
  add_elementwise_operation({"Prelu", backward, type_name<T>}, exact, 1, 3);
  const auto add_call = [](const char* call, auto body) {
    add_prepared<T>(Role::Ours, "actfn", "Prelu", call, [body](const Job<T>& job) {
      const Shape shape{columns_of(job.n), job.n / columns_of(job.n), 1};
      const Eigen::Array<Slope, Eigen::Dynamic, 1> slopes =
          Eigen::Array<Slope, Eigen::Dynamic, 1>::Constant(index(shape.length), Slope{slope});
      return
          [body, job, shape, f = actfn::Prelu<T>(slopes, actfn::Per::Row)] { body(f, job, shape); };
    });
  };
  add_call(forward, [](const auto& f, const Job<T>& j, Shape s) { f.forward(j.x, j.y, s); });
  add_call(backward,
           [](const auto& f, const Job<T>& j, Shape s) { f.backward(j.x, j.dy, j.y, s); });
}

template <class... T>
void add_types() {
  if constexpr (is_built("Gated")) (add_gated<T>(), ...);
  if constexpr (is_built("Prelu")) (add_prelu<T>(), ...);
}

const Registrar registrar(add_types<float, double, Eigen::bfloat16, Eigen::half>);

}  // namespace
}  // namespace bench
