// The exponential, in the forms that activations need.
#pragma once

#include <ratio>

#include "actfn/math/coefficients.hpp"
#include "actfn/math/products.hpp"

ACTFN_BEGIN
namespace math {

inline constexpr double ln2 = 0.6931471805599453;

// ln 2 in two parts (Cody-Waite). `ln2_high` has so few significant bits that its product with any
// exponent is exact.
template <class T>
inline constexpr T ln2_high = simd::by_type<T>(0.693359375, 0x1.62e42feep-1);
template <class T>
inline constexpr T ln2_low = simd::by_type<T>(-2.1219444005469057e-4, 1.9082149292705877e-10);

/// Adding this constant rounds a value to an integer, and leaves that in the low mantissa bits.
template <class T>
inline constexpr T magic_bias = static_cast<T>(simd::Bits<T>{3} << (simd::mantissa_bits<T> - 1));

/// Slightly below the u at which 2^exponent_offset e^u becomes subnormal.
template <class T>
constexpr T underflow(int exponent_offset = 0) {
  return static_cast<T>((1 - simd::exponent_bias<T> - exponent_offset) * ln2 - 0.001);
}

/// The u at which the power of two in `Exponential` is exactly +inf.
template <class T>
inline constexpr T overflow = static_cast<T>((simd::exponent_bias<T> + 1) * ln2);

/// For u >= saturation, adding 1 or a small multiple of u to e^u does not change it.
template <class T>
inline constexpr T saturation = simd::by_type<T>(23, 45);

/// Prepares the input x of an operation whose result will be masked by `in_range_mask`. Targets
/// without predication compute the inactive lanes too, so those are set to 0.
template <class V>
ACTFN_INLINE V mask_input([[maybe_unused]] const typename V::Mask& in_range_mask, const V& x) {
  if constexpr (simd::native::has_masks) {
    return x;
  } else {
    return zero_unless(in_range_mask, x);
  }
}

/// The counterpart of `mask_input` for the result x. Inactive lanes are zeroed on targets with
/// predication, and otherwise hold the result for an input of 0.
template <class V>
ACTFN_INLINE V mask_result([[maybe_unused]] const typename V::Mask& in_range_mask, const V& x) {
  if constexpr (simd::native::has_masks) {
    return zero_unless(in_range_mask, x);
  } else {
    return x;
  }
}

/// The `Rate` that makes an `Exponential` a power of two.
struct BaseTwo {
  static constexpr double num = ln2;
  static constexpr double den = 1;
};

/// 2^exponent_offset e^(Rate x), computed as 2^n e^(Rate r) with n a multiple of 2^-table_bits. The
/// fractional bits of n select a table entry, the integer bits are added to its exponent, and a
/// polynomial approximates e^(Rate r). The exponent offset preserves results that would underflow.
/// The result is unspecified where 2^(n + exponent_offset) is not a normal number: callers clamp x,
/// or use `where`.
template <class V, class Rate = std::ratio<1>, Precision P = V::precision>
class Exponential {
  using T = typename V::Scalar;
  static constexpr int table_bits = simd::native::table_bits<T>;
  static constexpr T rate = static_cast<T>(Rate::num) / static_cast<T>(Rate::den);
  static constexpr T high = ln2_high<T> / rate;
  static constexpr T low = ln2_low<T> / rate;
  static constexpr T period = std::is_same_v<Rate, BaseTwo> ? 1 : high + low;
  /// With 32 or more table entries, a linear approximation achieves `Precision::Reduced`.
  static constexpr bool is_linear = P == Precision::Reduced && table_bits >= 5;

 public:
  /// `exponent_offset` has an integer value, and is either a T or a pack.
  template <class Offset = T>
  static ACTFN_INLINE Exponential of(const V& x, const Offset& exponent_offset = 0) {
    Exponential e(x, exponent_offset);
    if constexpr (P == Precision::Full) e.r_ = fnma(e.n_, low, fnma(e.n_, high, x));
    return e;
  }

  /// Like `of`, in the lanes of `in_range_mask`. The other lanes raise no floating-point exception
  /// and produce no slow subnormal, provided that the caller masks the result. `IsArgumentRounded`
  /// saves one reduction step, for an x that already has a rounding error.
  template <bool IsArgumentRounded = false>
  static ACTFN_INLINE Exponential where(const typename V::Mask& in_range_mask, const V& x,
                                        T exponent_offset = 0) {
    Exponential e(mask_input(in_range_mask, x), exponent_offset);
    e.n_ = mask_result(in_range_mask, e.n_);
    if constexpr (is_linear) e.biased_n_ = mask_result(in_range_mask, e.biased_n_);
    if constexpr (P == Precision::Full && !(IsArgumentRounded && simd::native::has_fma)) {
      e.r_ = mask_result(in_range_mask, fnma(e.n_, low, fnma(e.n_, high, e.x_)));
    } else {
      e.r_ = mask_result(in_range_mask, fnma(e.n_, period, e.x_));
    }
    return e;
  }

  /// For the argument x * multiplier, which is rounded only on targets without FMA.
  static ACTFN_INLINE Exponential of_product(const V& x, const V& multiplier, T exponent_offset) {
    static_assert(std::is_same_v<Rate, BaseTwo>);
    Exponential e(x * multiplier, exponent_offset);
    if constexpr (simd::native::has_fma && !is_linear) {
      e.biased_n_ = fma(x, multiplier, e.bias_);
      e.n_ = e.biased_n_ - e.bias_;
      e.r_ = fms(x, multiplier, e.n_);
    }
    return e;
  }

  /// For the argument a^2, computed without the rounding error that the exponential would amplify.
  static ACTFN_INLINE Exponential of_square(const V& a, T exponent_offset = 0) {
    Exponential e(normal_square(a), exponent_offset);
    if constexpr (P == Precision::Full) {
      const V reduction = simd::native::has_fma ? fms(e.n_, high, negligible<T>) : e.n_ * high;
      e.r_ = fnma(e.n_, low, square_minus(a, reduction));
    }
    return e;
  }

  ACTFN_INLINE V value() const {
    const V power = this->power();
    if constexpr (simd::native::has_fma && P == Precision::Full) {
      return fma(power, r_ * series(), power);
    } else {
      return power * exp_residual<1>();
    }
  }

  /// Scale * value() + c. `Scale` is a power of two, and is folded into the coefficients.
  template <int Scale = 1>
  ACTFN_INLINE V plus(const V& c) const {
    return fma(power(), exp_residual<Scale>(), c);
  }

 private:
  template <class Offset>
  ACTFN_INLINE Exponential(const V& x, const Offset& exponent_offset)
      : x_(x),
        bias_(exponent_offset + magic_bias<T> / (1 << table_bits)),
        biased_n_(fma(x, rate / ln2, bias_)),
        n_(biased_n_ - bias_),
        r_(fnma(n_, period, x)) {}

  /// Scale e^(Rate r).
  template <int Scale>
  ACTFN_INLINE V exp_residual() const {
    if constexpr (is_linear) {
      // 1 + ln 2 (Rate x / ln 2 - n). The first ln 2 is approximated by 11 / 16, so that the inner
      // operation is exact.
      constexpr double slope = Scale * 11.0 / 16;
      return fma(x_, slope * rate / ln2, fnma(biased_n_, slope, fma(bias_, slope, Scale)));
    } else {
      return fma(r_, series<Scale>(), Scale);
    }
  }

  ACTFN_INLINE V power() const {
    const V exponent = bits_left(biased_n_, simd::mantissa_bits<T> - table_bits);
    if constexpr (std::is_same_v<T, float>) {
      return bits_add(look_up(coefficients::float_powers, biased_n_), exponent);
    } else {
      return bits_add(look_up(coefficients::double_powers, biased_n_), exponent);
    }
  }

  template <int Scale = 1>
  ACTFN_INLINE V series() const {
    if constexpr (P == Precision::Full) {
      constexpr auto polynomial = coefficients::exp<T, table_bits>.rescale(rate, Scale);
      return polynomial(r_);
    } else {
      constexpr auto polynomial = coefficients::reduced_exp<T, table_bits>.rescale(rate, Scale);
      return polynomial(r_);
    }
  }

  V x_;
  V bias_;
  V biased_n_;
  V n_;
  V r_;
};

/// 2^exponent_offset e^(Rate x), which must not overflow. A subnormal result is flushed to 0.
template <int Rate = 1, Precision P = Precision::Full, class V>
ACTFN_INLINE V exp_nonpositive(const V& x, int exponent_offset = 0) {
  using T = typename V::Scalar;
  const V threshold = underflow<T>(exponent_offset) / Rate;
  const auto in_range_mask = Rate > 0 ? not_less(x, threshold) : not_greater(x, threshold);
  return zero_unless(in_range_mask, Exponential<V, std::ratio<Rate>, P>::where(
                                        in_range_mask, x, static_cast<T>(exponent_offset))
                                        .value());
}

/// e^x for any x. Near overflow n exceeds the largest normal exponent by 1, so for x > 0 it
/// computes e^x / 2 and doubles that.
template <class V>
ACTFN_INLINE V exp_full_range(const V& x) {
  using T = typename V::Scalar;
  const auto in_range_mask = not_less(x, underflow<T>());
  const V clamped = zero_unless(in_range_mask, min_propagate_nan(x, overflow<T> + 0.25));
  const V e =
      Exponential<V, std::ratio<1>, Precision::Full>::of(clamped, select(x > 0, -1, 0)).value();
  return multiply_if(in_range_mask, e, select(x > 0, 2, 1));
}

/// factor * e^x, for an x at which e^x overflows. With a small `factor`, the product stays finite
/// up to about twice the overflow threshold.
template <class V>
ACTFN_INLINE V times_large_exp(const V& x, const V& factor) {
  using T = typename V::Scalar;
  constexpr int half_exponent_offset = sizeof(T) == 4 ? 80 : 550;
  const V half_scale = simd::power_of_two<T>(half_exponent_offset);
  const V clamped = clamp(x, overflow<T> - 1, simd::by_type<T>(193, 1455));
  const V e =
      Exponential<V, std::ratio<1>, Precision::Full>::of(clamped, T{-2 * half_exponent_offset})
          .value();
  return factor * half_scale * e * half_scale;
}

/// Splits a positive c 2^shift into 2^exponent_offset * residual, so that its product with e^u does
/// not underflow prematurely.
template <class T>
struct Factor {
  explicit Factor(T c, int shift = 0)
      : exponent_offset(
            c > 1 ? simd::min_of(simd::exponent_of(c) + 1 + shift, simd::exponent_bias<T> - 1)
                  : shift),
        residual(c * simd::power_of_two<T>(shift - exponent_offset)) {}

  int exponent_offset;
  T residual;
};

/// e^-|u|, for products that may be normal even if e^-|u| is subnormal. Such a product multiplies
/// by `root` twice. Where |u| > cutoff, `root` and `magnitude` are 0.
template <class V>
struct Decay {
  ACTFN_INLINE Decay(const V& u, typename V::Scalar cutoff)
      : in_range_mask(not_greater(abs(u), cutoff)),
        magnitude(zero_unless(in_range_mask, abs(u))),
        root(
            zero_unless(in_range_mask,
                        Exponential<V, std::ratio<-1, 2>, Precision::Full>::of(magnitude).value())),
        e(simd::native::has_fma
              ? fma(root, root, 0x1p-60)
              : max_propagate_nan(root, 0x1p-30) * max_propagate_nan(root, 0x1p-30)) {}

  typename V::Mask in_range_mask;
  V magnitude;  // |u|
  V root;       // e^(-|u| / 2)
  V e;          // e^-|u|, for sums with 1. It is at least 2^-60, so never subnormal.
};

/// The cutoff of a `Decay` that is multiplied by a factor below 2^exponent. It includes every u for
/// which 1 + e^-u differs from 1, and excludes those for which `root` underflows.
template <class T>
constexpr T get_decay_cutoff(int exponent) {
  return simd::min_of(simd::max_of(-underflow<T>(exponent), saturation<T>), -2 * underflow<T>());
}

/// Decomposes x into n ln 2 / Rate + r for an integer n. A single reduction step suffices where the
/// error in r, which grows with n, is damped by 2^-|n|.
template <int Rate, class V>
struct RangeReduction {
  using T = typename V::Scalar;

  explicit ACTFN_INLINE RangeReduction(const V& x) {
    const V bias = magic_bias<T> + simd::exponent_bias<T>;
    const V biased_n = fma(x, Rate / ln2, bias);
    power = bits_left(biased_n, simd::mantissa_bits<T>);
    residual = fnma(biased_n - bias, ln2 / Rate, x);
  }

  V power;     // 2^n
  V residual;  // r
};

/// e^x - 1 for x <= 0, as (2^n - 1) + 2^n (e^r - 1).
template <class V>
ACTFN_INLINE V expm1_nonpositive(const V& x) {
  using T = typename V::Scalar;
  const RangeReduction<1, V> reduced(max_propagate_nan(x, -saturation<T>));
  const V r = reduced.residual;
  const V expm1_r = fma(r * r, coefficients::expm1<T>(r), r);
  return fma(reduced.power, expm1_r, reduced.power - 1);
}

}  // namespace math
ACTFN_END
