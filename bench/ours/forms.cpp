// The matrix's functions in float on fixed sizes, on a broadcast and on a block, and the fast tier.
#include "ours/common.hpp"
#include "support/functor_list.hpp"

#include <actfn/actfn.hpp>

namespace bench {
namespace {

using Eigen::MatrixXf;

template <class F>
void add_forms(const F& f, const char* label) {
  add_prepared<float>(Role::Ours, "actfn-fixed", label, forward, [f](const Job<float>& job) {
    return on_fixed_arrays(job, [f](const auto& x, const auto&, auto y) { y = f(x); });
  });
  add_prepared<float>(Role::Ours, "actfn-biased", label, forward, [f](const Job<float>& job) {
    const Eigen::Index columns = index(columns_of(job.n));
    const Eigen::VectorXf bias = Eigen::VectorXf::Zero(index(job.n) / columns);
    return [f, job, columns, bias] {
      const auto x = MatrixXf::Map(job.x, bias.size(), columns);
      MatrixXf::Map(job.y, bias.size(), columns) = f(x.colwise() + bias);
    };
  });
  add_prepared<float>(Role::Ours, "actfn-block", label, forward, [f](const Job<float>& job) {
    const Eigen::Index columns = index(columns_of(job.n));
    const Eigen::Index rows = index(job.n) / columns;
    MatrixXf taller = MatrixXf::Zero(rows + 7, columns);
    taller.middleRows(3, rows) = MatrixXf::Map(job.x, rows, columns);
    return [f, job, rows, taller] {
      MatrixXf::Map(job.y, rows, taller.cols()) = f(taller.middleRows(3, rows));
    };
  });
}

const Registrar registrar([] {
  describe("instruction set", actfn::instruction_set());
  test::for_each_labelled_functor<float>([](auto f, auto, const char* label) {
    if constexpr (is_in_matrix(decltype(f)::name)) add_forms(f, label);
  });
  test::for_each_labelled_functor<float, actfn::Accuracy::Fast>(
      [](auto f, auto, const char* label) {
        constexpr const char* name = decltype(f)::name;
        if constexpr (is_built(name) && is_listed("Sigmoid,Tanh,Gelu,GeluTanh,Silu", name)) {
          add_raw("actfn-fast", f, label);
        }
      });
});

}  // namespace
}  // namespace bench
