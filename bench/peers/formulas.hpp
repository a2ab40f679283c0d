// Each activation by the fastest formulas in common use, whatever their accuracy. Eigen, xsimd,
// SLEEF and the std:: loop share these, each with its own `m`. Where the winner depends on the
// library, the rival formulas follow in lists of their own.
//
// `m(c)` is a constant, `m.all(x, c)` a constant in the shape of x, and `m.once(e)` marks a term
// that is used more than once. `p` holds the functor's parameters.
#pragma once

#include "harness/registry.hpp"

#include <array>

// A formula's `dy` is the gradient, or the value of a gated unit.
#define BENCH_FORMULA(...)                                                                     \
  [](auto m, const auto& x, [[maybe_unused]] const auto& dy, [[maybe_unused]] const auto& p) { \
    __VA_ARGS__;                                                                               \
  }

namespace bench {

template <class T>
std::array<T, 4> parameters_as(const std::array<double, 4>& given) {
  std::array<T, 4> converted{};
  for (std::size_t i = 0; i < given.size(); ++i) converted[i] = static_cast<T>(given[i]);
  return converted;
}

constexpr double root_half = 0.70710678118654752440;
constexpr double root_two_over_pi = 0.79788456080286535588;
constexpr double gelu_cubic = 0.044715;
constexpr double selu_scale = 1.05070098735548049342;
constexpr double selu_alpha = 1.67326324235437728482;
/// Mish is x from here on, and e^(4 x) still fits a float.
constexpr double mish_limit = 20;

/// Calls `visit(function, call, formula)` for the smooth functions of the matrix.
template <class Visit>
void smooth_formulas(Visit visit) {
  visit("Sigmoid", forward, BENCH_FORMULA(return m.logistic(x)));
  visit("Sigmoid", backward, BENCH_FORMULA({
          const auto s = m.once(m.logistic(x));
          return dy * s * (m(1) - s);
        }));
  visit("Tanh", forward, BENCH_FORMULA(return m.tanh(x)));
  visit("Tanh", backward, BENCH_FORMULA(return dy * (m(1) - m.square(m.tanh(x)))));
  visit("Gelu", forward, BENCH_FORMULA(return m(0.5) * x * (m(1) + m.erf(x * m(root_half)))));
  visit("Gelu", backward,
        BENCH_FORMULA(return dy * m(0.5) *
                             (m(1) + m.erf(x * m(root_half)) +
                              m(root_two_over_pi) * x * m.exp(m(-0.5) * x * x))));
  visit("Silu", forward, BENCH_FORMULA(return x * m.logistic(x)));
  visit("Silu", backward, BENCH_FORMULA({
          const auto s = m.once(m.logistic(x));
          return dy * s * (m(1) + x * (m(1) - s));
        }));
  visit("Softplus", forward, BENCH_FORMULA(return m.softplus(x)));
  visit("Softplus", backward, BENCH_FORMULA(return dy * m.logistic(x)));
  // With e = exp(x) and n = e (e + 2), tanh(softplus(x)) is n / (n + 2).
  visit("Mish", forward, BENCH_FORMULA({
          const auto e = m.once(m.exp(m.min(x, m(mish_limit))));
          const auto n = e * (e + m(2));
          return x * n / (n + m(2));
        }));
  visit("Mish", backward, BENCH_FORMULA({
          const auto clamped = m.min(x, m(mish_limit));
          const auto e = m.once(m.exp(clamped));
          const auto k = m(4) * clamped + m(4);
          const auto cubic = ((e + m(4)) * e + (k + m(2))) * e + k;
          return dy * (e * cubic / m.square(e * (e + m(2)) + m(2)));
        }));
}

/// The piecewise linear functions of the matrix.
template <class Visit>
void linear_formulas(Visit visit) {
  visit("Relu", forward, BENCH_FORMULA(return m.max(x, m(0))));
  visit("Relu", backward, BENCH_FORMULA(return m.select(x > m(0), dy, m.all(x, 0))));
  visit("Sptlu", forward,
        BENCH_FORMULA(
            return m.max(m.min(m.min(x, p[0]), (p[2] - x) * (p[0] / (p[2] - p[1]))), m(0))));
  visit("Sptlu", backward, BENCH_FORMULA({
          const auto zero = m.all(x, 0);
          return m.select(x > p[1], m.select(x < p[2], dy * (p[0] / (p[1] - p[2])), zero),
                          m.select(x > m(0), m.select(x < p[0], dy, zero), zero));
        }));
}

/// The rest of the catalogue.
template <class Visit>
void other_formulas(Visit visit) {
  visit("Identity", forward, BENCH_FORMULA(return m.same(x)));
  visit("Identity", backward, BENCH_FORMULA(return (void)x, m.same(dy)));
  visit("Exp", forward, BENCH_FORMULA(return m.exp(x)));
  visit("Exp", backward, BENCH_FORMULA(return dy * m.exp(x)));
  visit("Step", forward, BENCH_FORMULA(return m.select(x >= m(0), m.all(x, 1), m.all(x, 0))));
  visit("Step", backward, BENCH_FORMULA(return m.all(x, 0)));
  for (const char* name : {"LeakyRelu", "Prelu"}) {  // with one slope, which spares the peer work
    visit(name, forward, BENCH_FORMULA(return m.select(x > m(0), x, x * p[0])));
    visit(name, backward, BENCH_FORMULA(return m.select(x > m(0), dy, dy * p[0])));
  }
  visit("Elu", forward, BENCH_FORMULA(return m.select(x > m(0), x, p[0] * (m.exp(x) - m(1)))));
  visit("Elu", backward, BENCH_FORMULA(return m.select(x > m(0), dy, dy * p[0] * m.exp(x))));
  visit("Celu", forward,
        BENCH_FORMULA(return m.select(x > m(0), x, p[0] * (m.exp(x * (m(1) / p[0])) - m(1)))));
  visit("Celu", backward,
        BENCH_FORMULA(return m.select(x > m(0), dy, dy * m.exp(x * (m(1) / p[0])))));
  visit("Selu", forward,
        BENCH_FORMULA(return m(selu_scale) *
                             m.select(x > m(0), x, m(selu_alpha) * (m.exp(x) - m(1)))));
  visit(
      "Selu", backward,
      BENCH_FORMULA(return m(selu_scale) * m.select(x > m(0), dy, dy * m(selu_alpha) * m.exp(x))));
  visit("Mpelu", forward,
        BENCH_FORMULA(return m.select(x > m(0), x, p[0] * (m.exp(x * p[1]) - m(1)))));
  visit("Mpelu", backward,
        BENCH_FORMULA(return m.select(x > m(0), dy, dy * (p[0] * p[1]) * m.exp(x * p[1]))));
  visit("Srelu", forward,
        BENCH_FORMULA(return m.select(x < p[0], p[0] + p[1] * (x - p[0]),
                                      m.select(x > p[2], p[2] + p[3] * (x - p[2]), x))));
  visit("Srelu", backward,
        BENCH_FORMULA(return m.select(x <= p[0], dy * p[1], m.select(x > p[2], dy * p[3], dy))));
  visit("HardTanh", forward, BENCH_FORMULA(return m.min(m.max(x, p[0]), p[1])));
  visit("HardTanh", backward, BENCH_FORMULA(return m.between(x, p[0], p[1], dy)));
  visit("Relu6", forward, BENCH_FORMULA(return m.min(m.max(x, m(0)), m(6))));
  visit("Relu6", backward, BENCH_FORMULA(return m.between(x, m(0), m(6), dy)));
  visit("HardSigmoid", forward, BENCH_FORMULA(return m.min(m.max(x * p[0] + p[1], m(0)), m(1))));
  visit("HardSigmoid", backward,
        BENCH_FORMULA(return m.between(x, -p[1] / p[0], (m(1) - p[1]) / p[0], dy * p[0])));
  visit("HardSwish", forward,
        BENCH_FORMULA(return x * m.min(m.max(x * m(1.0 / 6) + m(0.5), m(0)), m(1))));
  visit("HardSwish", backward,
        BENCH_FORMULA(return m.select(
            x >= m(3), dy, m.select(x > m(-3), dy * (x * m(1.0 / 3) + m(0.5)), m.all(x, 0)))));
  visit("LogSigmoid", forward, BENCH_FORMULA(return -m.softplus(-x)));
  visit("LogSigmoid", backward, BENCH_FORMULA(return dy * m.logistic(-x)));
  visit("Softsign", forward, BENCH_FORMULA(return x / (m(1) + m.abs(x))));
  visit("Softsign", backward, BENCH_FORMULA(return dy / m.square(m(1) + m.abs(x))));
  // (1 + tanh(u)) / 2 is the sigmoid of 2 u.
  visit("GeluTanh", forward, BENCH_FORMULA(return x * m.logistic(x * m.gelu_factor(x, 2, 1))));
  visit("GeluTanh", backward, BENCH_FORMULA({
          const auto s = m.once(m.logistic(x * m.gelu_factor(x, 2, 1)));
          return dy * s * (m(1) + x * (m(1) - s) * m.gelu_factor(x, 2, 3));
        }));
  visit("Gated<Silu>", forward, BENCH_FORMULA(return dy * x * m.logistic(x)));
}

template <class Visit>
void all_formulas(Visit visit) {
  smooth_formulas(visit);
  linear_formulas(visit);
  other_formulas(visit);
}

/// The sigmoid as (1 + tanh(x / 2)) / 2, for a library whose tanh is one rational function.
template <class Visit>
void smooth_formulas_by_tanh(Visit visit) {
  visit("Sigmoid", forward, BENCH_FORMULA(return m.logistic_by_tanh(x)));
  visit("Sigmoid", backward,
        BENCH_FORMULA(return dy * (m(0.25) - m(0.25) * m.square(m.tanh(m(0.5) * x)))));
  visit("Silu", forward, BENCH_FORMULA(return x * m.logistic_by_tanh(x)));
  visit("Silu", backward, BENCH_FORMULA({
          const auto s = m.once(m.logistic_by_tanh(x));
          return dy * s * (m(1) + x * (m(1) - s));
        }));
  visit("Softplus", backward, BENCH_FORMULA(return dy * m.logistic_by_tanh(x)));
}

template <class Visit>
void other_formulas_by_tanh(Visit visit) {
  visit("LogSigmoid", backward, BENCH_FORMULA(return dy * (m(0.5) - m(0.5) * m.tanh(m(0.5) * x))));
  visit("GeluTanh", forward,
        BENCH_FORMULA(return x * (m(0.5) + m(0.5) * m.tanh(x * m.gelu_factor(x, 1, 1)))));
  visit("GeluTanh", backward, BENCH_FORMULA({
          const auto s = m.once(m(0.5) + m(0.5) * m.tanh(x * m.gelu_factor(x, 1, 1)));
          return dy * s * (m(1) + x * (m(1) - s) * m.gelu_factor(x, 2, 3));
        }));
  visit("Gated<Silu>", forward, BENCH_FORMULA(return dy * x * m.logistic_by_tanh(x)));
}

/// For a library whose tanh is slower than its exp.
template <class Visit>
void tanh_by_exp(Visit visit) {
  visit("Tanh", forward, BENCH_FORMULA(return m.tanh_by_exp(x)));
  visit("Tanh", backward, BENCH_FORMULA(return dy * (m(1) - m.square(m.tanh_by_exp(x)))));
}

/// Mish as x - 2 x / (n + 2), with n + 2 = (e + 1)^2 + 1. It needs no clamp, and names e once.
template <class Visit>
void mish_by_square(Visit visit) {
  visit("Mish", forward,
        BENCH_FORMULA(return x * (m(1) - m(2) / (m.square(m.exp(x) + m(1)) + m(1)))));
}

/// GELU with the erf of Abramowitz and Stegun, 7.1.26, which is good to 1.5e-7. The derivative
/// shares its one exponential.
template <class Visit>
void gelu_by_exp(Visit visit) {
  static constexpr auto distribution = [](auto m, const auto& x, const auto& e) {
    const auto t = m(1) / (m(1) + m(0.3275911 * root_half) * m.abs(x));
    auto sum = m(1.061405429 / 2) * t;
    for (const double c : {-1.453152027, 1.421413741, -0.284496736, 0.254829592}) {
      sum = (sum + m(c / 2)) * t;
    }
    const auto tail = sum * e;
    return m.select(x > m(0), m(1) - tail, tail);
  };
  visit("Gelu", forward, BENCH_FORMULA(return x * distribution(m, x, m.exp(m(-0.5) * x * x))));
  visit("Gelu", backward, BENCH_FORMULA({
          const auto e = m.exp(m(-0.5) * x * x);
          return dy * (distribution(m, x, e) + m(root_two_over_pi / 2) * x * e);
        }));
}

/// Slower than log(1 + e^x), but the rival among the peers that keep the tail's digits.
template <class Visit>
void softplus_by_log1p(Visit visit) {
  visit("Softplus", forward, BENCH_FORMULA(return m.log1p(m.exp(x))));
}

/// What every `m` has in common. `Math` supplies the rest, and may hide any of these.
template <class Math, class T>
struct MathBase {
  T operator()(double constant) const { return static_cast<T>(constant); }
  template <class X>
  static X same(const X& x) {
    return x;
  }
  template <class X>
  static X once(const X& x) {
    return x;
  }
  template <class X>
  static X all(const X& /*x*/, double constant) {
    return X(static_cast<T>(constant));
  }
  template <class X>
  static auto square(const X& x) {
    return x * x;
  }
  template <class X>
  static auto logistic(const X& x) {
    return T(1) / (T(1) + Math::exp(-x));
  }
  template <class X>
  static auto logistic_by_tanh(const X& x) {
    return T(0.5) + T(0.5) * Math::tanh(T(0.5) * x);
  }
  template <class X>
  static auto tanh_by_exp(const X& x) {
    return T(1) - T(2) / (T(1) + Math::exp(x + x));
  }
  /// `scale` times u / x (`power` 1) or u' (`power` 3), where u is the argument of GeluTanh's tanh.
  template <class X>
  static auto gelu_factor(const X& x, double scale, double power) {
    const double linear = scale * root_two_over_pi;
    return static_cast<T>(linear) + static_cast<T>(linear * power * gelu_cubic) * Math::square(x);
  }
  template <class X>
  static auto softplus(const X& x) {
    return Math::log(T(1) + Math::exp(x));
  }
  template <class X, class Inside>
  static auto between(const X& x, T low, T high, const Inside& inside) {
    const auto zero = Math::all(x, 0);
    return Math::select(x > low, Math::select(x < high, inside, zero), zero);
  }
};

}  // namespace bench
