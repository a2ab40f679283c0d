// References for the losses. Masks are as in softmax.hpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "actfn/core/loss_options.hpp"
#include "actfn/reference/sigmoidal.hpp"
#include "actfn/reference/slice.hpp"

namespace actfn::reference {

/// -sum target_i log softmax(logits)_i, for a class or for a vector of targets. A target of 0 adds
/// 0 even on a masked element, where a positive one makes the loss +inf.
template <class Real = long double>
class SoftmaxCrossEntropy : public detail::TemperatureBase<SoftmaxCrossEntropy<Real>, Real> {
  using Slice = std::vector<Real>;
  using Argument = detail::SliceArgument<Real>;

 public:
  using detail::TemperatureBase<SoftmaxCrossEntropy, Real>::TemperatureBase;
  static constexpr const char* name = "SoftmaxCrossEntropy";

  SoftmaxCrossEntropy() = default;
  /// The options may be those of a functor of any type.
  template <class T>
  explicit SoftmaxCrossEntropy(const LossOptions<T>& options)
      : ignore_index_(options.ignore_index),
        smoothing_(options.label_smoothing),
        z_loss_(options.z_loss),
        soft_cap_(options.soft_cap) {
    detail::require_not_negative(name, "soft_cap", soft_cap_);
    if (options.class_weights == nullptr) return;
    weight_ = [weights = options.class_weights](std::size_t i) {
      Real weight = weights[i];
      detail::require_not_negative(name, "each class weight", weight);
      return weight;
    };
  }

  Real operator()(const Argument& logits, std::ptrdiff_t label) const {
    return forward(logits, label);
  }
  Real operator()(const Argument& logits, const Argument& targets) const {
    return forward(logits, targets);
  }

  Real forward(const Argument& logits, std::ptrdiff_t label) const {
    return ignore_index_ == label ? Real(0)
                                  : compute_loss(logits, make_one_hot(label, logits.size()));
  }
  Real forward(const Argument& logits, const Argument& targets) const {
    return compute_loss(logits, validate_targets(targets, logits));
  }

  Slice derivative(const Argument& logits, std::ptrdiff_t label) const {
    if (ignore_index_ == label) return Slice(logits.size(), Real(0));
    return compute_gradient(logits, make_one_hot(label, logits.size()));
  }
  /// The gradient of the logits, (softmax * sum(targets) - targets) / T; zero if all are masked.
  Slice derivative(const Argument& logits, const Argument& targets) const {
    return compute_gradient(logits, validate_targets(targets, logits));
  }

  /// What a slice with this label adds to the divisor of a mean. One with targets adds 1.
  Real divisor(std::ptrdiff_t label) const {
    return ignore_index_ == label ? Real(0) : weight_(static_cast<std::size_t>(label));
  }

 private:
  static Slice make_one_hot(std::ptrdiff_t label, std::size_t length) {
    if (label < 0 || static_cast<std::size_t>(label) >= length) {
      core::fail(name, "a label must lie in [0, %zu), got %td", length, label);
    }
    Slice targets(length, Real(0));
    targets[static_cast<std::size_t>(label)] = Real(1);
    return targets;
  }

  const Slice& validate_targets(const Slice& targets, const Slice& logits) const {
    detail::require_same_length(name, "targets", targets.size(), logits.size());
    if (ignore_index_) core::fail(name, "ignore_index needs integer labels, got probabilities");
    return targets;
  }

  /// The smoothed and weighted targets, negated.
  Slice compute_negated_targets(Slice targets) const {
    for (std::size_t i = 0; i < targets.size(); ++i) {
      const Real uniform_term = smoothing_ / static_cast<Real>(targets.size());
      targets[i] = -weight_(i) * (targets[i] * (Real(1) - smoothing_) + uniform_term);
    }
    return targets;
  }

  /// The cap would map -inf to -soft_cap, so masked logits bypass it.
  detail::SoftmaxResult<Real> compute_capped_softmax(Slice logits) const {
    for (Real& logit : logits) {
      if (soft_cap_ == 0 || detail::is_minus_infinity(logit)) continue;
      logit = SoftCap<Real>(soft_cap_).forward(logit);
    }
    return detail::compute_softmax(logits, this->temperature());
  }

  Real compute_loss(const Slice& logits, const Slice& targets) const {
    if (detail::has_nan(logits)) return detail::not_a_number<Real>();
    const detail::SoftmaxResult<Real> softmax = compute_capped_softmax(logits);
    const Slice negated = compute_negated_targets(targets);
    Real sum =
        detail::multiply_unless_zero<Real>(softmax.log_sum_exp * softmax.log_sum_exp, z_loss_);
    for (std::size_t i = 0; i < logits.size(); ++i) {
      sum += detail::multiply_unless_zero(softmax.log_weights[i], negated[i]);
    }
    return sum;
  }

  Slice compute_gradient(const Slice& logits, const Slice& targets) const {
    const detail::SoftmaxResult<Real> softmax = compute_capped_softmax(logits);
    Slice result = detail::compute_centered_gradient(compute_negated_targets(targets),
                                                     softmax.weights, this->temperature());
    const Real z_loss_derivative =
        detail::multiply_unless_zero<Real>(Real(2) * softmax.log_sum_exp, z_loss_);
    for (std::size_t i = 0; i < logits.size(); ++i) {
      result[i] += detail::multiply_unless_zero(z_loss_derivative, softmax.weights[i]);
      if (soft_cap_ != 0) result[i] *= SoftCap<Real>(soft_cap_).derivative(logits[i]);
    }
    return result;
  }

  std::optional<std::int64_t> ignore_index_;
  Real smoothing_ = Real(0);
  Real z_loss_ = Real(0);
  Real soft_cap_ = Real(0);
  std::function<Real(std::size_t)> weight_ = [](std::size_t /*i*/) { return Real(1); };
};

/// -(positive_weight t log sigmoid(x) + (Real(1) - t) log sigmoid(-x)), for one logit x and its
/// target t. A target outside [0, 1] gives NaN.
template <class Real = long double>
class SigmoidCrossEntropy {
 public:
  using Scalar = Real;
  static constexpr const char* name = "SigmoidCrossEntropy";

  explicit SigmoidCrossEntropy(const Real& positive_weight = Real(1)) : weight_(positive_weight) {
    detail::require_not_negative(name, "positive_weight", positive_weight);
  }

  Real operator()(const Real& x, const Real& t) const { return forward(x, t); }
  Real forward(const Real& x, const Real& t) const {
    if (detail::is_nan(x) || !is_valid_target(t)) return detail::not_a_number<Real>();
    return detail::multiply_unless_zero<Real>(compute_softplus(-x), weight_ * t) +
           detail::multiply_unless_zero<Real>(compute_softplus(x), Real(1) - t);
  }
  /// With respect to the logit.
  Real derivative(const Real& x, const Real& t) const {
    if (detail::is_nan(x) || !is_valid_target(t)) return detail::not_a_number<Real>();
    return (Real(1) - t) * exp(-compute_softplus(-x)) - weight_ * t * exp(-compute_softplus(x));
  }

 private:
  static bool is_valid_target(const Real& t) { return !detail::is_nan(t) && t >= 0 && t <= 1; }
  static Real compute_softplus(const Real& x) { return Softplus<Real>().forward(x); }

  Real weight_;
};

}  // namespace actfn::reference
