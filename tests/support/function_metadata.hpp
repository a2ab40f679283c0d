// The formula, range and error bound of an elementwise function.
#pragma once

#include <array>
#include <functional>

namespace test {

/// Stands for infinity, which -ffast-math does not support.
inline constexpr double unbounded = 1.7e308;

/// The documented error bound, in ULP.
struct ErrorBound {
  double value = 8;
  double derivative = 8;
  /// Within 0.5 of this root of the derivative, an absolute error of 4 epsilon also passes.
  double root = unbounded;
  /// Optional. Returns the argument u of the exponential, which adds 4 |u| ULP to the bound.
  std::function<double(double)> exponent = nullptr;
  /// Optional. Returns the largest term of the formula, in whose ULP the value's error is measured.
  std::function<double(double)> largest_term = nullptr;
  /// The nonzero roots of the second derivative, which have the same exception as `root`.
  std::array<double, 2> inflections = {unbounded, unbounded};
  /// The roots, and the distances from them, are in units of rate * x. The second derivative's
  /// absolute error is in units of `rate`.
  double rate = 1;

  static constexpr double second_derivative = 16;
};

/// The closed interval that contains every value of the function.
struct ValueRange {
  double low = -unbounded;
  double high = unbounded;
};

struct FunctionMetadata {
  const char* label;
  const char* formula;
  const char* derivative;
  const char* at_kinks;
  const char* pytorch;
  const char* onnx;
  ValueRange range = {};
  ErrorBound bound = {};
};

}  // namespace test
