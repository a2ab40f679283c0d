// Kernels that a `Module` must reject at compile time. CTest matches the compiler's messages.
#ifdef ACTFN_EXPECT_COMPILE_ERRORS
#include <actfn/libtorch.hpp>

namespace {

/// min(slope * x, cap), with one parameter derivative and no `with_parameters`.
template <class Parameters>
struct CappedLinear {
  float slope = 1;
  float cap = 6;

  template <class Batch>
  Batch value(Batch x) const {
    return min(slope * x, Batch(cap));
  }
  template <class Batch>
  Batch derivative(Batch x) const {
    return select(slope * x < Batch(cap), Batch(slope), Batch(0));
  }
  template <class Batch>
  std::array<Batch, 1> parameter_derivatives(Batch x) const {
    return {select(slope * x < Batch(cap), x, Batch(0))};
  }
  Parameters parameters() const { return {slope}; }
};

template <class Parameters>
using Functor = actfn::Activation<CappedLinear<Parameters>>;

}  // namespace

void construct_modules() {
  const actfn::libtorch::Module larger_than_parameters(Functor<std::array<float, 1>>{});
  const actfn::libtorch::Module hidden_by_wider_parameter(Functor<std::array<double, 1>>{});
  const actfn::libtorch::Module missing_derivative(Functor<std::array<float, 2>>{});
}
#endif
