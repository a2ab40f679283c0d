#pragma once

#include "actfn/activation.hpp"
#include "actfn/activations/sptlu.hpp"

ACTFN_BEGIN
namespace kernels {

/// The kernel `Left` for x <= 0, and SPTLU for x > 0.
template <class Left, class T>
class SinglePeaked : public Piecewise {
 public:
  static constexpr const char* name = "SinglePeaked";
  static constexpr bool is_pure = TraitsOf<Left>::is_pure;
  static constexpr bool is_cheap = TraitsOf<Left>::is_cheap;
  static constexpr bool is_piecewise_linear = TraitsOf<Left>::is_piecewise_linear;

  SinglePeaked(const Left& left, T alpha, T beta, T gamma)
      : left_(left), right_(alpha, beta, gamma, name) {
    const T at_zero = kernels::value(left, simd::Vector<T>(0)).part[0].get(0);
    if (simd::is_finite(at_zero) && at_zero == 0) return;
    core::fail(name, "needs f(0) = 0, but %s gives %g", get_kernel_name(left), double{at_zero});
  }

  template <class Batch>
  ACTFN_INLINE Batch value(const Batch& x) const {
    return select(x <= 0, kernels::value(left_, x), right_.value(x));
  }

  template <class Batch, class K = Left, class = BuiltInTimes<K, Batch>>
  ACTFN_INLINE Batch times(const Batch& x, const Batch& factor) const {
    return left_.times(x, factor);
  }

  template <class Batch>
  ACTFN_INLINE Batch derivative(const Batch& x) const {
    return select(x <= 0, kernels::derivative(left_, x), right_.derivative(x));
  }

  template <class Batch, class K = Left, std::enable_if_t<has_second_derivative<K, T>, int> = 0>
  ACTFN_INLINE Batch second(const Batch& x) const {
    return zero_if(x > 0, second_derivative(left_, x));
  }

  std::array<T, 3> parameters() const { return right_.parameters(); }
  const Left& left() const { return left_; }

  template <class Batch>
  ACTFN_INLINE std::array<Batch, 3> parameter_derivatives(const Batch& x) const {
    return right_.parameter_derivatives(x);
  }

 private:
  Left left_;
  Sptlu<T> right_;
};

}  // namespace kernels

/// Gives a functor with f(0) = 0 the upper threshold of SPTLU. Its parameters are the three
/// thresholds.
template <class F>
class SinglePeaked
    : public Activation<kernels::SinglePeaked<typename F::KernelType, RealOf<typename F::Scalar>>,
                        typename F::Scalar, F::accuracy> {
  using Threshold = RealOf<typename F::Scalar>;

 public:
  SinglePeaked() : SinglePeaked(F()) {}
  explicit SinglePeaked(const F& f) : SinglePeaked(f, 1.5, 2, 2.75) {}
  SinglePeaked(const F& f, Threshold alpha, Threshold beta, Threshold gamma)
      : SinglePeaked::Activation({f.formula(), alpha, beta, gamma}) {}

  /// Returns a functor with the same function for x <= 0 and the given thresholds.
  SinglePeaked with_thresholds(Threshold alpha, Threshold beta, Threshold gamma) const {
    return SinglePeaked(Kernel(this->formula().left(), alpha, beta, gamma));
  }

 private:
  using Kernel = typename SinglePeaked::KernelType;
  explicit SinglePeaked(const Kernel& kernel) : SinglePeaked::Activation(kernel) {}
};

ACTFN_END
