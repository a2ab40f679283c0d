#pragma once

#include "actfn/activation.hpp"
#include "actfn/math/quantiles.hpp"

ACTFN_BEGIN
namespace kernels {

/// Single-peaked trapezoid linear unit (Shan Chuanhui): x up to alpha, constant up to beta, then
/// decreasing linearly to 0 at gamma. Range [0, alpha].
/// Within 4 ULP, and exact for the default thresholds.
template <class T>
class Sptlu : public PiecewiseLinear {
 public:
  static constexpr const char* name = "Sptlu";

  Sptlu(T alpha, T beta, T gamma, const char* function_name = name)
      : alpha_(alpha), beta_(beta), gamma_(gamma) {
    const bool are_finite =
        simd::is_finite(alpha) && simd::is_finite(beta) && simd::is_finite(gamma);
    if (!are_finite || alpha <= 0 || beta <= alpha || gamma <= beta) {
      core::fail(function_name, "needs finite 0 < alpha < beta < gamma, got %g, %g and %g",
                 double{alpha}, double{beta}, double{gamma});
    }
    // x is scaled by a power of two, so that the slope does not underflow.
    const T width = gamma - beta;
    scale_ = width > 1 ? simd::power_of_two<T>(-simd::exponent_of(width) - 1) : 1;
    if (alpha / width >= simd::smallest_normal<T>) scale_ = 1;
    scaled_gamma_ = gamma * scale_;
    slope_ = alpha / (width * scale_);
    // The falling edge must not start below the plateau.
    for (int i = 0; i < 4 && width * scale_ * slope_ < alpha; ++i) slope_ = simd::next_up(slope_);
  }

  // Subtracting before multiplying by the slope preserves relative accuracy near gamma.
  template <class Batch>
  ACTFN_INLINE Batch value(const Batch& x) const {
    return max_propagate_nan(
        min_propagate_nan(min_propagate_nan(x, alpha_), fnma(x, scale_, scaled_gamma_) * slope_),
        0);
  }

  template <class Batch>
  ACTFN_INLINE Batch backward(const Batch& x, const Batch& dy) const {
    return if_positive(x, select(x < alpha_, dy, multiply_if(is_falling(x), dy, -slope_ * scale_)));
  }

  template <class Batch>
  ACTFN_INLINE Batch derivative(const Batch& x) const {
    return backward<Batch>(x, 1);
  }

  std::array<T, 3> parameters() const { return {alpha_, beta_, gamma_}; }

  template <class Batch>
  ACTFN_INLINE std::array<Batch, 3> parameter_derivatives(const Batch& x) const {
    const auto falling_mask = is_falling(x);
    const Batch remaining_fraction = zero_unless(falling_mask, gamma_ - x) / (gamma_ - beta_);
    const Batch elapsed_fraction = zero_unless(falling_mask, x - beta_) / (gamma_ - beta_);
    const T unscaled_slope = slope_ * scale_;
    return {select((x >= alpha_) & (x <= beta_), 1, remaining_fraction),
            remaining_fraction * unscaled_slope, elapsed_fraction * unscaled_slope};
  }

 private:
  template <class Batch>
  ACTFN_INLINE typename Batch::Mask is_falling(const Batch& x) const {
    return (x > beta_) & (x < gamma_);
  }

  T alpha_;
  T beta_;
  T gamma_;
  T scale_;
  T scaled_gamma_;
  T slope_;
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct Sptlu : Activation<kernels::Sptlu<RealOf<T>>, T, A> {
  /// The quantiles that `from_samples` uses for alpha, beta and gamma by default.
  static constexpr std::array<double, 3> default_quantiles = {0.99, 0.999, 0.9999};

  /// The paper's best thresholds for LeNet.
  Sptlu() : Sptlu(1.5, 2, 2.75) {}
  Sptlu(RealOf<T> alpha, RealOf<T> beta, RealOf<T> gamma)
      : Sptlu::Activation({alpha, beta, gamma}) {}

  /// Chooses gamma so that the falling edge has slope -2, as in all the paper's experiments.
  static Sptlu from_plateau(RealOf<T> alpha, RealOf<T> beta) {
    return {alpha, beta, beta + alpha / 2};
  }

  /// Sets the thresholds to `quantiles` of the positive elements of `samples`, which it copies.
  static Sptlu from_samples(const T* samples, std::size_t n,
                            const std::array<double, 3>& quantiles = default_quantiles) {
    const auto [alpha, beta, gamma] =
        math::positive_quantiles("Sptlu::from_samples", samples, n, quantiles);
    return {alpha, beta, gamma};
  }
  /// The overload for a container or an Eigen object.
  template <class X, std::enable_if_t<std::is_class_v<X>, int> = 0>
  static Sptlu from_samples(const X& samples,
                            const std::array<double, 3>& quantiles = default_quantiles) {
    if constexpr (detail::is_container<X>) {
      static_assert(detail::is_memory_of<T, X>, "actfn: the samples' type must be the functor's T");
      return from_samples(samples.data(), samples.size(), quantiles);
    } else {
      static_assert(std::is_same_v<typename X::Scalar, T>,
                    "actfn: the array's scalar type must be the functor's T; use .cast<T>()");
      // With an Eigen temporary, g++ 12 for AArch64 gives a false use-after-free warning.
      std::vector<T> values(static_cast<std::size_t>(samples.size()));
      X::PlainObject::Map(values.data(), samples.rows(), samples.cols()) = samples;
      return from_samples(values, quantiles);
    }
  }
};

ACTFN_END
