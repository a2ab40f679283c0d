// References for the S-shaped functions and for the integrals of the sigmoid.
#pragma once

#include <array>
#include <limits>

#include "actfn/reference/elementwise.hpp"

namespace actfn::reference {
namespace detail {

/// p = sigmoid(x) and q = 1 - p, each to full relative precision. The sigmoid's derivative is p q.
template <class Real>
struct Logistic {
  Real p;
  Real q;
};

template <class Real>
Logistic<Real> compute_logistic(const Real& x) {
  const Real e = exp(-abs(x));
  const Real larger = 1 / (1 + e);
  const Real smaller = e / (1 + e);
  if (x < 0) return {smaller, larger};
  return {larger, smaller};
}

template <class Real>
Real compute_logistic_derivative(const Real& x) {
  const auto [p, q] = compute_logistic(x);
  return p * q;
}

/// log(1 + e^(beta x)) / beta, with the part that could overflow taken out of the logarithm.
template <class Real>
Real compute_softplus(const Real& x, const Real& beta) {
  const Real log_term = log1p(exp(-abs(beta * x))) / beta;
  return x > 0 ? Real(x + log_term) : log_term;
}

}  // namespace detail

/// 1 / (1 + e^-x).
template <class Real = long double>
struct Sigmoid : Elementwise<Sigmoid<Real>, Real> {
  static constexpr const char* name = "Sigmoid";
  Real compute_value(const Real& x) const { return detail::compute_logistic(x).p; }
  Real compute_derivative(const Real& x) const { return detail::compute_logistic_derivative(x); }
  // 1 - 2 sigmoid(x) cancels near 0; it equals -tanh(x / 2).
  Real compute_second_derivative(const Real& x) const {
    return -compute_derivative(x) * tanh(x / 2);
  }
  Real compute_derivative_from_output(const Real& y) const { return y * (1 - y); }
};

/// tanh x, which is 2 sigmoid(2 x) - 1.
template <class Real = long double>
struct Tanh : Elementwise<Tanh<Real>, Real> {
  static constexpr const char* name = "Tanh";
  Real compute_value(const Real& x) const { return tanh(x); }
  Real compute_derivative(const Real& x) const {
    return 4 * detail::compute_logistic_derivative<Real>(2 * x);
  }
  Real compute_second_derivative(const Real& x) const {
    return -2 * tanh(x) * compute_derivative(x);
  }
  Real compute_derivative_from_output(const Real& y) const { return (1 - y) * (1 + y); }
};

/// cap tanh(x / cap).
template <class Real = long double>
class SoftCap : public Elementwise<SoftCap<Real>, Real> {
 public:
  static constexpr const char* name = "SoftCap";
  explicit SoftCap(const Real& cap) : cap_(cap) { detail::require_positive(name, "cap", cap); }
  std::array<Real, 1> parameters() const { return {cap_}; }

  Real compute_value(const Real& x) const { return cap_ * tanh(x / cap_); }
  Real compute_derivative(const Real& x) const { return Tanh<Real>().compute_derivative(x / cap_); }
  Real compute_second_derivative(const Real& x) const {
    return Tanh<Real>().compute_second_derivative(x / cap_) / cap_;
  }
  Real compute_derivative_from_output(const Real& y) const {
    const Real distance = detail::clamp_to_non_negative<Real>(cap_ - abs(y)) / cap_;
    return distance * (2 - distance);
  }

 private:
  Real cap_;
};

/// x - tanh x.
template <class Real = long double>
struct TanhShrink : Elementwise<TanhShrink<Real>, Real> {
  static constexpr const char* name = "TanhShrink";
  // The difference cancels near 0. It is (x cosh x - sinh x) / cosh x, and the series of that
  // numerator, the sum of 2 k x^(2 k + 1) / (2 k + 1)!, has terms of one sign.
  Real compute_value(const Real& x) const {
    if (abs(x) > Real(1.5)) return x - tanh(x);
    Real term = x * x * x / 3;
    Real sum = term;
    for (int k = 1; abs(term) > abs(sum) * std::numeric_limits<Real>::epsilon(); ++k) {
      term *= x * x / Real(2 * k * (2 * k + 3));
      sum += term;
    }
    return sum / cosh(x);
  }
  Real compute_derivative(const Real& x) const {
    const Real t = tanh(x);
    return t * t;
  }
  Real compute_second_derivative(const Real& x) const {
    return -Tanh<Real>().compute_second_derivative(x);
  }
};

/// x / (1 + |x|).
template <class Real = long double>
struct Softsign : Elementwise<Softsign<Real>, Real> {
  static constexpr const char* name = "Softsign";
  Real compute_value(const Real& x) const {
    if (!detail::is_finite(x)) return x > 0 ? Real(1) : Real(-1);
    return x / (1 + abs(x));
  }
  Real compute_derivative(const Real& x) const { return 1 / (1 + abs(x)) / (1 + abs(x)); }
  Real compute_second_derivative(const Real& x) const {
    return Real(x > 0 ? -2 : 2) * compute_derivative(x) / (1 + abs(x));
  }
  Real compute_derivative_from_output(const Real& y) const { return (1 - abs(y)) * (1 - abs(y)); }
};

/// log(1 + e^(beta x)) / beta for every x: there is no threshold above which it is x.
template <class Real = long double>
class Softplus : public Elementwise<Softplus<Real>, Real> {
 public:
  static constexpr const char* name = "Softplus";
  explicit Softplus(const Real& beta = Real(1)) : beta_(beta) {
    detail::require_positive(name, "beta", beta);
  }
  std::array<Real, 1> parameters() const { return {beta_}; }

  Real compute_value(const Real& x) const { return detail::compute_softplus(x, beta_); }
  Real compute_derivative(const Real& x) const {
    return detail::compute_logistic<Real>(beta_ * x).p;
  }
  Real compute_second_derivative(const Real& x) const {
    return beta_ * detail::compute_logistic_derivative<Real>(beta_ * x);
  }
  Real compute_derivative_from_output(const Real& y) const { return -expm1(-beta_ * y); }

 private:
  Real beta_;
};

/// log sigmoid(x), which is -softplus(-x).
template <class Real = long double>
struct LogSigmoid : Elementwise<LogSigmoid<Real>, Real> {
  static constexpr const char* name = "LogSigmoid";
  Real compute_value(const Real& x) const { return -detail::compute_softplus<Real>(-x, 1); }
  Real compute_derivative(const Real& x) const { return detail::compute_logistic(x).q; }
  Real compute_second_derivative(const Real& x) const {
    return -detail::compute_logistic_derivative(x);
  }
  Real compute_derivative_from_output(const Real& y) const { return -expm1(y); }
};

}  // namespace actfn::reference
