// A few functions in float through the interfaces that the other files leave out.
#include "ours/common.hpp"

#include <actfn/actfn.hpp>
#include <actfn/tensor.hpp>

namespace bench {
namespace {

template <class F>
void add_interfaces() {
  const auto add_one = [](const char* name, auto body) {
    add<float>(Role::Ours, name, F::name, forward, body);
  };
  add_one("actfn-scalar", [](const Job<float>& j) {
    for (std::size_t i = 0; i < j.n; ++i) j.y[i] = F()(j.x[i]);
  });
  add_one("actfn-batch", [](const Job<float>& j) {
    using Batch = xsimd::batch<float>;
    std::size_t i = 0;
    for (; j.n - i >= Batch::size; i += Batch::size) {
      F()(Batch::load_unaligned(j.x + i)).store_unaligned(j.y + i);
    }
    F().forward(j.x + i, j.y + i, j.n - i);
  });
  add_one("actfn-tensor", [](const Job<float>& j) {
    const Eigen::TensorMap<const Eigen::Tensor<float, 2>> x(j.x, index(j.n), 1);
    Eigen::TensorMap<Eigen::Tensor<float, 2>> y(j.y, index(j.n), 1);
    actfn::tensor::forward(F(), x, y);
  });
  add_prepared<float>(Role::Ours, "actfn-vector", F::name, forward, [](const Job<float>& j) {
    return [j, x = std::vector<float>(j.x, j.x + j.n), y = std::vector<float>(j.n)]() mutable {
      F().forward(x, y);
      if (is_checking) std::copy(y.begin(), y.end(), j.y);
    };
  });
  add_on_arrays<float>("actfn-nested", F::name, forward,
                       [](const auto& x, const auto&, auto y) { y = 1.F * F()(x); });
  add_on_arrays<float>("actfn-expression", F::name, forward,
                       [](const auto& x, const auto&, auto y) { y = F()(1.F * x); });
}

template <class... F>
void add_functions() {
  const auto add_if_built = [](auto f) {
    if constexpr (is_built(decltype(f)::name)) add_interfaces<decltype(f)>();
  };
  (add_if_built(F()), ...);
}

const Registrar registrar(add_functions<actfn::Relu<>, actfn::Sigmoid<>, actfn::Gelu<>>);

}  // namespace
}  // namespace bench
