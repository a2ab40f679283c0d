// What the references of the softmax family share: masks, the maximum and sums over one slice.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "actfn/core/options.hpp"
#include "actfn/reference/range.hpp"
#include "actfn/reference/real.hpp"

namespace actfn::reference::detail {

template <class Real>
bool has_nan(const std::vector<Real>& values) {
  return std::any_of(values.begin(), values.end(), is_nan<Real>);
}

template <class Real>
bool is_minus_infinity(const Real& x) {
  return !is_finite(x) && !is_nan(x) && x < 0;
}

/// Whether every element is -inf, as those of an empty slice are.
template <class Real>
bool is_fully_masked(const std::vector<Real>& x) {
  return std::all_of(x.begin(), x.end(), is_minus_infinity<Real>);
}

template <class Real>
std::size_t find_first_maximum(const std::vector<Real>& x) {
  return static_cast<std::size_t>(std::max_element(x.begin(), x.end()) - x.begin());
}

inline void require_same_length(const char* function_name, const char* argument_name,
                                std::size_t size, std::size_t length) {
  if (size != length)
    core::fail(function_name, "%s has %zu elements, but the slice has %zu", argument_name, size,
               length);
}

/// For each i, the sum of all terms but term i. Subtracting it from the total would cancel, so this
/// is an up-sweep and a down-sweep of a binary tree, whose rounding error is O(log n).
template <class Real>
std::vector<Real> sums_of_others(const std::vector<Real>& terms) {
  const std::size_t n = terms.size();
  std::vector<Real> subtree_sums(n, Real(0));
  subtree_sums.insert(subtree_sums.end(), terms.begin(), terms.end());
  for (std::size_t node = n; node-- > 1;)
    subtree_sums[node] = subtree_sums[2 * node] + subtree_sums[2 * node + 1];
  std::vector<Real> complement_sums(2 * n, Real(0));
  for (std::size_t node = 2; node < 2 * n; ++node) {
    complement_sums[node] = complement_sums[node / 2] + subtree_sums[node ^ 1U];
  }
  return std::vector<Real>(complement_sums.begin() + static_cast<std::ptrdiff_t>(n),
                           complement_sums.end());
}

/// A slice's softmax, its logarithm, and T log sum exp(x / T).
template <class Real>
struct SoftmaxResult {
  std::vector<Real> weights;
  std::vector<Real> log_weights;
  Real log_sum_exp;
};

template <class Real>
SoftmaxResult<Real> compute_softmax(const std::vector<Real>& x, const Real& temperature) {
  const auto make_filled = [&x](const Real& weight, const Real& logarithm) {
    return SoftmaxResult<Real>{std::vector<Real>(x.size(), weight),
                               std::vector<Real>(x.size(), logarithm), logarithm};
  };
  if (has_nan(x)) return make_filled(not_a_number<Real>(), not_a_number<Real>());
  SoftmaxResult<Real> result = make_filled(Real(0), -infinity<Real>());
  if (is_fully_masked(x)) return result;

  const std::size_t max_index = find_first_maximum(x);
  for (std::size_t i = 0; i < x.size(); ++i) {
    // Elements at +inf tie with the maximum, although their difference from it is NaN.
    const Real difference = x[i] == x[max_index] ? Real(0) : Real(x[i] - x[max_index]);
    if (!is_finite(difference) && !(is_finite(x[i]) && is_finite(x[max_index]))) continue;
    result.log_weights[i] = is_finite(difference)
                                ? Real(difference / temperature)
                                : Real(x[i] / temperature - x[max_index] / temperature);
    result.weights[i] = exp(result.log_weights[i]);
  }
  const Real sum_of_others = sums_of_others(result.weights)[max_index];
  Real log_sum = Real(0);
  if constexpr (is_real<Real>) log_sum = log1p(sum_of_others);
  for (Real& weight : result.weights) weight /= Real(1) + sum_of_others;
  for (Real& logarithm : result.log_weights) logarithm -= log_sum;
  result.log_sum_exp = x[max_index] + temperature * log_sum;
  return result;
}

/// (a_i sum(y) - y_i sum(a)) / T, with the term a_i y_i excluded from both products. Every gradient
/// of the family has this form, y being the softmax.
template <class Real>
std::vector<Real> compute_centered_gradient(const std::vector<Real>& a, const std::vector<Real>& y,
                                            const Real& temperature) {
  if (has_nan(y)) return std::vector<Real>(y.size(), not_a_number<Real>());
  const std::vector<Real> other_a = sums_of_others(a);
  const std::vector<Real> other_y = sums_of_others(y);
  std::vector<Real> result(y.size());
  for (std::size_t i = 0; i < y.size(); ++i) {
    result[i] = (a[i] * other_y[i] - multiply_unless_zero(other_a[i], y[i])) / temperature;
  }
  return result;
}

/// The constructors of the functors with a temperature. There is one slice, so `Each` is ignored.
template <class Functor, class Real>
class TemperatureBase {
 public:
  using Scalar = Real;

  explicit TemperatureBase(const Real& temperature = Real(1)) : temperature_(temperature) {
    if (!is_finite(temperature) || temperature < Real(0x1p-60) || temperature > Real(0x1p60)) {
      core::fail(Functor::name, "the temperature must lie in [2^-60, 2^60], got %g",
                 to_double(temperature));
    }
  }
  explicit TemperatureBase(Each /*each*/, const Real& temperature = Real(1))
      : TemperatureBase(temperature) {}

  const Real& temperature() const { return temperature_; }

 private:
  Real temperature_;
};

/// The calls that follow from a functor's `forward` and `backward_from_output`.
template <class Functor, class Real>
class SoftmaxBase : public TemperatureBase<Functor, Real> {
 public:
  using TemperatureBase<Functor, Real>::TemperatureBase;

  std::vector<Real> operator()(const SliceArgument<Real>& x) const {
    return get_functor().forward(x);
  }
  std::vector<Real> backward(const SliceArgument<Real>& x, const SliceArgument<Real>& dy) const {
    return get_functor().backward_from_output(get_functor().forward(x), dy);
  }
  /// The Jacobian: element [i][j] is the derivative of output i with respect to input j.
  std::vector<std::vector<Real>> derivative(const SliceArgument<Real>& x) const {
    std::vector<std::vector<Real>> rows;
    for (std::size_t i = 0; i < x.size(); ++i) {
      std::vector<Real> unit(x.size(), Real(0));
      unit[i] = Real(1);
      rows.push_back(backward(x, unit));
    }
    return rows;
  }

 private:
  const Functor& get_functor() const { return static_cast<const Functor&>(*this); }
};

}  // namespace actfn::reference::detail
