// References for the exponential and the exponential linear units.
#pragma once

#include <array>

#include "actfn/reference/elementwise.hpp"

namespace actfn::reference {

/// e^x.
template <class Real = long double>
struct Exp : Elementwise<Exp<Real>, Real> {
  static constexpr const char* name = "Exp";
  Real compute_value(const Real& x) const { return exp(x); }
  Real compute_derivative(const Real& x) const { return exp(x); }
  Real compute_second_derivative(const Real& x) const { return exp(x); }
  Real compute_derivative_from_output(const Real& y) const { return y; }
};

/// x for x > 0, else alpha (e^x - 1).
template <class Real = long double>
class Elu : public Elementwise<Elu<Real>, Real> {
 public:
  static constexpr const char* name = "Elu";
  explicit Elu(const Real& alpha = Real(1)) : alpha_(alpha) {
    detail::require_positive(name, "alpha", alpha);
  }
  std::array<Real, 1> parameters() const { return {alpha_}; }

  Real compute_value(const Real& x) const { return x > 0 ? x : Real(alpha_ * expm1(x)); }
  Real compute_derivative(const Real& x) const { return x > 0 ? Real(1) : Real(alpha_ * exp(x)); }
  Real compute_second_derivative(const Real& x) const {
    return x > 0 ? Real(0) : compute_derivative(x);
  }
  Real compute_derivative_from_output(const Real& y) const {
    return y > 0 ? Real(1) : detail::clamp_to_non_negative<Real>(y + alpha_);
  }

 private:
  Real alpha_;
};

/// x for x > 0, else alpha (e^(x / alpha) - 1).
template <class Real = long double>
class Celu : public Elementwise<Celu<Real>, Real> {
 public:
  static constexpr const char* name = "Celu";
  explicit Celu(const Real& alpha = Real(1)) : alpha_(alpha) {
    detail::require_positive(name, "alpha", alpha);
  }
  std::array<Real, 1> parameters() const { return {alpha_}; }

  Real compute_value(const Real& x) const { return x > 0 ? x : Real(alpha_ * expm1(x / alpha_)); }
  Real compute_derivative(const Real& x) const { return x > 0 ? Real(1) : Real(exp(x / alpha_)); }
  Real compute_second_derivative(const Real& x) const {
    return x > 0 ? Real(0) : Real(compute_derivative(x) / alpha_);
  }
  Real compute_derivative_from_output(const Real& y) const {
    return y > 0 ? Real(1) : detail::clamp_to_non_negative<Real>((y + alpha_) / alpha_);
  }

 private:
  Real alpha_;
};

/// x for x > 0, else alpha (e^(beta x) - 1).
template <class Real = long double>
class Mpelu : public Elementwise<Mpelu<Real>, Real>, public Learnable<Mpelu<Real>, Real, 2> {
 public:
  static constexpr const char* name = "Mpelu";
  Mpelu(const Real& alpha, const Real& beta) : alpha_(alpha), beta_(beta) {
    detail::require_positive(name, "alpha", alpha);
    detail::require_positive(name, "beta", beta);
  }
  std::array<Real, 2> parameters() const { return {alpha_, beta_}; }

  Real compute_value(const Real& x) const { return x > 0 ? x : Real(alpha_ * expm1(beta_ * x)); }
  Real compute_derivative(const Real& x) const {
    return x > 0 ? Real(1) : Real(alpha_ * (beta_ * exp(beta_ * x)));
  }
  Real compute_second_derivative(const Real& x) const {
    return x > 0 ? Real(0) : Real(beta_ * compute_derivative(x));
  }
  std::array<Real, 2> compute_parameter_derivatives(const Real& x) const {
    if (x > 0) return {0, 0};
    return {expm1(beta_ * x), alpha_ * detail::multiply_unless_zero<Real>(x, exp(beta_ * x))};
  }
  Real compute_derivative_from_output(const Real& y) const {
    return y > 0 ? Real(1) : detail::clamp_to_non_negative<Real>(beta_ * (y + alpha_));
  }

 private:
  Real alpha_;
  Real beta_;
};

/// 1.0507... times the ELU whose alpha is 1.6732...
template <class Real = long double>
class Selu : public Elementwise<Selu<Real>, Real> {
 public:
  static constexpr const char* name = "Selu";
  Real compute_value(const Real& x) const { return scale_ * elu_.compute_value(x); }
  Real compute_derivative(const Real& x) const { return scale_ * elu_.compute_derivative(x); }
  Real compute_second_derivative(const Real& x) const {
    return scale_ * elu_.compute_second_derivative(x);
  }
  Real compute_derivative_from_output(const Real& y) const {
    return scale_ * elu_.compute_derivative_from_output(y / scale_);
  }

 private:
  /// The number between 1 and 10 with these 32 digits, which is more than a literal holds.
  static Real from_digits(long long first_16, long long last_16) {
    using Wide = detail::Widest<Real>;
    return static_cast<Real>((Wide(first_16) + Wide(last_16) / Wide(1e16)) / Wide(1e15));
  }

  Real scale_ = from_digits(1050700987355480, 4934193349852946);
  Elu<Real> elu_{from_digits(1673263242354377, 2848170429916717)};
};

}  // namespace actfn::reference
