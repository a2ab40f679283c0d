// The reference for one row of attention. Masks are as in softmax.hpp.
#pragma once

#include <cstddef>
#include <vector>

#include "actfn/core/attention_options.hpp"
#include "actfn/reference/softmax.hpp"

namespace actfn::reference {

/// `row` is the row index for the options' `bias`, `keep` and diagonals. To model `Rows::valid`,
/// set the masked elements of x to -inf. T is the type of the options.
template <class Real = long double, class T = float>
class AttentionSoftmax {
  using Slice = std::vector<Real>;
  using Argument = detail::SliceArgument<Real>;

 public:
  using Scalar = Real;
  static constexpr const char* name = "AttentionSoftmax";

  explicit AttentionSoftmax(const AttentionOptions<T>& options = {}) : options_(options) {}

  /// -inf where an element is masked.
  Slice scores(const Argument& x, std::size_t row) const {
    const auto r = static_cast<std::ptrdiff_t>(row);
    const auto n = static_cast<std::ptrdiff_t>(x.size());
    Slice all(x.size(), -detail::infinity<Real>());
    for (std::size_t i = 0; i < x.size(); ++i) {
      const auto column = static_cast<std::ptrdiff_t>(i);
      if (column - r < options_.lowest_diagonal || column - r > options_.highest_diagonal) continue;
      const auto read = [&](const auto& array, std::optional<std::ptrdiff_t> stride) {
        return core::visit_pointer(array, [&](const auto* data) {
          return static_cast<core::Parameter<T>>(data[r * stride.value_or(n) + column]);
        });
      };
      if (options_.keep != nullptr && read(options_.keep, options_.keep_stride) == 0) continue;
      const Real bias = options_.bias != nullptr ? read(options_.bias, options_.bias_stride) : 0;
      if (detail::is_nan(x[i]) || detail::is_nan(bias)) {
        all[i] = detail::not_a_number<Real>();
      } else if (!detail::is_minus_infinity(x[i]) && !detail::is_minus_infinity(bias)) {
        const Real s = x[i] * options_.scale;
        all[i] = (get_soft_cap() == 0 ? s : Real(get_soft_cap() * tanh(s / get_soft_cap()))) +
                 bias * options_.bias_scale;
      }
    }
    return all;
  }

  Slice forward(const Argument& x, std::size_t row) const {
    Slice y = compute_softmax_with_sink(x, row);
    y.pop_back();
    return y;
  }

  Slice backward(const Argument& x, Argument dy, std::size_t row) const {
    detail::require_same_length(name, "dy", dy.size(), x.size());
    dy.push_back(0);
    Slice dx = Softmax<Real>().backward_from_output(compute_softmax_with_sink(x, row), dy);
    dx.pop_back();
    for (std::size_t i = 0; i < x.size(); ++i) {
      // The derivative of tanh, in a form that is accurate in the tails.
      const Real e = get_soft_cap() == 0
                         ? Real(1)
                         : Real(exp(-2 * abs(x[i] * options_.scale / get_soft_cap())));
      dx[i] =
          detail::multiply_unless_zero<Real>(4 * e / ((1 + e) * (1 + e)) * options_.scale, dx[i]);
    }
    return dx;
  }

 private:
  Real get_soft_cap() const { return options_.soft_cap; }

  /// The softmax, with the sink's probability last.
  Slice compute_softmax_with_sink(const Slice& x, std::size_t row) const {
    Slice all = scores(x, row);
    all.push_back(options_.sink);
    return Softmax<Real>().forward(all);
  }

  AttentionOptions<T> options_;
};

}  // namespace actfn::reference
