// Checking a vector function's backward pass against its forward pass, with no reference.
//
// For a fixed dy, backward(x, dy) is the gradient of dy . forward(x). Along a line through x that
// is a function of one variable and its derivative, which window.hpp compares.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <random>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "actfn/verify/guard.hpp"
#include "actfn/verify/inputs.hpp"
#include "actfn/verify/text.hpp"
#include "actfn/verify/vector_pair.hpp"
#include "actfn/verify/verdict.hpp"
#include "actfn/verify/window.hpp"

namespace actfn::verify {
namespace detail {

/// A number of either sign whose magnitude lies in [1/2, 1), so that no element goes untested.
inline double draw_weight(std::mt19937_64& engine) {
  const double u = draw_uniform(engine);
  return u < 0.5 ? u - 1 : u;
}

/// A dy for the outputs y. Large outputs are scaled down, so that their rounding does not dominate.
template <class T>
std::vector<T> make_dense_dy(const std::vector<T>& y, std::mt19937_64& engine) {
  std::vector<T> dy(y.size(), 0);
  for (std::size_t j = 0; j < y.size(); ++j) {
    if (!is_finite(y[j])) continue;
    dy[j] = static_cast<T>(draw_weight(engine) / std::max<double>(1, std::abs(y[j])));
  }
  return dy;
}

/// A dy for the largest output alone. It exposes cross terms that random signs would average away.
template <class T>
std::vector<T> make_one_hot_dy(const std::vector<T>& y) {
  std::size_t max_index = 0;
  for (std::size_t j = 0; j < y.size(); ++j) {
    if (is_finite(y[j]) && (!is_finite(y[max_index]) || y[j] > y[max_index])) max_index = j;
  }
  std::vector<T> dy(y.size(), 0);
  if (is_finite(y[max_index])) dy[max_index] = 1;
  return dy;
}

/// Evaluates windows along lines through x, for one dy. A line perturbs x[first, last).
template <class T>
class GradientProbe {
 public:
  GradientProbe(const VectorPair<T>& pair, const std::vector<T>& x, const std::vector<T>& y,
                std::vector<T> dy, const Tolerance& noise, std::mt19937_64& engine)
      : pair_(pair), x_(x), y_(y), dy_(std::move(dy)), dx_(pair.backward(x, dy_)), noise_(noise) {
    // The terms have random signs, so their errors add in quadrature. As in check_derivative, an
    // output may have the rounding error of the largest one up to 1, and inputs a backward error.
    double largest = 0;
    for (const T output : y) {
      if (is_finite(output)) largest = std::max<double>(largest, std::abs(output));
    }
    double dy_norm = 0;
    for (std::size_t j = 0; j < y.size(); ++j) {
      if (dy_[j] == 0) continue;
      dy_norm = std::hypot(dy_norm, double{dy_[j]});
      term_magnitude_ = std::hypot(
          term_magnitude_, dy_[j] * std::max<double>(std::abs(y[j]), (std::min)(1.0, largest)));
    }
    noise_.absolute = (noise.absolute + (std::numeric_limits<T>::min)()) * dy_norm;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const bool is_perturbed = is_finite(x[i]);
      const double scale = is_perturbed ? std::max<double>(1, std::abs(x[i])) : 0;
      direction_.push_back(scale * draw_weight(engine));
      if (is_perturbed) term_magnitude_ = std::hypot(term_magnitude_, scale * dx_[i]);
    }
  }

  /// A failure if backward gives NaN, or an infinity at a finite input.
  std::optional<Verdict> find_non_finite() const {
    for (std::size_t i = 0; i < x_.size(); ++i) {
      if (is_nan(dx_[i]) || (!is_finite(dx_[i]) && is_finite(x_[i]))) {
        return make_failure(describe_element(i),
                            format_exact<T>("actual ", dx_[i], ", which is not finite"),
                            describe_call());
      }
    }
    return std::nullopt;
  }

  Finding check_line(std::size_t first, std::size_t last) const {
    const auto is_perturbed = [](double step) { return step != 0; };
    if (std::none_of(direction_.data() + first, direction_.data() + last, is_perturbed)) return {};
    return search_widths(get_min_window_width<T>(1), 1,
                         [&](double width) { return evaluate_window(first, last, width); });
  }

  /// The failure for a line that differs, narrowed to one element by bisection if possible.
  Verdict locate_failure(std::size_t first, std::size_t last, Finding finding) const {
    if (last - first == 1) {
      finding.expected /= direction_[first];
      finding.uncertainty /= std::abs(direction_[first]);
      finding.actual = dx_[first];
      return make_failure(describe_element(first), finding.describe<T>(), describe_call());
    }
    const std::size_t middle = first + (last - first) / 2;
    for (const auto& [half_first, half_last] :
         {std::pair{first, middle}, std::pair{middle, last}}) {
      const Finding half = check_line(half_first, half_last);
      if (half.kind == Finding::Kind::Differs) return locate_failure(half_first, half_last, half);
    }
    return make_failure("a weighted sum of dx[", first, "] to dx[", last - 1,
                        "] does not match forward: ", finding.describe<T>(), describe_call());
  }

 private:
  std::string describe_element(std::size_t i) const {
    return format_exact<T>("dx[", i, "] at x[", i, "] = ", x_[i], " does not match forward: ");
  }
  std::string describe_call() const {
    return "; x = " + format_list(x_) + ", dy = " + format_list(dy_);
  }

  std::optional<Window> evaluate_window(std::size_t first, std::size_t last, double width) const {
    Window window;
    std::vector<T> perturbed = x_;
    for (std::size_t node = 0; node < Window::node_count; ++node) {
      const double t = width * (static_cast<double>(node) / (Window::node_count - 1) - 0.5);
      for (std::size_t i = first; i < last; ++i) {
        if (direction_[i] != 0) perturbed[i] = round_to_finite<T>(x_[i] + t * direction_[i]);
      }
      const std::vector<T> dx = pair_.backward(perturbed, dy_);
      for (std::size_t i = first; i < last; ++i) {
        if (direction_[i] != 0) window.derivative[node] += dx[i] * direction_[i];
      }
      if (!is_finite(window.derivative[node])) return std::nullopt;
      if (node % 4 != 0) continue;

      const std::vector<T> y = pair_.forward(perturbed);
      require_length(check_backward_name, "the output of forward", y.size(), y_.size());
      double change = 0;
      for (std::size_t j = 0; j < y.size(); ++j) {
        if (dy_[j] != 0) change += dy_[j] * (double{y[j]} - y_[j]);
      }
      window.edge[node / 4] = t;
      window.value[node / 4] = change;
      window.value_noise[node / 4] = compute_noise<T>(term_magnitude_ + std::abs(change), noise_);
    }
    window.derivative_noise = compute_noise<T>(term_magnitude_, noise_);
    return window;
  }

  const VectorPair<T>& pair_;
  const std::vector<T>& x_;
  const std::vector<T>& y_;
  std::vector<T> dy_;
  std::vector<T> dx_;
  Tolerance noise_;
  std::vector<double> direction_;
  double term_magnitude_ = 0;
};

template <class T>
Verdict check_pair(const VectorPair<T>& pair, const std::vector<T>& x, const Tolerance& noise) {
  validate_tolerance(check_backward_name, noise);
  if (std::any_of(x.begin(), x.end(), is_nan<T>) ||
      std::none_of(x.begin(), x.end(), is_finite<T>)) {
    core::fail(check_backward_name, "x needs a finite element and no NaN, got %s",
               format_list(x).c_str());
  }
  const std::vector<T> y = pair.forward(x);
  if (std::any_of(y.begin(), y.end(), is_nan<T>) ||
      std::none_of(y.begin(), y.end(), is_finite<T>)) {
    return make_failure("forward gives NaN or no finite value: ", format_list(y),
                        " at x = ", format_list(x));
  }

  // A fixed number of lines keeps the time linear in the length, and still perturbs every element.
  const std::size_t line_count = std::min<std::size_t>(x.size(), 16);
  std::mt19937_64 engine;
  bool checked = false;
  for (const std::vector<T>& dy :
       {make_dense_dy(y, engine), make_dense_dy(y, engine), make_one_hot_dy(y)}) {
    const GradientProbe<T> probe(pair, x, y, dy, noise, engine);
    if (auto failure = probe.find_non_finite()) return *failure;
    for (std::size_t line = 0; line < line_count; ++line) {
      const std::size_t first = x.size() * line / line_count;
      const std::size_t last = x.size() * (line + 1) / line_count;
      const Finding finding = probe.check_line(first, last);
      if (finding.kind == Finding::Kind::Differs) return probe.locate_failure(first, last, finding);
      checked = checked || finding.kind == Finding::Kind::Agrees;
    }
  }
  if (!checked)
    return make_failure("nothing was checked: results are not finite near x = ", format_list(x));
  return make_pass("backward matches forward within a noise of ", describe_tolerance(noise),
                   ", around x = ", format_list(x));
}

/// A formula that cancels has the rounding error of terms near 1, however small its result is. If
/// allowing that much turns a failure into a pass, the failure says so.
template <class T>
Verdict check_and_explain(const VectorPair<T>& pair, const std::vector<T>& x,
                          const Tolerance& noise) {
  Verdict verdict = check_pair(pair, x, noise);
  const Tolerance relaxed_noise{noise.ulp, std::pow(10.0, -std::numeric_limits<T>::digits10),
                                noise.relative};
  if (verdict || noise.absolute >= relaxed_noise.absolute || !check_pair(pair, x, relaxed_noise))
    return verdict;
  const char* const advice =
      "\nbackward may be correct: a forward that cancels, as 1 + tanh(u) does for negative u, has "
      "an error of this size. The check passes with noise = {";
  const std::string relative =
      relaxed_noise.relative == 0 ? "" : format_text(6, {", ", relaxed_noise.relative});
  return {false, format_text(6, {verdict.message(), advice, relaxed_noise.ulp, ", ",
                                 relaxed_noise.absolute, relative, "}"})};
}

}  // namespace detail

/// Whether `backward(x, dy)` is dy times the Jacobian of `forward` around `x`, for several dy.
///
/// `forward` takes a `std::vector<T>` and returns one of any length, or a T; `backward` takes x and
/// a dy of that kind, and returns dx. Or they take buffers of one length, (x, y, n) and
/// (x, dy, dx, n). Their results may have an error of `noise`. Infinite elements of x, such as
/// masks, are not perturbed.
template <class T, class Forward, class Backward>
Verdict check_backward(Forward&& forward, Backward&& backward, const std::vector<T>& x,
                       const Tolerance& noise = default_noise) {
  detail::require_float_or_double<T>();
  detail::Guard guard;
  return guard.apply_fault(
      detail::check_and_explain(detail::make_vector_pair<T>(forward, backward, guard), x, noise));
}

/// Like `check_backward` on buffers, but `backward` is called in place: first with dx == dy, then
/// with dx == x. `forward` is not called in place.
template <class T, class Forward, class Backward>
Verdict check_backward_in_place(Forward&& forward, Backward&& backward, const std::vector<T>& x,
                                const Tolerance& noise = default_noise) {
  detail::require_float_or_double<T>();
  static_assert(std::is_invocable_v<Backward&, const T*, const T*, T*, std::size_t>,
                "actfn::verify::check_backward_in_place: backward must take (const T* x, const T* "
                "dy, T* dx, n)");
  const auto check = [&](detail::InPlace in_place) {
    detail::Guard guard;
    const auto pair = detail::make_in_place_pair<T>(forward, backward, guard, in_place);
    return guard.apply_fault(detail::check_and_explain(pair, x, noise));
  };
  const Verdict on_dy = check(detail::InPlace::SecondInput);
  if (!on_dy) return detail::add_context(on_dy, "with dx == dy, ");
  const Verdict on_x = check(detail::InPlace::FirstInput);
  return detail::add_context(on_x, on_x ? "with dx == dy and with dx == x, " : "with dx == x, ");
}

}  // namespace actfn::verify
