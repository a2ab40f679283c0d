// References for the functions x g(x), whose gate g rises from 0 to 1.
// Their derivatives are g + x g' and 2 g' + x g''.
#pragma once

#include <array>

#include "actfn/reference/elementwise.hpp"
#include "actfn/reference/sigmoidal.hpp"

namespace actfn::reference {
namespace detail {

/// sqrt(numerator / (denominator pi)).
template <class Real>
Real compute_sqrt_over_pi(int numerator, int denominator) {
  const Widest<Real> pi = acos(Widest<Real>(-1));
  return static_cast<Real>(sqrt(Widest<Real>(numerator) / (Widest<Real>(denominator) * pi)));
}

/// x^2 = high + low, where high is exact and low is small. The tail of a Gaussian multiplies the
/// rounding error of a plain x * x by x^2 / 2.
template <class Real>
struct SplitSquare {
  Real high;
  Real low;
};

template <class Real>
SplitSquare<Real> split_square(const Real& x) {
  const Real coarse = trunc(x * 64) / 64;
  return {coarse * coarse, (x - coarse) * (x + coarse)};
}

}  // namespace detail

/// x sigmoid(x).
template <class Real = long double>
struct Silu : Elementwise<Silu<Real>, Real> {
  static constexpr const char* name = "Silu";
  Real compute_value(const Real& x) const {
    return detail::multiply_unless_zero(x, detail::compute_logistic(x).p);
  }
  Real compute_derivative(const Real& x) const {
    const auto [p, q] = detail::compute_logistic(x);
    return p + detail::multiply_unless_zero<Real>(x, p * q);
  }
  Real compute_second_derivative(const Real& x) const {
    return detail::multiply_unless_zero<Real>(2 - x * tanh(x / 2),
                                              detail::compute_logistic_derivative(x));
  }
};

/// x sigmoid(beta x).
template <class Real = long double>
class Swish : public Elementwise<Swish<Real>, Real>, public Learnable<Swish<Real>, Real, 1> {
 public:
  static constexpr const char* name = "Swish";
  explicit Swish(const Real& beta = Real(1)) : beta_(beta) {
    detail::require_finite(name, "beta", beta);
  }
  std::array<Real, 1> parameters() const { return {beta_}; }

  Real compute_value(const Real& x) const {
    return detail::multiply_unless_zero(x, detail::compute_logistic(u(x)).p);
  }
  Real compute_derivative(const Real& x) const { return Silu<Real>().compute_derivative(u(x)); }
  Real compute_second_derivative(const Real& x) const {
    return beta_ * Silu<Real>().compute_second_derivative(u(x));
  }
  std::array<Real, 1> compute_parameter_derivatives(const Real& x) const {
    return {detail::multiply_unless_zero(
        x, detail::multiply_unless_zero(x, detail::compute_logistic_derivative(u(x))))};
  }

 private:
  Real u(const Real& x) const { return detail::multiply_unless_zero(x, beta_); }

  Real beta_;
};

/// x tanh(softplus(x)).
template <class Real = long double>
class Mish : public Elementwise<Mish<Real>, Real> {
 public:
  static constexpr const char* name = "Mish";
  Real compute_value(const Real& x) const {
    return detail::multiply_unless_zero(x, compute_gate(detail::compute_logistic(x)));
  }
  Real compute_derivative(const Real& x) const {
    const detail::Logistic<Real> s = detail::compute_logistic(x);
    return compute_gate(s) + detail::multiply_unless_zero(x, compute_gate_derivative(s));
  }
  Real compute_second_derivative(const Real& x) const {
    const detail::Logistic<Real> s = detail::compute_logistic(x);
    return detail::multiply_unless_zero<Real>(2 + x * (s.q - 2 * s.p * compute_gate(s)),
                                              compute_gate_derivative(s));
  }

 private:
  // e^-softplus(x) is q, so the tanh is (1 - q^2) / (1 + q^2) and the sech is 2 q / (1 + q^2).
  static Real compute_gate(const detail::Logistic<Real>& s) {
    return s.p * (1 + s.q) / (1 + s.q * s.q);
  }
  static Real compute_gate_derivative(const detail::Logistic<Real>& s) {
    const Real sech = 2 * s.q / (1 + s.q * s.q);
    return sech * sech * s.p;
  }
};

/// x Phi(x), where Phi is the standard normal distribution function.
template <class Real = long double>
class Gelu : public Elementwise<Gelu<Real>, Real> {
 public:
  static constexpr const char* name = "Gelu";
  Real compute_value(const Real& x) const {
    return detail::multiply_unless_zero(x, compute_cdf(x));
  }
  Real compute_derivative(const Real& x) const {
    return compute_cdf(x) + detail::multiply_unless_zero(x, compute_density(x));
  }
  Real compute_second_derivative(const Real& x) const {
    return detail::multiply_unless_zero<Real>(2 - x * x, compute_density(x));
  }

 private:
  Real compute_density(const Real& x) const {
    const Real uncorrected = exp(-x * x / 2);
    if (abs(x) < 2 || uncorrected == 0) return density_scale_ * uncorrected;
    const auto [high, low] = detail::split_square(x);
    return density_scale_ * exp(-low / 2) * exp(-high / 2);
  }

  Real compute_cdf(const Real& x) const {
    const Real z = -x * sqrt_half_;
    Real uncorrected = erfc(z) / 2;
    if (x > -2 || uncorrected == 0) return uncorrected;
    // erfc(z) is e^(-z^2) times a slowly varying function, so this factor corrects the rounding of
    // z.
    const detail::SplitSquare<Real> rounded = detail::split_square(z);
    const detail::SplitSquare<Real> twice_exact = detail::split_square(x);
    const Real high_difference = rounded.high - twice_exact.high / 2;
    return uncorrected * exp(high_difference + (rounded.low - twice_exact.low / 2));
  }

  Real density_scale_ = detail::compute_sqrt_over_pi<Real>(1, 2);
  Real sqrt_half_ = sqrt(Real(1) / Real(2));
};

/// x (1 + tanh(u / 2)) / 2, which is x sigmoid(u), with u = sqrt(8 / pi) (x + 0.044715 x^3).
template <class Real = long double>
class GeluTanh : public Elementwise<GeluTanh<Real>, Real> {
 public:
  static constexpr const char* name = "GeluTanh";
  Real compute_value(const Real& x) const {
    return detail::multiply_unless_zero(x, detail::compute_logistic(u(x)).p);
  }
  Real compute_derivative(const Real& x) const {
    const auto [p, q] = detail::compute_logistic(u(x));
    return p + detail::multiply_unless_zero<Real>(x * du(x), p * q);
  }
  Real compute_second_derivative(const Real& x) const {
    const Real d2u = 6 * scale_ * cubic_ * x;
    const Real factor = 2 * du(x) + x * (d2u - du(x) * du(x) * tanh(u(x) / 2));
    return detail::multiply_unless_zero(factor, detail::compute_logistic_derivative(u(x)));
  }

 private:
  Real u(const Real& x) const { return scale_ * x * (1 + cubic_ * x * x); }
  Real du(const Real& x) const { return scale_ * (1 + 3 * cubic_ * x * x); }

  Real scale_ = detail::compute_sqrt_over_pi<Real>(8, 1);
  Real cubic_ = Real(44715) / Real(1000000);
};

/// 0 up to -3, x from 3 on, and x (x + 3) / 6 between. The derivative at 3 is 1.
template <class Real = long double>
struct HardSwish : Elementwise<HardSwish<Real>, Real> {
  static constexpr const char* name = "HardSwish";
  bool is_flat(const Real& x) const { return x <= -3; }
  Real compute_value(const Real& x) const {
    if (is_flat(x)) return 0;
    return x >= 3 ? x : Real(x * (x + 3) / 6);
  }
  Real compute_derivative(const Real& x) const {
    if (is_flat(x)) return 0;
    return x >= 3 ? Real(1) : Real((2 * x + 3) / 6);
  }
  Real compute_second_derivative(const Real& x) const {
    return abs(x) < 3 ? Real(Real(1) / 3) : Real(0);
  }
};

}  // namespace actfn::reference
