// Parameter gradients, and the matrix's fused calls with the two steps that each replaces.
#include "ours/common.hpp"
#include "support/functor_list.hpp"

namespace bench {
namespace {

template <class F>
void add_fused(const F& f, const Exact& exact, const char* label) {
  using T = typename F::Scalar;
  add_elementwise_operation({label, with_derivative, type_name<T>}, exact, 0, 3);
  add<T>(Role::Ours, "actfn", label, with_derivative,
         [f](const Job<T>& j) { f.forward_with_derivative(j.x, j.z, j.y, j.n); });
  add<T>(Role::Ours, "two-step", label, with_derivative, [f](const Job<T>& j) {
    f.forward(j.x, j.z, j.n);
    f.derivative(j.x, j.y, j.n);
  });
  add<T>(Role::Ours, "two-step", label, backward, [f](const Job<T>& j) {
    f.derivative(j.x, j.y, j.n);
    multiply(j.y, j.dy, j.n);
  });
  if constexpr (is_listed("Sigmoid,Tanh,Relu", F::name)) {
    add_elementwise_operation({label, from_output, type_name<T>}, exact, 1, 3);
    add<T>(Role::Ours, "actfn", label, from_output,
           [f](const Job<T>& j) { f.backward_from_output(j.x, j.dy, j.y, j.n); });
  }
}

// Chosen for a learnable functor. Each contiguous row is one call, and its first sum is checked.
template <class F, class Reference, class T = typename F::Scalar>
auto add_gradients(const F& f, const Reference& reference, const char* label, int /*preferred*/)
    -> decltype(f.parameter_gradients(nullptr, nullptr, 0), void()) {
  Operation& operation = operations().emplace_back();
  operation.key = {label, "parameter_gradients", type_name<T>};
  operation.sliced = true;
  operation.cancels = [](Real) { return true; };
  operation.exact = [reference](const Values& x, const Values& dy) {
    Real sum = 0;
    for (std::size_t i = 0; i < x.size(); ++i)
      sum += dy[i] * reference.parameter_derivatives(x[i])[0];
    return Values{sum};
  };
  add_prepared<T>(Role::Ours, "actfn", label, operation.key.call, [f](const Job<T>& j) -> Run {
    if (j.shape.inner != 1) return {};
    return [f, j] {
      for (std::size_t row = 0, n = j.shape.length; row < j.shape.outer; ++row) {
        const auto sums = f.parameter_gradients(j.x + row * n, j.dy + row * n, n);
        std::copy(sums.begin(), sums.end(), j.z);  // so that none is optimised away
        j.y[row] = sums[0];
      }
    };
  });
}

template <class F, class Reference>
void add_gradients(const F& /*f*/, const Reference& /*reference*/, const char* /*label*/,
                   long /*fallback*/) {}

const Registrar registrar([] {
  const auto visit = [](auto f, auto make_exact, const char* label) {
    if constexpr (is_in_matrix(decltype(f)::name)) add_fused(f, exact_of(f, make_exact), label);
    if constexpr (is_built(decltype(f)::name)) add_gradients(f, make_exact(Real{}), label, 0);
  };
  test::for_each_labelled_functor<float>(visit);
  test::for_each_labelled_functor<double>(visit);
});

}  // namespace
}  // namespace bench
