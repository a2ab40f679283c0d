#pragma once

#include "actfn/activation.hpp"

ACTFN_BEGIN
namespace kernels {

/// S-shaped ReLU: x between two thresholds, t + a (x - t) beyond each (Jin and others, 2015).
/// Worst float error: 1.25 ULP at x = 33554436; derivative exact.
template <class T>
class Srelu : public PiecewiseLinear {
 public:
  static constexpr const char* name = "Srelu";
  static constexpr int derivative_scale = 2;

  Srelu(T t_left, T a_left, T t_right, T a_right)
      : t_left_(t_left),
        a_left_(a_left),
        t_right_(t_right),
        a_right_(a_right),
        has_large_threshold_(t_left < -large_threshold || t_right > large_threshold) {
    require_finite(name, "a_left", a_left);
    require_finite(name, "a_right", a_right);
    if (simd::is_finite(t_left) && simd::is_finite(t_right) && t_left <= t_right) return;
    core::fail(name, "needs finite t_left <= t_right, got %g and %g", double{t_left},
               double{t_right});
  }

  // A slope of 0 gives t even at infinity.
  template <class Batch>
  ACTFN_INLINE Batch value(const Batch& x) const {
    const Batch t = clamp(x, t_left_, t_right_);
    const Batch slope = select(x > t_right_, a_right_, a_left_);
    if (simd::is_unlikely(has_large_threshold_))
      return select(x == t, x, half_value(x, t, slope, 1) * 2);
    return fma(slope, zero_unless(slope != 0, x - t), t);
  }

  template <class Batch>
  ACTFN_INLINE Batch times(const Batch& x, const Batch& factor) const {
    const Batch t = clamp(x, t_left_, t_right_);
    return half_value(x, t, select(x > t_right_, a_right_, a_left_), factor) * 2;
  }

  template <class Batch>
  ACTFN_INLINE Batch derivative(const Batch& x) const {
    return propagate_nan(x, select(is_right(x), a_right_, select(x > t_left_, 1, a_left_)));
  }

  template <class Batch>
  ACTFN_INLINE Batch derivative_from_output(const Batch& y) const {
    return derivative(y);
  }
  void round_thresholds(float (*round)(float)) {
    t_left_ = round(t_left_);
    t_right_ = round(t_right_);
  }
  void check_from_output() const {
    require_no_negative_slope(name, simd::min_of(a_left_, a_right_));
  }

  std::array<T, 4> parameters() const { return {t_left_, a_left_, t_right_, a_right_}; }

  template <class Batch>
  ACTFN_INLINE std::array<Batch, 4> parameter_derivatives(const Batch& x) const {
    const auto right = is_right(x);
    const auto left = x <= t_left_;
    return {zero_if(right, zero_unless(left, (1 - a_left_) / 2)),
            zero_unless(left, fms(x, 0.5, t_left_ / 2)), zero_unless(right, (1 - a_right_) / 2),
            zero_unless(right, fms(x, 0.5, t_right_ / 2))};
  }

 private:
  /// If both thresholds are below this magnitude, neither x - t nor a (x - t) overflows unless the
  /// result does.
  static constexpr T large_threshold = math::safe_magnitude<T>;

  /// factor * f(x) / 2, computed without intermediate overflow.
  template <class Batch, class Factor>
  static ACTFN_INLINE Batch half_value(const Batch& x, const Batch& t, const Batch& slope,
                                       const Factor& factor) {
    const Batch half_t = t * 0.5;
    const Batch half_distance = zero_unless(slope != 0, fms(x, 0.5, half_t));
    return fma(half_t, factor, math::product_of_three<Batch>(slope, half_distance, factor));
  }

  // The breakpoint t_right belongs to the right piece only if a_right is 0.
  template <class Batch>
  ACTFN_INLINE typename Batch::Mask is_right(const Batch& x) const {
    return a_right_ == 0 ? x >= t_right_ : x > t_right_;
  }

  T t_left_;
  T a_left_;
  T t_right_;
  T a_right_;
  bool has_large_threshold_;
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct Srelu : Activation<kernels::Srelu<RealOf<T>>, T, A> {
  Srelu(RealOf<T> t_left, RealOf<T> a_left, RealOf<T> t_right, RealOf<T> a_right)
      : Srelu::Activation({t_left, a_left, t_right, a_right}) {}
};

ACTFN_END
