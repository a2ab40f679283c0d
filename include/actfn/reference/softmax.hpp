// References for the functors that map one slice to another.
//
// An element at -inf is masked: its weight is 0 and its dy is ignored. One NaN makes the slice NaN.
// Elements at +inf share the probability equally.
#pragma once

#include <cstddef>
#include <vector>

#include "actfn/reference/slice.hpp"

namespace actfn::reference {

/// exp(x_i / T) / sum exp(x / T). A fully masked slice gives zeros.
template <class Real = long double>
class Softmax : public detail::SoftmaxBase<Softmax<Real>, Real> {
 public:
  using detail::SoftmaxBase<Softmax, Real>::SoftmaxBase;
  static constexpr const char* name = "Softmax";

  std::vector<Real> forward(const detail::SliceArgument<Real>& x) const {
    return detail::compute_softmax(x, this->temperature()).weights;
  }
  /// y_i / T times the sum over j of y_j (dy_i - dy_j). An element with y_i = 0 is masked.
  std::vector<Real> backward_from_output(const detail::SliceArgument<Real>& y,
                                         const detail::SliceArgument<Real>& dy) const {
    detail::require_same_length(name, "dy", dy.size(), y.size());
    std::vector<Real> products(y.size());
    for (std::size_t i = 0; i < y.size(); ++i)
      products[i] = detail::multiply_unless_zero(dy[i], y[i]);
    return detail::compute_centered_gradient(products, y, this->temperature());
  }
};

/// The logarithm of the softmax. A fully masked slice gives -inf.
template <class Real = long double>
class LogSoftmax : public detail::SoftmaxBase<LogSoftmax<Real>, Real> {
 public:
  using detail::SoftmaxBase<LogSoftmax, Real>::SoftmaxBase;
  static constexpr const char* name = "LogSoftmax";

  std::vector<Real> forward(const detail::SliceArgument<Real>& x) const {
    return detail::compute_softmax(x, this->temperature()).log_weights;
  }
  /// 1 / T times the sum over j of (e^y_j dy_i - e^y_i dy_j). An element with y_i = -inf is masked.
  std::vector<Real> backward_from_output(const detail::SliceArgument<Real>& y,
                                         const detail::SliceArgument<Real>& dy) const {
    detail::require_same_length(name, "dy", dy.size(), y.size());
    std::vector<Real> weights(y.size(), Real(0));
    std::vector<Real> unmasked(y.size(), Real(0));
    for (std::size_t i = 0; i < y.size(); ++i) {
      if (detail::is_minus_infinity(y[i])) continue;
      weights[i] = exp(y[i]);
      unmasked[i] = dy[i];
    }
    return detail::compute_centered_gradient(unmasked, weights, this->temperature());
  }
};

/// 1 at the first maximum and 0 elsewhere. A fully masked slice gives zeros.
template <class Real = long double>
class Hardmax {
 public:
  using Scalar = Real;
  static constexpr const char* name = "Hardmax";

  Hardmax() = default;
  explicit Hardmax(Each /*each*/) {}

  std::vector<Real> operator()(const detail::SliceArgument<Real>& x) const { return forward(x); }
  std::vector<Real> forward(const detail::SliceArgument<Real>& x) const {
    if (detail::has_nan(x)) return std::vector<Real>(x.size(), detail::not_a_number<Real>());
    std::vector<Real> y(x.size(), Real(0));
    if (!detail::is_fully_masked(x)) y[detail::find_first_maximum(x)] = Real(1);
    return y;
  }
};

}  // namespace actfn::reference
