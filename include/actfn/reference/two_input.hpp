// References for the functors that need more than x, one element at a time.
#pragma once

#include <array>
#include <cstddef>
#include <utility>
#include <vector>

#include "actfn/core/options.hpp"
#include "actfn/reference/piecewise.hpp"
#include "actfn/reference/range.hpp"

namespace actfn::reference {

/// A leaky ReLU with one slope for each row or column. Each call takes x and its row and column.
template <class Real = long double>
class Prelu {
 public:
  using Scalar = Real;
  static constexpr const char* name = "Prelu";

  Prelu(detail::SliceArgument<Real> slopes, Per per) : slopes_(std::move(slopes)), per_(per) {
    for (const Real& slope : slopes_) detail::require_finite(name, "each slope", slope);
  }
  const std::vector<Real>& parameters() const { return slopes_; }

  /// The function that slope `index` gives; on raw memory, that is the `length` index.
  LeakyRelu<Real> channel(std::size_t index) const {
    if (index >= slopes_.size()) {
      core::fail(name, "has %zu slopes, so none at index %zu", slopes_.size(), index);
    }
    return LeakyRelu<Real>(slopes_[index]);
  }

  Real operator()(const Real& x, std::size_t row, std::size_t column) const {
    return forward(x, row, column);
  }
  Real forward(const Real& x, std::size_t row, std::size_t column) const {
    return select_channel(row, column).forward(x);
  }
  Real derivative(const Real& x, std::size_t row, std::size_t column) const {
    return select_channel(row, column).derivative(x);
  }
  Real second_derivative(const Real& x, std::size_t row, std::size_t column) const {
    return select_channel(row, column).second_derivative(x);
  }
  Real backward(const Real& x, const Real& dy, std::size_t row, std::size_t column) const {
    return select_channel(row, column).backward(x, dy);
  }
  Real backward_from_output(const Real& y, const Real& dy, std::size_t row,
                            std::size_t column) const {
    for (const Real& slope : slopes_) detail::require_invertible_slope(name, slope);
    return select_channel(row, column).backward_from_output(y, dy);
  }
  /// The derivative with respect to this element's slope. It is 0 for every other slope.
  std::array<Real, 1> parameter_derivatives(const Real& x, std::size_t row,
                                            std::size_t column) const {
    return select_channel(row, column).parameter_derivatives(x);
  }

 private:
  LeakyRelu<Real> select_channel(std::size_t row, std::size_t column) const {
    return channel(per_ == Per::Row ? row : column);
  }

  std::vector<Real> slopes_;
  Per per_;
};

template <class Real>
Prelu(std::vector<Real>, Per) -> Prelu<Real>;

/// f(gate) * value, for the reference `F`. Gradients are {d_gate, d_value}.
template <class F>
class Gated {
  using Real = typename F::Scalar;

 public:
  using Scalar = Real;
  static constexpr const char* name = "Gated";

  explicit Gated(const F& f = F()) : f_(f) {}

  Real operator()(const Real& gate, const Real& value) const { return forward(gate, value); }
  Real forward(const Real& gate, const Real& value) const { return f_(gate) * value; }
  std::array<Real, 2> derivative(const Real& gate, const Real& value) const {
    return backward(gate, value, Real(1));
  }
  /// The Hessian, as rows.
  std::array<std::array<Real, 2>, 2> second_derivative(const Real& gate, const Real& value) const {
    const Real mixed = f_.derivative(gate);
    return {{{f_.second_derivative(gate) * value, mixed}, {mixed, Real(0)}}};
  }
  std::array<Real, 2> backward(const Real& gate, const Real& value, const Real& dy) const {
    return {f_.backward(gate, dy * value), dy * f_(gate)};
  }

 private:
  F f_;
};

}  // namespace actfn::reference
