// The elementwise functors under test. The tests, the exhaustive check, the benchmark and the
// tables of docs/catalogue.md all iterate over this list.
#pragma once

#include <actfn/actfn.hpp>
#include <actfn/reference.hpp>
#include <algorithm>
#include <cmath>
#include <tuple>

#include "support/tested_function.hpp"

namespace test {

/// The root of SiLU's derivative, and the positive one of its second derivative.
inline constexpr double silu_root = -1.278464542761074;
inline constexpr double silu_inflection = 2.399357280515468;

/// Returns a function that takes `Real{}` and builds the reference in `Real`, with f's parameters.
template <template <class> class Reference, class F>
auto make_reference_factory(const F& f) {
  return [parameters = f.parameters()](auto real) {
    using Real = decltype(real);
    return std::apply([](auto... p) { return Reference<Real>(static_cast<Real>(p)...); },
                      parameters);
  };
}

template <template <class> class Left, class F>
auto make_peaked_reference_factory(const F& left) {
  return [make_left = make_reference_factory<Left>(left)](auto real) {
    return actfn::reference::SinglePeaked<Left<decltype(real)>>(make_left(real), 1.5, 2, 2.75);
  };
}

/// Calls visit(f, make_reference, metadata) for each functor. make_reference(Real{}) returns its
/// reference.
template <class T, actfn::Accuracy A = actfn::Accuracy::Full, class Visit>
void for_each_functor(Visit&& visit) {
  using namespace actfn;  // NOLINT(google-build-using-namespace)
  constexpr ValueRange unit{0, 1};
  constexpr ValueRange positive{0, unbounded};
  constexpr ValueRange signed_unit{-1, 1};
  const ErrorBound four_ulp{4, 4};
  const ErrorBound exact{0, 0};
  const auto gelu_argument = [](double x) { return 1.5957691216 * (x + 0.044715 * x * x * x); };
  const auto hard_terms = [](double x) { return std::max(std::abs(x) / 6, 0.5); };
  const auto srelu_terms = [](double x) {
    return x < 0 ? std::max(1.0, (-1 - x) / 4) : std::max(2.0, (x - 2) * 1.5);
  };

#define ENTRY(Name, arguments, ...)                                                             \
  {                                                                                             \
    const Name<T, A> f = Name<T, A> arguments;                                                  \
    visit(f, make_reference_factory<reference::Name>(f), FunctionMetadata{#Name, __VA_ARGS__}); \
  }
#define PEAKED(Left, ...)                                                                         \
  visit(SinglePeaked<Left<T, A>>(), make_peaked_reference_factory<reference::Left>(Left<T, A>()), \
        FunctionMetadata{"SinglePeaked<" #Left ">", __VA_ARGS__});

  // clang-format off
  ENTRY(Sigmoid, (), "s(x) = 1 / (1 + e^-x)", "s(x) s(-x)", "", "Sigmoid", "Sigmoid", unit, four_ulp)
  ENTRY(Tanh, (), "tanh x", "1 / cosh^2 x", "", "Tanh", "Tanh", signed_unit, four_ulp)
  ENTRY(Relu, (), "max(x, 0)", "1 for x > 0", "0 at 0", "ReLU", "Relu", positive, exact)
  ENTRY(Sptlu, (), "x up to alpha, constant up to beta, then linear to 0 at gamma", "1, 0, then -alpha / (gamma - beta)", "0 at all four", "", "", {0, 1.5}, four_ulp)
  ENTRY(Step, (), "1 for x >= 0, else 0", "0", "0 at 0", "heaviside(x, 1)", "", unit, exact)
  ENTRY(LeakyRelu, (), "x for x > 0, else slope x", "1, else slope", "slope at 0", "LeakyReLU", "LeakyRelu")
  ENTRY(Elu, (), "x for x > 0, else alpha (e^x - 1)", "1, else alpha e^x", "alpha at 0", "ELU", "Elu", {-1, unbounded})
  ENTRY(Celu, (), "x for x > 0, else alpha (e^(x / alpha) - 1)", "1, else e^(x / alpha)", "", "CELU", "Celu", {-1, unbounded})
  ENTRY(Selu, (), "1.0507 times Elu(1.6733)", "1.0507, else 1.7581 e^x", "1.7581 at 0", "SELU", "Selu", {-1.7581, unbounded})
  ENTRY(Mpelu, (1.5F, 0.75F), "x for x > 0, else alpha (e^(beta x) - 1)", "1, else alpha beta e^(beta x)", "alpha beta at 0", "", "", {-1.5, unbounded}, {8, 8, unbounded, [](double x) { return 0.75 * x; }})
  ENTRY(Srelu, (-1, 0.25F, 2, 1.5F), "x between the thresholds, t + a (x - t) beyond each", "a_left, 1, a_right", "that to the left, or 0 if a slope beside it is", "", "", {}, {4, 0, unbounded, nullptr, srelu_terms})
  PEAKED(LeakyRelu, "f for x <= 0, Sptlu above", "that of each side", "that of f at 0", "", "", {-unbounded, 1.5})
  PEAKED(Elu, "f for x <= 0, Sptlu above", "that of each side", "that of f at 0", "", "", {-1, 1.5})
  ENTRY(Gelu, (), "x Phi(x)", "Phi(x) + x phi(x)", "", "GELU", "Gelu", {-0.171, unbounded}, {8, 8, -0.7517915246935645, nullptr, nullptr, {-1.4142135624, 1.4142135624}})
  ENTRY(GeluTanh, (), "x s(u), u = 1.5958 (x + 0.044715 x^3)", "s(u) (1 + x u' s(-u))", "", "GELU(approximate='tanh')", "Gelu(approximate='tanh')", {-0.171, unbounded}, {8, 8, -0.7524614220710163, gelu_argument, nullptr, {-1.4185040088, 1.4185040088}})
  ENTRY(Silu, (), "x s(x)", "s(x) (1 + x s(-x))", "", "SiLU", "Swish", {-0.28, unbounded}, {8, 8, silu_root, nullptr, nullptr, {-silu_inflection, silu_inflection}})
  ENTRY(Swish, (1.702F), "x s(u), u = beta x", "s(u) (1 + u s(-u))", "", "", "Swish", {-0.165, unbounded}, {8, 8, silu_root / 1.702, [](double x) { return 1.702 * x; }, nullptr, {-silu_inflection / 1.702, silu_inflection / 1.702}})
  ENTRY(Mish, (), "x t, t = tanh(softplus x)", "t + x (1 - t^2) s(x)", "", "Mish", "Mish", {-0.309, unbounded}, {8, 16, -1.1924312145154952, nullptr, nullptr, {-2.2563763964, 1.4905711795}})
  ENTRY(Softplus, (), "log(1 + e^(beta x)) / beta", "s(beta x)", "", "Softplus", "Softplus", positive)
  ENTRY(LogSigmoid, (), "log s(x)", "s(-x)", "", "LogSigmoid", "", {-unbounded, 0})
  ENTRY(Softsign, (), "x / (1 + abs(x))", "1 / (1 + abs(x))^2", "", "Softsign", "Softsign", signed_unit)
  ENTRY(SoftCap, (3), "cap tanh(x / cap)", "1 / cosh^2(x / cap)", "", "", "", {-3, 3}, {8, 8, unbounded, [](double x) { return x / 3; }})
  ENTRY(SquaredRelu, (), "max(x, 0)^2", "2 max(x, 0)", "", "", "", positive, {1, 0})
  ENTRY(Relu6, (), "x clamped to [0, 6]", "1 inside", "0 at both", "ReLU6", "Clip", {0, 6}, exact)
  ENTRY(HardTanh, (), "x clamped to [low, high]", "1 inside", "0 at both", "Hardtanh", "Clip", signed_unit, exact)
  ENTRY(HardSigmoid, (), "slope x + offset clamped to [0, 1]", "slope inside", "0 at both", "Hardsigmoid", "HardSigmoid", unit, {4, 0, unbounded, nullptr, hard_terms})
  ENTRY(HardSwish, (), "x HardSigmoid(x)", "(2 x + 3) / 6 inside, 1 above", "0 at -3, 1 at 3", "Hardswish", "HardSwish", {-0.376, unbounded})
  ENTRY(HardShrink, (), "0 for abs(x) <= lambda, else x", "0, else 1", "0 at both", "Hardshrink", "Shrink(bias=0)", {}, exact)
  ENTRY(SoftShrink, (), "x - clamp(x, -lambda, lambda)", "0 inside, else 1", "0 at both", "Softshrink", "Shrink(bias=lambd)", {}, {1, 0})
  ENTRY(TanhShrink, (), "x - tanh x", "tanh^2 x", "", "Tanhshrink", "")
  ENTRY(Threshold, (1, -0.5F), "x for x > threshold, else value", "1, else 0", "0 at the threshold", "Threshold", "ThresholdedRelu, if value = 0", {-0.5, unbounded}, exact)
  ENTRY(Exp, (), "e^x", "e^x", "", "exp", "Exp", positive)
  ENTRY(Identity, (), "x", "1", "", "Identity", "Identity", {}, exact)
  // clang-format on
#undef ENTRY
#undef PEAKED
}

/// Also visits the functors that have a kernel of their own for the fast tier.
template <class T, class Visit>
void for_each_functor_in_both_tiers(Visit&& visit) {
  for_each_functor<T>(visit);
  for_each_functor<T, actfn::Accuracy::Fast>([&](const auto& f, const auto&... rest) {
    if constexpr (has_fast_kernel<std::decay_t<decltype(f)>>) visit(f, rest...);
  });
}

/// Calls visit(f, make_reference, label) for each functor.
template <class T, actfn::Accuracy A = actfn::Accuracy::Full, class Visit>
void for_each_labelled_functor(Visit&& visit) {
  for_each_functor<T, A>(
      [&](const auto& f, const auto& make_reference, const FunctionMetadata& metadata) {
        visit(f, make_reference, metadata.label);
      });
}

}  // namespace test
