// Every elementwise functor on raw memory and through Eigen, compiled once for each BENCH_TYPE.
#include "ours/common.hpp"
#include "support/functor_list.hpp"

namespace bench {
namespace {

using T = BENCH_TYPE;

const Registrar registrar([] {
  test::for_each_labelled_functor<T>([](auto f, auto make_exact, const char* label) {
    if constexpr (is_built(decltype(f)::name)) {
      const Exact exact = exact_of(f, make_exact);
      add_elementwise_operation({label, forward, type_name<T>}, exact, 0, 2);
      add_elementwise_operation({label, backward, type_name<T>}, exact, 1, 3);
      add_raw("actfn", f, label);
      if constexpr (is_listed("Sigmoid,Gelu", decltype(f)::name)) {
        add<T>(Role::Ours, "actfn-transform", label, forward, [f](const Job<T>& j) {
          actfn::transform([&](auto x) { return f(x); }, actfn::in(j.x), actfn::out(j.y), j.n);
        });
      }
      add_on_arrays<T>("actfn-eigen", label, forward,
                       [f](const auto& x, const auto&, auto y) { y = f(x); });
      add_on_arrays<T>("actfn-eigen", label, backward,
                       [f](const auto& x, const auto& dy, auto y) { y = f.backward(x, dy); });
    }
  });
});

}  // namespace
}  // namespace bench
