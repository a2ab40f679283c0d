// The calls that all elementwise references share.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "actfn/reference/real.hpp"

namespace actfn::reference {

/// `Formulas` derives from this and defines `compute_value`, `compute_derivative` and
/// `compute_second_derivative`, which are never called with NaN. It may define `is_flat` and
/// `compute_derivative_from_output`. At a kink, both derivatives are those of an adjacent flat
/// piece if there is one, else those of the piece to the left.
template <class Formulas, class Real>
class Elementwise {
  /// Selects types that have arithmetic but are not real numbers, such as dual numbers.
  template <class X>
  using IfUnsupported =
      std::enable_if_t<!detail::is_real<X>, decltype(void(std::declval<X>() * std::declval<X>()))>;

 public:
  using Scalar = Real;

  Real operator()(const Real& x) const { return forward(x); }
  Real forward(const Real& x) const {
    return evaluate(x, [&](const auto& f) { return f.compute_value(x); });
  }
  Real derivative(const Real& x) const {
    return evaluate(x, [&](const auto& f) { return f.compute_derivative(x); });
  }
  Real second_derivative(const Real& x) const {
    return evaluate(x, [&](const auto& f) { return f.compute_second_derivative(x); });
  }

  /// dy * f'(x), and +0 on a flat piece whatever dy is.
  Real backward(const Real& x, const Real& dy) const {
    return evaluate(x, [&](const auto& f) {
      return f.is_flat(x) ? Real(0) : Real(dy * f.compute_derivative(x));
    });
  }

  /// `backward` at the input whose output is y. It exists only if y determines the derivative.
  template <class F = Formulas, class = decltype(&F::compute_derivative_from_output)>
  Real backward_from_output(const Real& y, const Real& dy) const {
    return evaluate(y, [&](const auto& f) {
      const Real derivative_at_y = f.compute_derivative_from_output(y);
      return F::has_flat_pieces && derivative_at_y == 0 ? Real(0) : Real(dy * derivative_at_y);
    });
  }

  template <class X, class = IfUnsupported<X>>
  X operator()(const X& x) const {
    return forward(x);
  }
  template <class X, class = IfUnsupported<X>>
  X forward(const X& x) const {
    detail::require_real<X>();
    return x;
  }

  static constexpr bool has_flat_pieces = false;
  std::array<Real, 0> parameters() const { return {}; }
  bool is_flat(const Real& /*x*/) const { return false; }

 protected:
  const Formulas& get_formulas() const { return static_cast<const Formulas&>(*this); }

 private:
  /// `compute(formulas)`, or x if x is NaN.
  template <class Compute>
  Real evaluate(const Real& x, [[maybe_unused]] Compute compute) const {
    detail::require_real<Real>();
    if constexpr (detail::is_real<Real>) {
      if (!detail::is_nan(x)) return compute(get_formulas());
    }
    return x;
  }
};

/// A piecewise linear function, whose `Formulas` need no `compute_second_derivative`.
template <class Formulas, class Real>
class PiecewiseLinear : public Elementwise<Formulas, Real> {
 public:
  static constexpr bool has_flat_pieces = true;
  Real compute_second_derivative(const Real& /*x*/) const { return 0; }
  bool is_flat(const Real& x) const { return this->get_formulas().compute_derivative(x) == 0; }
};

/// A second base for `Formulas` that define `compute_parameter_derivatives` for `Count` parameters.
template <class Formulas, class Real, std::size_t Count>
class Learnable {
 public:
  /// df/dp at x for each parameter p, in constructor order.
  std::array<Real, Count> parameter_derivatives(const Real& x) const {
    detail::require_real<Real>();
    if constexpr (detail::is_real<Real>) {
      const auto& formulas = static_cast<const Formulas&>(*this);
      if (!detail::is_nan(x)) return formulas.compute_parameter_derivatives(x);
    }
    std::array<Real, Count> all_nan{};
    all_nan.fill(x);
    return all_nan;
  }
};

}  // namespace actfn::reference
