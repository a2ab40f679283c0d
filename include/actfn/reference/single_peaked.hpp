// References for SPTLU and for other functions given its positive half.
#pragma once

#include <array>

#include "actfn/reference/elementwise.hpp"

namespace actfn::reference {
namespace detail {

template <class Real>
std::array<Real, 3> validate_thresholds(const char* function_name, const Real& alpha,
                                        const Real& beta, const Real& gamma) {
  const bool finite = is_finite(alpha) && is_finite(beta) && is_finite(gamma);
  if (!finite || alpha <= 0 || beta <= alpha || gamma <= beta) {
    core::fail(function_name, "needs finite 0 < alpha < beta < gamma, got %g, %g and %g",
               detail::to_double(alpha), detail::to_double(beta), detail::to_double(gamma));
  }
  return {alpha, beta, gamma};
}

}  // namespace detail

/// 0 up to 0, x up to alpha, alpha up to beta, a linear descent to 0 at gamma, and 0 after it.
template <class Real = long double>
class Sptlu : public PiecewiseLinear<Sptlu<Real>, Real>, public Learnable<Sptlu<Real>, Real, 3> {
 public:
  static constexpr const char* name = "Sptlu";
  Sptlu() : Sptlu(Real(1.5), Real(2), Real(2.75)) {}
  Sptlu(const Real& alpha, const Real& beta, const Real& gamma)
      : thresholds_(detail::validate_thresholds(name, alpha, beta, gamma)) {}

  /// The SPTLU whose descending slope is -2.
  static Sptlu from_plateau(const Real& alpha, const Real& beta) {
    return Sptlu(alpha, beta, beta + alpha / 2);
  }
  std::array<Real, 3> parameters() const { return thresholds_; }

  Real compute_value(const Real& x) const {
    const auto& [alpha, beta, gamma] = thresholds_;
    if (x <= 0 || x >= gamma) return 0;
    if (x < alpha) return x;
    if (x <= beta) return alpha;
    return alpha * ((gamma - x) / (gamma - beta));
  }
  Real compute_derivative(const Real& x) const {
    const auto& [alpha, beta, gamma] = thresholds_;
    if (0 < x && x < alpha) return 1;
    if (beta < x && x < gamma) return -alpha / (gamma - beta);
    return 0;
  }
  std::array<Real, 3> compute_parameter_derivatives(const Real& x) const {
    const auto& [alpha, beta, gamma] = thresholds_;
    if (x < alpha || x >= gamma) return {0, 0, 0};
    if (x <= beta) return {1, 0, 0};
    const Real width = gamma - beta;
    const Real remaining_fraction = (gamma - x) / width;
    const Real covered_fraction = (x - beta) / width;
    return {remaining_fraction, alpha / width * remaining_fraction,
            alpha / width * covered_fraction};
  }

 private:
  std::array<Real, 3> thresholds_;
};

/// The reference `F` for x <= 0, and SPTLU above. Its parameters are SPTLU's three.
template <class F>
class SinglePeaked : public Elementwise<SinglePeaked<F>, typename F::Scalar>,
                     public Learnable<SinglePeaked<F>, typename F::Scalar, 3> {
  using Real = typename F::Scalar;

 public:
  static constexpr const char* name = "SinglePeaked";
  SinglePeaked(const F& f, const Real& alpha, const Real& beta, const Real& gamma)
      : left_(f), right_(make_peak(alpha, beta, gamma)) {
    if (f(Real(0)) != 0) {
      core::fail(name, "needs f(0) = 0, but %s gives %g", F::name, detail::to_double(f(Real(0))));
    }
  }
  std::array<Real, 3> parameters() const { return right_.parameters(); }

  bool is_flat(const Real& x) const { return x > 0 ? right_.is_flat(x) : left_.is_flat(x); }
  Real compute_value(const Real& x) const {
    return x > 0 ? right_.compute_value(x) : left_.compute_value(x);
  }
  Real compute_derivative(const Real& x) const {
    return x > 0 ? right_.compute_derivative(x) : left_.compute_derivative(x);
  }
  Real compute_second_derivative(const Real& x) const {
    return x > 0 ? right_.compute_second_derivative(x) : left_.compute_second_derivative(x);
  }
  std::array<Real, 3> compute_parameter_derivatives(const Real& x) const {
    return right_.compute_parameter_derivatives(x);
  }

 private:
  // Checked here first so that an error names this functor.
  static Sptlu<Real> make_peak(const Real& alpha, const Real& beta, const Real& gamma) {
    detail::validate_thresholds(name, alpha, beta, gamma);
    return {alpha, beta, gamma};
  }

  F left_;
  Sptlu<Real> right_;
};

}  // namespace actfn::reference
