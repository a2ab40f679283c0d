// The second derivatives of the smooth functions, in float and double.
#include "ours/common.hpp"
#include "support/functor_list.hpp"

namespace bench {
namespace {

constexpr std::string_view smooth =
    "Sigmoid,Tanh,Gelu,GeluTanh,Silu,Swish,Softplus,LogSigmoid,Mish,Softsign,SoftCap,TanhShrink";

const Registrar registrar([] {
  const auto visit = [](auto f, auto make_exact, const char* label) {
    using F = decltype(f);
    using T = typename F::Scalar;
    if constexpr (is_built(F::name) && is_listed(smooth, F::name)) {
      // The harness checks a slope, which here is that of the derivative.
      Exact exact = exact_of(f, make_exact);
      exact.slope = [reference = make_exact(Real{})](Real x) {
        return reference.second_derivative(x);
      };
      add_elementwise_operation({label, second_derivative, type_name<T>}, exact, 0, 2);
      add<T>(Role::Ours, "actfn", label, second_derivative,
             [f](const Job<T>& j) { f.second_derivative(j.x, j.y, j.n); });
    }
  };
  test::for_each_labelled_functor<float>(visit);
  test::for_each_labelled_functor<double>(visit);
});

}  // namespace
}  // namespace bench
