// Defines get_functors. Each type is instantiated in a file of its own, to compile in parallel.
#pragma once

#include "support/functor_list.hpp"
#include "support/functor_under_test.hpp"

namespace test {

template <class F, template <class...> class List, class... Listed>
constexpr bool is_listed(List<Listed...> /*list*/) {
  return (std::is_same_v<F, Listed> || ...);
}

/// Adds the remaining calls. Those after `is_flat` are implemented only for float and double.
template <class S>
struct FunctorCalls : FunctorPair<S, Wide> {
  virtual void backward(const S* x, const S* dy, S* dx, std::size_t n) const = 0;
  virtual S scalar_forward(S x) const = 0;
  virtual bool is_flat(Wide x) const = 0;
  virtual void forward_with_derivative(const S* x, S* y, S* d, std::size_t n) const = 0;
  virtual void backward_from_output(const S* y, const S* dy, S* dx, std::size_t n) const = 0;
  virtual void parameter_gradients(const S* x, const S* dy, std::size_t n, Wide* sums) const = 0;
  virtual void reference_parameter_derivatives(Wide x, Wide* derivatives) const = 0;
};

template <class F, class Reference, class S = typename F::Scalar>
struct TypedFunctorCalls final : TypedFunctorPair<F, Reference, Wide, S, FunctorCalls<S>> {
  using TypedFunctorCalls::TypedFunctorPair::TypedFunctorPair;
  static constexpr bool is_16_bit = sizeof(S) == 2;
  static constexpr bool tests_from_output = !is_16_bit && has_backward_from_output<F>;
  static constexpr bool tests_parameters = !is_16_bit && is_learnable<F>;

  void backward(const S* x, const S* dy, S* dx, std::size_t n) const override {
    this->f.backward(x, dy, dx, n);
  }
  S scalar_forward(S x) const override { return this->f(x); }
  bool is_flat(Wide x) const override { return this->reference.is_flat(x); }
  void forward_with_derivative(const S* x, S* y, S* d, std::size_t n) const override {
    if constexpr (!is_16_bit) this->f.forward_with_derivative(x, y, d, n);
  }
  void backward_from_output(const S* y, const S* dy, S* dx, std::size_t n) const override {
    if constexpr (tests_from_output) this->f.backward_from_output(y, dy, dx, n);
  }
  void parameter_gradients(const S* x, const S* dy, std::size_t n, Wide* sums) const override {
    if constexpr (tests_parameters) {
      for (const Wide sum : this->f.parameter_gradients(x, dy, n)) *sums++ = sum;
    }
  }
  void reference_parameter_derivatives(Wide x, Wide* derivatives) const override {
    if constexpr (tests_parameters) {
      for (const Wide value : this->reference.parameter_derivatives(x)) *derivatives++ = value;
    }
  }
};

struct Capabilities {
  bool is_fast, is_transcendental, has_backward_from_output;
  std::size_t learnable_count;
};

/// Takes ownership of f.
template <class S>
[[gnu::noinline]] void append_erased(std::vector<FunctorUnderTest<S>>& functors,
                                     const FunctorCalls<S>* f, Capabilities capabilities,
                                     const FunctionMetadata& metadata) {
  FunctorUnderTest<S>& erased = functors.emplace_back();
  erased.name = std::string(metadata.label) + (capabilities.is_fast ? " (fast)" : "");
  erased.has_reduced_precision = std::is_same_v<S, bfloat16> && capabilities.is_transcendental;
  append_pair<S, Wide>(erased.functions, f, capabilities.is_fast, metadata);
  erased.forward = erased.functions[0].compute;
  erased.derivative = erased.functions[1].compute;
  erased.backward = [f](auto... arguments) { f->backward(arguments...); };
  erased.scalar_forward = [f](S x) { return f->scalar_forward(x); };
  erased.is_flat = [f](Wide x) { return f->is_flat(x); };
  if (sizeof(S) >= 4) {
    erased.forward_with_derivative = [f](auto... arguments) {
      f->forward_with_derivative(arguments...);
    };
  }
  if (capabilities.has_backward_from_output) {
    erased.backward_from_output = [f](auto... arguments) { f->backward_from_output(arguments...); };
  }
  if (capabilities.learnable_count == 0) return;
  erased.parameter_gradients = [=](const S* x, const S* dy, std::size_t n) {
    std::vector<Wide> sums(capabilities.learnable_count);
    f->parameter_gradients(x, dy, n, sums.data());
    return sums;
  };
  erased.reference_parameter_derivatives = [=](Wide x) {
    std::vector<Wide> derivatives(capabilities.learnable_count);
    f->reference_parameter_derivatives(x, derivatives.data());
    return derivatives;
  };
}

template <class S, class F, class MakeReference>
void append_functor(std::vector<FunctorUnderTest<S>>& functors, const F& f,
                    const MakeReference& make_reference, const FunctionMetadata& metadata) {
  static_assert(is_listed<F>(actfn::built_in::ElementwiseFunctors<S>()),
                "add the functor to ElementwiseFunctors in actfn.hpp");
  using Calls = TypedFunctorCalls<F, decltype(make_reference(Wide{}))>;
  const Capabilities capabilities{
      has_fast_kernel<F>, std::is_base_of_v<actfn::kernels::Transcendental, typename F::KernelType>,
      Calls::tests_from_output, Calls::tests_parameters ? f.parameters().size() : 0};
  append_erased<S>(functors, new Calls(f, make_reference(Wide{})), capabilities, metadata);
}

template <class S>
const std::vector<FunctorUnderTest<S>>& get_functors() {
  static const std::vector<FunctorUnderTest<S>> all_functors = [] {
    std::vector<FunctorUnderTest<S>> functors;
    for_each_functor_in_both_tiers<S>(
        [&](const auto&... entry) { append_functor(functors, entry...); });
    return functors;
  }();
  return all_functors;
}

}  // namespace test
