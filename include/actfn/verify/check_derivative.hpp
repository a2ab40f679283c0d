// Checking a derivative against its own function, with no reference.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "actfn/verify/elementwise.hpp"
#include "actfn/verify/guard.hpp"
#include "actfn/verify/inputs.hpp"
#include "actfn/verify/text.hpp"
#include "actfn/verify/verdict.hpp"
#include "actfn/verify/window.hpp"

namespace actfn::verify {
namespace detail {

/// Evaluates a function and its derivative on windows, always inside the range.
template <class T>
struct ScalarProbe {
  const Elementwise<T>& f;
  const Elementwise<T>& df;
  Range<T> range;
  Tolerance noise;
  /// Textbook forms such as x (1 + erf x) round like their largest term, not like their result.
  /// This is that term's size near zero: 1, or less if f stays smaller over the whole range.
  double term_size;

  /// The magnitude that determines the rounding error of inputs near x.
  double get_scale(double x) const {
    const double max_magnitude = (std::max)(std::abs(range.low), std::abs(range.high));
    return (std::max)(std::abs(x), (std::min)(1.0, max_magnitude));
  }

  Finding check_point(double x) const {
    const double half_range = double{range.high} / 2 - double{range.low} / 2;
    const double widest =
        2 * (std::min)({get_scale(x), half_range, (std::numeric_limits<double>::max)() / 8});
    return search_widths(get_min_window_width<T>(get_scale(x)), widest,
                         [&](double width) { return evaluate_window(x, width); });
  }

  std::optional<Window> evaluate_window(double x, double width) const {
    const double centre = (std::min)((std::max)(x, range.low + width / 2), range.high - width / 2);
    std::array<T, Window::node_count> nodes;
    std::array<T, Window::interval_count + 1> edges;
    for (std::size_t i = 0; i < Window::node_count; ++i) {
      const double node =
          centre + width * (static_cast<double>(i) / (Window::node_count - 1) - 0.5);
      nodes[i] = std::clamp(round_to_finite<T>(node), range.low, range.high);
      if (i % 4 == 0) edges[i / 4] = nodes[i];
    }
    auto values = edges;
    auto derivatives = nodes;
    f(edges.data(), values.data(), edges.size());
    df(nodes.data(), derivatives.data(), nodes.size());
    if (!all_finite(values) || !all_finite(derivatives)) return std::nullopt;

    Window window;
    std::copy(edges.begin(), edges.end(), window.edge.begin());
    std::copy(values.begin(), values.end(), window.value.begin());
    std::copy(derivatives.begin(), derivatives.end(), window.derivative.begin());
    // Correct code may also have a backward error of some ULP, which the derivative amplifies.
    const auto [min_derivative, max_derivative] =
        std::minmax_element(window.derivative.begin(), window.derivative.end());
    const double max_magnitude = (std::max)(-*min_derivative, *max_derivative);
    const double input_error = get_relative_noise<T>(noise) * get_scale(centre);
    const double min_size = term_size * (std::max)(1.0, std::abs(centre));
    for (std::size_t k = 0; k <= Window::interval_count; ++k) {
      const double size = (std::max)(std::abs(window.value[k]), min_size);
      window.value_noise[k] = compute_noise<T>(size, noise) + input_error * max_magnitude;
    }
    window.derivative_noise = compute_noise<T>(max_magnitude, noise) +
                              (*max_derivative - *min_derivative) * (input_error / width);
    return window;
  }
};

/// A failure for the input nearest zero at which f is NaN, or f' is NaN or wrongly infinite.
template <class T>
std::optional<Verdict> find_non_finite(const std::vector<T>& x, const std::vector<T>& y,
                                       const std::vector<T>& dy) {
  const auto overflows = [&](std::size_t i) { return !is_finite(dy[i]) && is_finite(y[i]); };
  std::optional<Verdict> failure;
  T nearest = (std::numeric_limits<T>::max)();
  for (std::size_t i = 0; i < x.size(); ++i) {
    const std::size_t next = i + 1 < x.size() ? i + 1 : i - 1;
    const double secant = (double{y[next]} - y[i]) / (double{x[next]} - x[i]);
    // One infinite derivative may be correct, as for sqrt at 0, and so may several if f is steep.
    const bool has_bounded_secant =
        is_finite(secant) && std::abs(secant) < std::sqrt((std::numeric_limits<T>::max)());
    const bool is_invalid = is_nan(y[i]) || (is_nan(dy[i]) && is_finite(y[i])) ||
                            (overflows(i) && overflows(next) && has_bounded_secant);
    if (!is_invalid || std::abs(x[i]) > nearest) continue;
    nearest = std::abs(x[i]);
    std::string message = format_exact<T>("at x = ", x[i], " the function gives ", y[i],
                                          " and its derivative ", dy[i]);
    if (has_bounded_secant) message += format_rounded(", where the secant is about ", secant);
    failure = make_failure(message);
  }
  return failure;
}

template <class T>
Verdict check_derivative_on_range(const Elementwise<T>& f, const Elementwise<T>& df, double low,
                                  double high, const Tolerance& noise) {
  const char* const function_name = "verify::check_derivative";
  const Range<T> range = validate_range<T>(function_name, low, high);
  validate_tolerance(function_name, noise);
  const std::vector<T> x = sample_range(range, 4096);
  if (x.size() < 2 || to_rank(range.high) - to_rank(range.low) < 4096) {
    core::fail(
        function_name,
        "the range [%.17g, %.17g] is too narrow to estimate a derivative: it needs 4096 values",
        low, high);
  }
  const std::vector<T> y = f(x);
  if (auto failure = find_non_finite(x, y, df(x))) return *failure;
  // The windows are short calls. These let the guard detect a buffer fault that needs a long one.
  for (const Elementwise<T>* function : {&f, &df}) {
    if (function->takes_buffers()) function->call_long(x, long_call_lengths.back());
  }

  double largest = 0;
  for (const T value : y) largest = std::max<double>(largest, std::abs(value));
  const ScalarProbe<T> probe{f, df, range, noise, (std::min)(1.0, largest)};
  Finding worst;
  std::size_t count = 0;
  double previous = x[0];
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (i > 0 && x[i] - previous < get_min_window_width<T>(probe.get_scale(x[i]))) continue;
    previous = x[i];
    const Finding finding = probe.check_point(x[i]);
    if (finding.kind != Finding::Kind::Unknown) ++count;
    worst.merge(finding);
  }

  if (worst.kind == Finding::Kind::Differs) {
    return make_failure(format_exact<T>("the derivative at x = ", worst.input,
                                        " does not match the function: ", worst.describe<T>()));
  }
  if (count == 0)
    return make_failure("nothing was checked: no part of the range gives finite results");
  return make_pass("the derivative matches the function within a noise of ",
                   describe_tolerance(noise), ", around ", count, " points");
}

}  // namespace detail

/// Whether `df` is the derivative of `f` on [low, high]. Each takes (T) or (const T*, T*, n), is
/// called only inside the range, and may have an error of `noise`. Any value passes at a kink or a
/// jump.
///
/// An error hidden by the rounding of f cannot be detected: where a sigmoid has rounded to 1,
/// only `audit` can tell a correct derivative from 0.
template <class T, class Function, class Derivative>
Verdict check_derivative(Function&& f, Derivative&& df, double low, double high,
                         const Tolerance& noise = default_noise) {
  detail::Guard guard;
  return guard.apply_fault(detail::check_derivative_on_range<T>(
      {"the function", f, guard}, {"the derivative", df, guard}, low, high, noise));
}

}  // namespace actfn::verify
