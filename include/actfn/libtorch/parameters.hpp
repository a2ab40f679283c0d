// Replaces the learnable parameters of a functor, and preserves the rest of its state.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <type_traits>
#include <vector>

#include "actfn/libtorch/traits.hpp"

ACTFN_BEGIN
namespace libtorch::detail {

template <class F>
using ParametersOf = std::decay_t<decltype(std::declval<const F&>().parameters())>;

/// Ill-formed for an inherited `with_parameters`, whose result lacks the derived kernel's members.
template <class F, class Kernel = typename F::KernelType>
using WithParametersResult =
    std::enable_if_t<std::is_same_v<decltype(std::declval<const Kernel&>().with_parameters(
                                        std::declval<const ParametersOf<F>&>())),
                                    Kernel>>;

template <class F, template <class, Accuracy> class... Families>
inline constexpr bool derives_from_any =
    (std::is_base_of_v<Families<typename F::Scalar, F::accuracy>, F> || ...);

/// Whether `parameters()` can hold all of the kernel's state. A built-in kernel may be larger, but
/// computes its other members from the parameters.
template <class F>
constexpr bool has_only_parameters() {
  using Kernel = typename F::KernelType;
  using Parameters = ParametersOf<F>;
  // The alignment exposes a kernel of two floats that returns one double.
  constexpr std::size_t member_size =
      std::min(sizeof(typename Parameters::value_type), alignof(Kernel));
  return sizeof(Kernel) <= std::tuple_size_v<Parameters> * member_size ||
         derives_from_any<F, LeakyRelu, Mpelu, Sptlu, Srelu, Swish>;
}

/// Constructs an F, or else its kernel, from the parameters alone.
template <class F>
F construct_functor(const ParametersOf<F>& parameters) {
  static_assert(has_only_parameters<F>(),
                "actfn: this kernel is larger than its parameters(), so a Module cannot rebuild it "
                "from them; define Kernel with_parameters(const Parameters&) const");
  const auto construct = [](auto... values) {
    if constexpr (std::is_constructible_v<F, decltype(values)...>) {
      return F(values...);
    } else {
      return F(typename F::KernelType{values...});
    }
  };
  return std::apply(construct, parameters);
}

/// F may derive from `Activation` and have other constructors and members.
template <class F>
F replace_kernel([[maybe_unused]] const F& f, typename F::KernelType kernel) {
  using Base = Activation<typename F::KernelType, typename F::Scalar, F::accuracy>;
  if constexpr (std::is_same_v<F, Base> || !std::is_move_assignable_v<Base>) {
    return F(std::move(kernel));
  } else {
    F result = f;
    static_cast<Base&>(result) = Base(std::move(kernel));
    return result;
  }
}

/// Restores finite 0 < alpha < beta < gamma, after rounding has closed a gap or overflowed.
template <class Real>
void separate_thresholds(std::array<Real, 3>& thresholds) {
  constexpr Real max_value = std::numeric_limits<Real>::max();
  Real previous = 0;
  for (Real& threshold : thresholds) {
    threshold = std::max(std::min(threshold, max_value / 2), std::nextafter(previous, max_value));
    previous = threshold;
  }
}

/// A copy of f whose parameters are `values`, a CPU tensor.
template <class F>
F replace_parameters([[maybe_unused]] const F& f, const Tensor& values) {
  using Real = RealOf<typename F::Scalar>;
  const Tensor rounded = values.detach().to(dtype<Real>).contiguous();
  const Real* const data = rounded.const_data_ptr<Real>();
  const auto count = static_cast<std::size_t>(rounded.numel());
  if constexpr (is_instance_of<Prelu, F>) {
    return F(std::vector<Real>(data, data + count), f.get_per());
  } else {
    ParametersOf<F> parameters{};
    if (count != parameters.size()) {
      core::fail(F::name, "needs %zu parameters, got %zu", parameters.size(), count);
    }
    std::copy_n(data, count, parameters.begin());
    if constexpr (is_single_peaked<F>) separate_thresholds(parameters);
    if constexpr (is_single_peaked<F> && !is_instance_of<Sptlu, F>) {
      return f.with_thresholds(parameters[0], parameters[1], parameters[2]);
    } else if constexpr (core::has<WithParametersResult, F>) {
      return replace_kernel(f, f.formula().with_parameters(parameters));
    } else {
      return construct_functor<F>(parameters);
    }
  }
}

/// Rejects a functor that `replace_parameters` cannot rebuild. It throws if that would use a
/// constructor that reorders or rescales its arguments.
template <class F>
void check_reconstruction([[maybe_unused]] const F& f) {
  if constexpr (!takes_axis<F>) {
    static_assert(std::tuple_size_v<ParametersOf<F>> == std::tuple_size_v<ParameterGradients<F>>,
                  "actfn: a Module needs one element of parameter_derivatives(x) for each element "
                  "of parameters(); keep the other members with with_parameters");
  }
  if constexpr (!takes_axis<F> && !is_single_peaked<F> && !core::has<WithParametersResult, F>) {
    constexpr double tolerance = 1e-4;  // A kernel may store a logarithm or a reciprocal.
    const ParametersOf<F> expected = f.parameters();
    const ParametersOf<F> actual = construct_functor<F>(expected).parameters();
    for (std::size_t i = 0; i < expected.size(); ++i) {
      if (std::abs(double{actual[i] - expected[i]}) > tolerance * std::abs(double{expected[i]})) {
        core::fail(F::name,
                   "constructing the functor from its parameters changes parameters()[%zu] from %g "
                   "to %g; define with_parameters in the kernel",
                   i, double{expected[i]}, double{actual[i]});
      }
    }
  }
}

}  // namespace libtorch::detail
ACTFN_END
