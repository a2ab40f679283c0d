// The reference for `LogSumExp`. Masks are as in softmax.hpp.
#pragma once

#include <cstddef>
#include <vector>

#include "actfn/reference/slice.hpp"

namespace actfn::reference {

/// T log sum exp(x / T). An empty or fully masked slice gives -inf.
template <class Real = long double>
class LogSumExp : public detail::TemperatureBase<LogSumExp<Real>, Real> {
 public:
  using detail::TemperatureBase<LogSumExp, Real>::TemperatureBase;
  static constexpr const char* name = "LogSumExp";

  Real operator()(const detail::SliceArgument<Real>& x) const { return forward(x); }
  Real forward(const detail::SliceArgument<Real>& x) const {
    return detail::compute_softmax(x, this->temperature()).log_sum_exp;
  }
  /// The gradient, which is the softmax.
  std::vector<Real> derivative(const detail::SliceArgument<Real>& x) const {
    return detail::compute_softmax(x, this->temperature()).weights;
  }
  std::vector<Real> backward(const detail::SliceArgument<Real>& x, const Real& dy) const {
    std::vector<Real> dx = derivative(x);
    for (Real& element : dx) element = detail::multiply_unless_zero(dy, element);
    return dx;
  }
};

}  // namespace actfn::reference
