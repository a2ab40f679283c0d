// References for the piecewise linear functions, and for the square of ReLU.
#pragma once

#include <array>

#include "actfn/reference/elementwise.hpp"

namespace actfn::reference {
namespace detail {

/// With a negative slope, two inputs with different derivatives have the same output.
template <class Real>
void require_invertible_slope(const char* function_name, const Real& slope) {
  if (slope < 0) {
    core::fail(function_name, "backward_from_output requires a slope >= 0, got %g",
               detail::to_double(slope));
  }
}

}  // namespace detail

/// x.
template <class Real = long double>
struct Identity : PiecewiseLinear<Identity<Real>, Real> {
  static constexpr const char* name = "Identity";
  Real compute_value(const Real& x) const { return x; }
  Real compute_derivative(const Real& /*x*/) const { return 1; }
  Real compute_derivative_from_output(const Real& y) const { return compute_derivative(y); }
};

/// 1 for x >= 0, else 0.
template <class Real = long double>
struct Step : PiecewiseLinear<Step<Real>, Real> {
  static constexpr const char* name = "Step";
  Real compute_value(const Real& x) const { return x >= 0 ? Real(1) : Real(0); }
  Real compute_derivative(const Real& /*x*/) const { return 0; }
  Real compute_derivative_from_output(const Real& y) const { return compute_derivative(y); }
};

/// x for x > 0, else +0.
template <class Real = long double>
struct Relu : PiecewiseLinear<Relu<Real>, Real> {
  static constexpr const char* name = "Relu";
  Real compute_value(const Real& x) const { return x > 0 ? x : Real(0); }
  Real compute_derivative(const Real& x) const { return x > 0 ? Real(1) : Real(0); }
  Real compute_derivative_from_output(const Real& y) const { return compute_derivative(y); }
};

/// x^2 for x > 0, else +0.
template <class Real = long double>
struct SquaredRelu : Elementwise<SquaredRelu<Real>, Real> {
  static constexpr const char* name = "SquaredRelu";
  static constexpr bool has_flat_pieces = true;
  bool is_flat(const Real& x) const { return x <= 0; }
  Real compute_value(const Real& x) const { return x > 0 ? Real(x * x) : Real(0); }
  Real compute_derivative(const Real& x) const { return x > 0 ? Real(2 * x) : Real(0); }
  Real compute_second_derivative(const Real& x) const { return x > 0 ? Real(2) : Real(0); }
  Real compute_derivative_from_output(const Real& y) const {
    return y > 0 ? Real(2 * sqrt(y)) : Real(0);
  }
};

/// x for x > threshold, else a given value.
template <class Real = long double>
class Threshold : public PiecewiseLinear<Threshold<Real>, Real> {
 public:
  static constexpr const char* name = "Threshold";
  Threshold(const Real& threshold, const Real& value) : threshold_(threshold), value_(value) {
    detail::require_finite(name, "threshold", threshold);
    detail::require_finite(name, "value", value);
  }
  std::array<Real, 2> parameters() const { return {threshold_, value_}; }

  Real compute_value(const Real& x) const { return x > threshold_ ? x : value_; }
  Real compute_derivative(const Real& x) const { return x > threshold_ ? Real(1) : Real(0); }
  Real compute_derivative_from_output(const Real& y) const {
    if (value_ > threshold_) {
      core::fail(name, "backward_from_output requires value <= threshold, got %g and %g",
                 detail::to_double(value_), detail::to_double(threshold_));
    }
    return compute_derivative(y);
  }

 private:
  Real threshold_;
  Real value_;
};

/// 0 for |x| <= lambda, else x.
template <class Real = long double>
class HardShrink : public PiecewiseLinear<HardShrink<Real>, Real> {
 public:
  static constexpr const char* name = "HardShrink";
  explicit HardShrink(const Real& lambda = Real(1) / Real(2)) : lambda_(lambda) {
    detail::require_not_negative(name, "lambda", lambda);
  }
  std::array<Real, 1> parameters() const { return {lambda_}; }

  Real compute_value(const Real& x) const { return abs(x) > lambda_ ? x : Real(0); }
  Real compute_derivative(const Real& x) const { return abs(x) > lambda_ ? Real(1) : Real(0); }
  Real compute_derivative_from_output(const Real& y) const { return y != 0 ? Real(1) : Real(0); }

 private:
  Real lambda_;
};

/// x - lambda above lambda, x + lambda below -lambda, and 0 between.
template <class Real = long double>
class SoftShrink : public PiecewiseLinear<SoftShrink<Real>, Real> {
 public:
  static constexpr const char* name = "SoftShrink";
  explicit SoftShrink(const Real& lambda = Real(1) / Real(2)) : lambda_(lambda) {
    detail::require_not_negative(name, "lambda", lambda);
  }
  std::array<Real, 1> parameters() const { return {lambda_}; }

  Real compute_value(const Real& x) const {
    if (x > lambda_) return x - lambda_;
    return x < -lambda_ ? Real(x + lambda_) : Real(0);
  }
  Real compute_derivative(const Real& x) const { return abs(x) > lambda_ ? Real(1) : Real(0); }
  Real compute_derivative_from_output(const Real& y) const { return y != 0 ? Real(1) : Real(0); }

 private:
  Real lambda_;
};

/// x for x > 0, else slope x.
template <class Real = long double>
class LeakyRelu : public PiecewiseLinear<LeakyRelu<Real>, Real>,
                  public Learnable<LeakyRelu<Real>, Real, 1> {
 public:
  static constexpr const char* name = "LeakyRelu";
  explicit LeakyRelu(const Real& slope = Real(1) / Real(100)) : slope_(slope) {
    detail::require_finite(name, "slope", slope);
  }
  std::array<Real, 1> parameters() const { return {slope_}; }

  Real compute_value(const Real& x) const {
    return x > 0 ? x : detail::multiply_unless_zero(x, slope_);
  }
  Real compute_derivative(const Real& x) const { return x > 0 ? Real(1) : slope_; }
  std::array<Real, 1> compute_parameter_derivatives(const Real& x) const {
    return {x > 0 ? Real(0) : x};
  }
  Real compute_derivative_from_output(const Real& y) const {
    detail::require_invertible_slope(name, slope_);
    return compute_derivative(y);
  }

 private:
  Real slope_;
};

/// x clamped to [low, high].
template <class Real = long double>
class HardTanh : public PiecewiseLinear<HardTanh<Real>, Real> {
 public:
  static constexpr const char* name = "HardTanh";
  explicit HardTanh(const Real& low = Real(-1), const Real& high = Real(1))
      : low_(low), high_(high) {
    if (!detail::is_finite(low) || !detail::is_finite(high) || low >= high) {
      core::fail(name, "needs finite low < high, got %g and %g", detail::to_double(low),
                 detail::to_double(high));
    }
  }
  std::array<Real, 2> parameters() const { return {low_, high_}; }

  Real compute_value(const Real& x) const {
    if (x <= low_) return low_;
    return x >= high_ ? high_ : x;
  }
  Real compute_derivative(const Real& x) const { return low_ < x && x < high_ ? Real(1) : Real(0); }
  Real compute_derivative_from_output(const Real& y) const { return compute_derivative(y); }

 private:
  Real low_;
  Real high_;
};

/// x clamped to [0, 6].
template <class Real = long double>
class Relu6 : public PiecewiseLinear<Relu6<Real>, Real> {
 public:
  static constexpr const char* name = "Relu6";
  Real compute_value(const Real& x) const { return clamp_.compute_value(x); }
  Real compute_derivative(const Real& x) const { return clamp_.compute_derivative(x); }
  Real compute_derivative_from_output(const Real& y) const { return compute_derivative(y); }

 private:
  HardTanh<Real> clamp_{Real(0), Real(6)};
};

/// slope x + offset, clamped to [0, 1]. The default is (x + 3) / 6, with kinks at exactly -3 and 3,
/// also when its slope was rounded to float or double.
template <class Real = long double>
class HardSigmoid : public PiecewiseLinear<HardSigmoid<Real>, Real> {
 public:
  static constexpr const char* name = "HardSigmoid";
  explicit HardSigmoid(const Real& slope = Real(1) / Real(6),
                       const Real& offset = Real(1) / Real(2))
      : slope_(slope), offset_(offset), is_default_(is_a_sixth(slope) && offset == Real(0.5)) {
    detail::require_positive(name, "slope", slope);
    detail::require_finite(name, "offset", offset);
  }
  std::array<Real, 2> parameters() const { return {slope_, offset_}; }

  Real compute_value(const Real& x) const {
    if (is_below(x)) return 0;
    if (is_above(x)) return 1;
    return is_default_ ? Real((x + 3) / 6) : Real(slope_ * x + offset_);
  }
  Real compute_derivative(const Real& x) const {
    return is_below(x) || is_above(x) ? Real(0) : slope_;
  }
  Real compute_derivative_from_output(const Real& y) const {
    return 0 < y && y < 1 ? slope_ : Real(0);
  }

 private:
  static bool is_a_sixth(const Real& slope) {
    return slope == Real(1) / Real(6) || slope == Real(1.0 / 6) || slope == Real(1.0F / 6);
  }
  bool is_below(const Real& x) const { return is_default_ ? x <= -3 : slope_ * x <= -offset_; }
  bool is_above(const Real& x) const { return is_default_ ? x >= 3 : slope_ * x >= 1 - offset_; }

  Real slope_;
  Real offset_;
  bool is_default_;
};

/// x between the thresholds, and t + a (x - t) beyond each threshold t.
template <class Real = long double>
class Srelu : public PiecewiseLinear<Srelu<Real>, Real>, public Learnable<Srelu<Real>, Real, 4> {
 public:
  static constexpr const char* name = "Srelu";
  Srelu(const Real& t_left, const Real& a_left, const Real& t_right, const Real& a_right)
      : t_left_(t_left), a_left_(a_left), t_right_(t_right), a_right_(a_right) {
    detail::require_finite(name, "a_left", a_left);
    detail::require_finite(name, "a_right", a_right);
    if (!detail::is_finite(t_left) || !detail::is_finite(t_right) || t_left > t_right) {
      core::fail(name, "needs finite t_left <= t_right, got %g and %g", detail::to_double(t_left),
                 detail::to_double(t_right));
    }
  }
  std::array<Real, 4> parameters() const { return {t_left_, a_left_, t_right_, a_right_}; }

  Real compute_value(const Real& x) const {
    if (is_right(x)) return t_right_ + detail::multiply_unless_zero<Real>(x - t_right_, a_right_);
    if (x <= t_left_) return t_left_ + detail::multiply_unless_zero<Real>(x - t_left_, a_left_);
    return x;
  }
  Real compute_derivative(const Real& x) const {
    if (is_right(x)) return a_right_;
    return x <= t_left_ ? a_left_ : Real(1);
  }
  std::array<Real, 4> compute_parameter_derivatives(const Real& x) const {
    if (is_right(x)) return {0, 0, 1 - a_right_, x - t_right_};
    if (x <= t_left_) return {1 - a_left_, x - t_left_, 0, 0};
    return {0, 0, 0, 0};
  }
  Real compute_derivative_from_output(const Real& y) const {
    detail::require_invertible_slope(name, a_left_);
    detail::require_invertible_slope(name, a_right_);
    return compute_derivative(y);
  }

 private:
  // The kink at t_right belongs to the right piece only if that piece is flat.
  bool is_right(const Real& x) const { return a_right_ == 0 ? x >= t_right_ : x > t_right_; }

  Real t_left_;
  Real a_left_;
  Real t_right_;
  Real a_right_;
};

}  // namespace actfn::reference
