#pragma once

#include "actfn/activation.hpp"

ACTFN_BEGIN
namespace kernels {

/// slope * x + offset, clamped to [0, 1].
/// Worst float error: 1.33 ULP at x = 1.00000072; derivative exact.
template <class T>
class alignas(copy_alignment) HardSigmoid : public PiecewiseLinear {
 public:
  static constexpr const char* name = "HardSigmoid";
  static constexpr T sixth = T{1} / 6;

  HardSigmoid(T slope, T offset) : slope_(slope), offset_(offset), line_{slope, offset, 1} {
    require_positive(name, "slope", slope);
    require_finite(name, "offset", offset);
    if (slope == sixth && offset == T{0.5}) {
      // (x + 3) / 6 is accurate near -3. 6 times the rounded 1 / 6 is exactly 1.
      line_ = {1, 3, sixth};
      return;
    }
    // The breakpoints, rounded outwards.
    const long double start = -static_cast<long double>(offset) / slope;
    const long double end = (1 - static_cast<long double>(offset)) / slope;
    low_ = static_cast<T>(start);
    high_ = static_cast<T>(end);
    if (low_ > start) low_ = simd::next_down(low_);
    if (high_ < end) high_ = simd::next_up(high_);
  }

  template <class Batch>
  ACTFN_INLINE Batch value(const Batch& x) const {
    return clamp(fma(x, line_.slope, line_.offset) * line_.scale, 0, 1);
  }

  template <class Batch>
  ACTFN_INLINE Batch derivative(const Batch& x) const {
    return propagate_nan(x, zero_unless((x > low_) & (x < high_), slope_));
  }

  template <class Batch>
  ACTFN_INLINE Batch derivative_from_output(const Batch& y) const {
    return propagate_nan(y, zero_unless((y > 0) & (y < 1), slope_));
  }

  std::array<T, 2> parameters() const { return {slope_, offset_}; }

 private:
  T slope_;
  T offset_;
  struct {
    T slope;
    T offset;
    T scale;
  } line_;
  T low_ = -3;
  T high_ = 3;
};

}  // namespace kernels

template <class T = float, Accuracy A = Accuracy::Full>
struct HardSigmoid : Activation<kernels::HardSigmoid<RealOf<T>>, T, A> {
  HardSigmoid() : HardSigmoid(HardSigmoid::KernelType::sixth) {}
  explicit HardSigmoid(RealOf<T> slope, RealOf<T> offset = 0.5)
      : HardSigmoid::Activation({slope, offset}) {}
};

ACTFN_END
