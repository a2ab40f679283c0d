// Comparing a function of one variable with its claimed derivative around one point.
//
// Over any interval, the secant of f equals the mean of f'. Unlike a finite difference, this holds
// at kinks too. A window is four adjacent intervals. A kink, a jump or noise perturbs one of them,
// or several differently; only an incorrect derivative shifts all four equally.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>

#include "actfn/verify/verdict.hpp"

namespace actfn::verify {

/// The error that `check_derivative` and `check_backward` allow to correct code by default.
inline constexpr Tolerance default_noise{16, 0};

namespace detail {

/// Derivatives at 17 evenly spaced nodes. Every fourth node bounds an interval, and has a value
/// too.
struct Window {
  static constexpr std::size_t interval_count = 4;
  static constexpr std::size_t node_count = 4 * interval_count + 1;
  static constexpr std::size_t centre = node_count / 2;

  std::array<double, interval_count + 1> edge{};
  std::array<double, interval_count + 1> value{};
  std::array<double, node_count> derivative{};
  /// The error allowed in each value, and in any derivative.
  std::array<double, interval_count + 1> value_noise{};
  double derivative_noise = 0;
};

template <class T>
double get_relative_noise(const Tolerance& noise) {
  return noise.ulp * std::numeric_limits<T>::epsilon() + noise.relative;
}

/// The error allowed to a T that is computed from terms as large as `size`.
template <class T>
double compute_noise(double size, const Tolerance& noise) {
  return get_relative_noise<T>(noise) * size + noise.absolute + (std::numeric_limits<T>::min)();
}

struct IntervalErrors {
  double mismatch;    // the secant minus the mean derivative
  double noise;       // the bound on its rounding error
  double truncation;  // the bound on its quadrature error
};

inline IntervalErrors measure_interval(const Window& window, std::size_t k) {
  const double* s = &window.derivative[4 * k];
  const double width = window.edge[k + 1] - window.edge[k];
  const double coarse = s[0] / 6 + s[2] / 1.5 + s[4] / 6;
  const double fine = s[0] / 12 + s[1] / 3 + s[2] / 6 + s[3] / 3 + s[4] / 12;
  // Twice the difference of the two Simpson rules bounds the error even if f' has a jump.
  return {(window.value[k + 1] - window.value[k]) / width - fine,
          (window.value_noise[k] + window.value_noise[k + 1]) / width + window.derivative_noise,
          2 * std::abs(fine - coarse)};
}

/// The comparison of the derivative with the secants around one point.
struct Finding {
  enum class Kind { Unknown, Agrees, Differs };
  Kind kind = Kind::Unknown;
  double input = 0;
  double actual = 0;
  double expected = 0;
  double uncertainty = 0;

  double get_certain_error() const { return std::abs(actual - expected) - uncertainty; }

  /// Keeps the larger certain error, or among agreements the smaller uncertainty.
  void merge(const Finding& other) {
    const bool is_more_precise = kind == Kind::Differs
                                     ? other.get_certain_error() > get_certain_error()
                                     : other.uncertainty < uncertainty;
    if (other.kind > kind || (other.kind == kind && is_more_precise)) *this = other;
  }

  template <class T>
  std::string describe() const {
    const double error = std::abs(actual - expected);
    return format_exact<T>("actual ", actual, ", expected about ", expected) +
           format_rounded(" (error ", error, " absolute, ",
                          error / (std::max)(std::abs(actual), std::abs(expected)),
                          " relative; noise accounts for up to ", uncertainty, " absolute)");
  }
};

/// The finding of one window, and whether a wider one could be more precise.
struct WindowAnalysis {
  Finding finding;
  bool can_widen = false;
};

inline WindowAnalysis analyze_window(const std::optional<Window>& window) {
  if (!window) return {};
  double lowest = (std::numeric_limits<double>::max)();
  double highest = -lowest;
  double bound = 0;
  bool resolved = true;
  for (std::size_t k = 0; k < Window::interval_count; ++k) {
    const IntervalErrors interval = measure_interval(*window, k);
    if (!is_finite(interval.mismatch) || !is_finite(interval.noise + interval.truncation))
      return {};
    lowest = (std::min)(lowest, interval.mismatch);
    highest = (std::max)(highest, interval.mismatch);
    bound = (std::max)(bound, interval.noise + interval.truncation);
    resolved = resolved && interval.truncation <= interval.noise;
  }
  const double spread = highest - lowest;
  const double min_mismatch = (std::max)(lowest, -highest);  // Negative if the signs differ.
  const bool differs = min_mismatch > bound && min_mismatch > spread;
  const double actual = window->derivative[Window::centre];
  const Finding finding{differs ? Finding::Kind::Differs : Finding::Kind::Agrees,
                        window->edge[Window::interval_count / 2], actual,
                        actual + (lowest / 2 + highest / 2), bound + spread / 2};
  return {finding, resolved && spread <= 2 * bound};
}

/// The width of the first window around a point whose rounding error is that of `scale`.
template <class T>
double get_min_window_width(double scale) {
  return scale * (std::max)(256.0 * std::numeric_limits<T>::epsilon(), 0x1p-32);
}

/// Analyses `measure(width)` for growing widths. Rounding limits a narrow window and curvature a
/// wide one; starting narrow finds the best width and never skips a feature of the function.
template <class Measure>
Finding search_widths(double narrowest, double widest, Measure measure) {
  Finding finding;
  for (double width = (std::min)(narrowest, widest);; width = 4 * (std::min)(width, widest / 4)) {
    WindowAnalysis analysis = analyze_window(measure(width));
    if (analysis.finding.kind == Finding::Kind::Differs) {
      // A step function or an oscillation can alias at one width. An incorrect derivative also
      // differs at an unrelated width, and is not contradicted by a narrower window.
      const bool ruled_out = finding.kind == Finding::Kind::Agrees &&
                             analysis.finding.get_certain_error() > 4 * finding.uncertainty;
      if (ruled_out) return finding;
      if (analyze_window(measure(0.854 * width)).finding.kind != Finding::Kind::Differs) {
        analysis.finding = {};
      }
    }
    finding.merge(analysis.finding);
    if (!analysis.can_widen || width >= 0.99 * widest) return finding;
  }
}

}  // namespace detail
}  // namespace actfn::verify
