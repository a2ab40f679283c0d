#pragma once

#include "actfn/activations/apply.hpp"
#include "actfn/math/log.hpp"

ACTFN_BEGIN
namespace kernels {

/// a softplus(x) + b softplus(-x), where a = 1 - t and b = positive_weight * t. Both terms share
/// log(1 + e), with e = e^-|x|, and neither is negative, so nothing cancels. Since b * e can be a
/// normal number where e is not, e is carried 2^exponent_offset too high.
template <class T, Accuracy A>
class BinaryCrossEntropy : public Smooth {
 public:
  static constexpr const char* name = "SigmoidCrossEntropy";

  explicit BinaryCrossEntropy(T weight = 1)
      : positive_weight(weight),
        exponent_offset_(math::Factor<T>(weight).exponent_offset),
        offset_scale_(simd::power_of_two<T>(-exponent_offset_)) {}

  template <class V>
  ACTFN_INLINE V compute_loss(const V& x, const V& t) const {
    const V scaled_e = compute_exponential(x);
    const V a = get_negative_weight(t);
    const V b = t * positive_weight;
    const V linear_term = math::times_unless_zero(select(x > 0, a, b), abs(x));
    const V factor = (a + b) * offset_scale_;
    if constexpr (A == Accuracy::Fast) {
      return fma(factor * scaled_e, math::coefficients::reduced_log1p(scaled_e * offset_scale_),
                 linear_term);
    } else {
      const V scaled_w = scaled_e / fma(scaled_e, offset_scale_ / 2, 1);
      return fma(factor * scaled_w, math::log1p_ratio(scaled_w * offset_scale_), linear_term);
    }
  }

  /// a sigmoid(x) - b sigmoid(-x).
  template <class V>
  ACTFN_INLINE V compute_derivative(const V& x, const V& t) const {
    const V scaled_e = compute_exponential(x);
    const V a = get_negative_weight(t);
    const V minus_b = t * -positive_weight;
    const auto is_positive = x > 0;
    return fma(select(is_positive, minus_b, a) * offset_scale_, scaled_e,
               select(is_positive, a, minus_b)) /
           fma(scaled_e, offset_scale_, 1);
  }

  T positive_weight;

 private:
  /// Returns 1 - t, or NaN if t is outside [0, 1].
  template <class V>
  static ACTFN_INLINE V get_negative_weight(const V& t) {
    const V a = 1 - t;
    return select(min_propagate_nan(a, t) < 0, simd::get_nan<T>(), a);
  }

  template <class V>
  ACTFN_INLINE V compute_exponential(const V& x) const {
    constexpr Precision precision = A == Accuracy::Fast ? Precision::Reduced : Precision::Full;
    return math::exp_nonpositive<-1, precision>(abs(x), exponent_offset_);
  }

  int exponent_offset_;
  /// 2^-exponent_offset.
  T offset_scale_;
};

}  // namespace kernels

namespace detail {

template <class K>
struct BinaryLoss : KernelOperation<K, 2, 1> {
  using BinaryLoss::KernelOperation::KernelOperation;
  static constexpr const char* operand_names = "logits targets loss";

  template <class V>
  ACTFN_INLINE V operator()(const V& x, const V& t) const {
    return this->kernel.compute_loss(x, t);
  }
};

template <class K>
struct BinaryBackward : KernelOperation<K, 3, 1> {
  using BinaryBackward::KernelOperation::KernelOperation;
  static constexpr const char* operand_names = "logits targets d_loss d_logits";

  template <class V>
  ACTFN_INLINE V operator()(const V& x, const V& t, const V& d_loss) const {
    return this->kernel.compute_derivative(x, t) * d_loss;
  }
};

/// Returns the derivative times `factor`, and the loss.
template <class K, class T>
struct BinaryLossWithDerivative : KernelOperation<K, 2, 2> {
  BinaryLossWithDerivative(const K& formula, T scale)
      : BinaryLossWithDerivative::KernelOperation(formula), factor(scale) {}

  template <class V>
  ACTFN_INLINE simd::PackArray<V, 2> operator()(const V& x, const V& t) const {
    return {{this->kernel.compute_derivative(x, t) * factor, this->kernel.compute_loss(x, t)}};
  }

  T factor;
};

/// Writes all the outputs of `TermsOperation` but the last, and sums that.
template <class TermsOperation>
struct BinaryLossSum : MapOperation<2, TermsOperation::output_count - 1> {
  using Terms = TermsOperation;
  template <class Operation, class... Elements>
  using Loop = MapSumLoop<Operation, Elements...>;
  static constexpr std::size_t sum_count = 1;
  static constexpr const char* operand_names = "logits targets d_logits";
  const char* get_name() const { return terms.get_name(); }

  Terms terms;
  WideSum* sums;
};

}  // namespace detail

/// The cross-entropy of sigmoid(logits) against targets in [0, 1], element by element, as PyTorch's
/// `binary_cross_entropy_with_logits`. Its calls take the same kinds of arguments as those of
/// `Activation`.
template <class T = float, Accuracy A = Accuracy::Full>
class SigmoidCrossEntropy {
  static_assert(detail::require_supported<T>());

  using Real = RealOf<T>;
  using NoShape = detail::NoShape;
  using Kernel = kernels::BinaryCrossEntropy<Real, A>;
  using Loss = detail::BinaryLoss<Kernel>;
  using Backward = detail::BinaryBackward<Kernel>;
  using LossWithDerivative = detail::BinaryLossWithDerivative<Kernel, Real>;

 public:
  using Scalar = T;
  using Operations = core::List<Loss, Backward, detail::BinaryLossSum<Loss>,
                                detail::BinaryLossSum<LossWithDerivative>>;
  static constexpr const char* name = Kernel::name;

  SigmoidCrossEntropy() = default;
  /// `positive_weight` is the weight of the term for a target of 1.
  explicit SigmoidCrossEntropy(Real positive_weight) {
    math::require_not_negative(name, "positive_weight", positive_weight);
    kernel_ = Kernel(positive_weight);
  }

  /// With a 16-bit T, the losses of Eigen objects are floats.
  template <class X, class Targets>
  auto operator()(X&& logits, Targets&& targets) const {
    return forward(std::forward<X>(logits), std::forward<Targets>(targets));
  }
  template <class X, class Targets>
  auto forward(X&& logits, Targets&& targets) const {
#ifndef ACTFN_NO_EIGEN
    namespace eigen = detail::eigen;
    if constexpr (simd::is_half<T> && eigen::is_dense<X, Targets>) {
      eigen::require_scalar<T, X, Targets>();
      return eigen::make_map_expression(
          eigen::MapFunctor<Loss, float, eigen::OwnsNothing, false>{{}, Loss(kernel_)},
          std::forward<X>(logits), std::forward<Targets>(targets));
    } else
#endif
      return detail::apply<T>(Loss(kernel_), nullptr, std::forward<X>(logits),
                              std::forward<Targets>(targets));
  }
  template <class X, class Targets, class Y, class Count = NoShape>
  void forward(const X& logits, const Targets& targets, Y&& loss, const Count& n = {}) const {
    detail::call_map<T>(Loss(kernel_), n, logits, targets, loss);
  }

  /// d_loss times the derivative by the logit.
  template <class X, class Targets, class DLoss>
  auto backward(X&& logits, Targets&& targets, DLoss&& d_loss) const {
    return detail::apply<T>(Backward(kernel_), nullptr, std::forward<X>(logits),
                            std::forward<Targets>(targets), std::forward<DLoss>(d_loss));
  }
  template <class X, class Targets, class DLoss, class D, class Count = NoShape>
  void backward(const X& logits, const Targets& targets, const DLoss& d_loss, D&& d_logits,
                const Count& n = {}) const {
    detail::call_map<T>(Backward(kernel_), n, logits, targets, d_loss, d_logits);
  }

  /// Returns the mean of the losses, or 0 if there are none.
  template <class X, class Targets, class Count = NoShape>
  Real mean(const X& logits, const Targets& targets, const Count& n = {}) const {
    return compute_mean(Loss(kernel_), n, logits, targets);
  }

  /// Also writes the gradient of that mean.
  template <class X, class Targets, class D, class Count = NoShape>
  Real mean_with_derivative(const X& logits, const Targets& targets, D&& d_logits,
                            const Count& n = {}) const {
    const auto factor = static_cast<Real>(detail::invert_unless_zero(get_size(logits, n)));
    return compute_mean(LossWithDerivative(kernel_, factor), n, logits, targets, d_logits);
  }

  std::array<Real, 1> parameters() const { return {kernel_.positive_weight}; }

 private:
  template <class X, class Count>
  static double get_size([[maybe_unused]] const X& logits, [[maybe_unused]] const Count& n) {
    if constexpr (!std::is_same_v<Count, NoShape>) {
      return static_cast<double>(n);
    } else if constexpr (core::has<detail::SizeCall, const X>) {
      return static_cast<double>(logits.size());
    } else {
      return 0;  // `call_map` refuses such arguments.
    }
  }

  template <class Terms, class Count, class X, class... Others>
  static Real compute_mean(const Terms& terms, const Count& n, const X& logits, Others&... others) {
    const double size = get_size(logits, n);
    core::WideSum sum = {};
    detail::call_map<T>(detail::BinaryLossSum<Terms>{{}, terms, &sum}, n, logits, others...);
    return static_cast<Real>(detail::get_mean(sum, size));
  }

  Kernel kernel_;
};

ACTFN_END
