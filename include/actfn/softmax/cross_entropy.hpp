#pragma once

#include "actfn/core/loss_options.hpp"
#include "actfn/math/parameters.hpp"
#include "actfn/softmax/cross_entropy_operation.hpp"
#include "actfn/softmax/slice_functor.hpp"

ACTFN_BEGIN

/// The cross-entropy of softmax(logits), one loss for each slice. Integer labels are classes, one
/// for each slice. Labels of type T are probabilities, in the shape of the logits.
///
/// With no shape, a call takes Eigen objects, or containers that hold one slice. For an Eigen
/// vector, the label, the loss and d_loss may be plain numbers. With a 16-bit T, losses are
/// returned as float, and `loss` and `d_loss` may be of T or of float.
template <class T = float, Accuracy A = Accuracy::Full>
class SoftmaxCrossEntropy : public detail::TemperedFunctor<
                                T, detail::CrossEntropy<RealOf<T>, A, false, detail::Role::Label>> {
  using Real = RealOf<T>;
  using NoShape = detail::NoShape;
  template <class Labels, bool HasGradient>
  using Operation = std::conditional_t<
      std::is_integral_v<detail::ScalarOf<Labels>>,
      detail::CrossEntropy<Real, A, HasGradient, detail::Role::Label>,
      detail::CrossEntropy<Real, Accuracy::Full, HasGradient, detail::Role::Element>>;
  template <class U>
  using IfOptions = std::enable_if_t<std::is_same_v<core::Parameter<U>, Real>, int>;
  static constexpr detail::ArrayArgument<Real> no_output{};
  static constexpr detail::ArrayArgument<const Real> no_d_loss{};

 public:
  using SoftmaxCrossEntropy::TemperedFunctor::TemperedFunctor;
  using Operations = core::List<Operation<int, false>, Operation<int, true>, Operation<Real, false>,
                                Operation<Real, true>>;
  static constexpr bool takes_axis = true;
  static constexpr bool is_reduction = true;

  SoftmaxCrossEntropy() = default;
  template <class U = T, IfOptions<U> = 0>
  explicit SoftmaxCrossEntropy(const LossOptions<U>& options) {
    set_options(options);
  }
  template <class U = T, IfOptions<U> = 0>
  SoftmaxCrossEntropy(Each each, const LossOptions<U>& options)
      : SoftmaxCrossEntropy::TemperedFunctor(each) {
    set_options(options);
  }

  template <class X, class Labels, class Loss, class Shape = NoShape>
  void forward(const X& logits, const Labels& labels, Loss&& loss, const Shape& shape = {}) const {
    call<false>(shape, nullptr, logits, labels, no_d_loss, no_output, loss);
  }

  /// Also writes the gradient of the sum of the losses.
  template <class X, class Labels, class Loss, class D, class Shape = NoShape>
  void forward_with_derivative(const X& logits, const Labels& labels, Loss&& loss, D&& d_logits,
                               const Shape& shape = {}) const {
    call<true>(shape, nullptr, logits, labels, no_d_loss, d_logits, loss);
  }

  /// Writes the gradient of the sum of d_loss times the losses. d_loss has a number for each slice.
  template <class X, class Labels, class DLoss, class D, class Shape = NoShape>
  void backward(const X& logits, const Labels& labels, const DLoss& d_loss, D&& d_logits,
                const Shape& shape = {}) const {
    if constexpr (std::is_arithmetic_v<DLoss> && !std::is_same_v<DLoss, Real>) {
      backward(logits, labels, static_cast<Real>(d_loss), d_logits, shape);
    } else {
      call<true>(shape, nullptr, logits, labels, d_loss, d_logits, no_output);
    }
  }

  /// Returns the sum of the losses over the number of slices. With classes for labels, only the
  /// slices that are not ignored count, each by its label's weight.
  template <class X, class Labels, class Shape = NoShape>
  Real mean(const X& logits, const Labels& labels, const Shape& shape = {}) const {
    return compute_mean<false>(shape, logits, labels, no_output);
  }

  /// Also writes the gradient of that mean.
  template <class X, class Labels, class D, class Shape = NoShape>
  Real mean_with_derivative(const X& logits, const Labels& labels, D&& d_logits,
                            const Shape& shape = {}) const {
    return compute_mean<true>(shape, logits, labels, d_logits);
  }

#ifndef ACTFN_NO_EIGEN
  /// Returns a number for a vector, and otherwise a lazy row or column.
  template <class X, class Labels, detail::eigen::IfDense<X> = 0>
  auto operator()(X&& logits, Labels&& labels) const {
    return forward(std::forward<X>(logits), std::forward<Labels>(labels));
  }
  template <class X, class Labels, detail::eigen::IfDense<X> = 0>
  auto forward(X&& logits, Labels&& labels) const {
    if constexpr (!detail::eigen::is_dense<Labels>) {
      using Label = std::decay_t<Labels>;
      static_assert(std::is_integral_v<Label>,
                    "actfn: pass one integer, or an Eigen object of labels");
      using One = Eigen::Array<Label, 1, 1>;
      return forward(std::forward<X>(logits), One(One::Constant(labels)));
    } else {
      const auto write = [*this](const auto& x, const auto& targets, auto& loss) {
        this->forward(x, targets, loss);
      };
      return this->axis_.template make_lazy<T, true>(make_operation<Labels, false>(), write,
                                                     std::forward<X>(logits),
                                                     std::forward<Labels>(labels));
    }
  }
#endif

 private:
  template <class U>
  void set_options(const LossOptions<U>& options) {
    const Real smoothing = options.label_smoothing;
    if (!simd::is_finite(smoothing) || smoothing < 0 || smoothing > 1) {
      core::fail(this->name, "label_smoothing must lie in [0, 1], got %g", double{smoothing});
    }
    math::require_not_negative(this->name, "z_loss", options.z_loss);
    if (simd::to_bits(options.soft_cap) << 1 != 0) {
      math::require_positive(this->name, "soft_cap, if not 0,", options.soft_cap);
      parameters_.scores = {1, options.soft_cap, 1, false};
    }
    parameters_.ignored = {options.ignore_index.has_value(), options.ignore_index.value_or(-1)};
    parameters_.smoothing = smoothing;
    parameters_.z_loss = options.z_loss;
    class_weights_ = options.class_weights;
  }

  template <class Labels, bool HasGradient>
  Operation<Labels, HasGradient> make_operation() const {
    if (!std::is_integral_v<detail::ScalarOf<Labels>> && parameters_.ignored.is_enabled) {
      core::fail(this->name, "ignore_index needs integer labels, got probabilities");
    }
    Operation<Labels, HasGradient> operation = {{}, parameters_};
    operation.temperature = this->temperature_;
    return operation;
  }

  /// Returns the divisor of the mean, if `loss_sum` is not null.
  template <bool HasGradient, class Shape, class X, class Labels, class DLoss, class D, class Loss>
  double call(const Shape& shape, core::WideSum* loss_sum, const X& logits, const Labels& labels,
              const DLoss& d_loss, D& d_logits, Loss& loss) const {
    auto operation = make_operation<Labels, HasGradient>();
    operation.loss_sum = loss_sum;
    const detail::ArrayArgument<const Real> class_weights = {class_weights_};
    this->axis_.template call<T>(operation, shape, logits, labels, d_loss, class_weights, d_logits,
                                 loss);
    return operation.divisor;
  }

  template <bool HasGradient, class Shape, class X, class Labels, class D>
  Real compute_mean(const Shape& shape, const X& logits, const Labels& labels, D& d_logits) const {
    core::WideSum sum = {};
    const double divisor =
        call<HasGradient>(shape, &sum, logits, labels, no_d_loss, d_logits, no_output);
    return static_cast<Real>(detail::get_mean(sum, divisor));
  }

  detail::LossParameters<Real> parameters_;
  const Real* class_weights_ = nullptr;
};
ACTFN_DEDUCE_FLOAT(SoftmaxCrossEntropy);
template <class T>
explicit SoftmaxCrossEntropy(LossOptions<T>) -> SoftmaxCrossEntropy<T>;
template <class T>
SoftmaxCrossEntropy(Each, LossOptions<T>) -> SoftmaxCrossEntropy<T>;

ACTFN_END
