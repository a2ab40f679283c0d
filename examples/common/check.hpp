// How the short examples check their own results.
#pragma once

#include <cmath>
#include <cstdio>

namespace examples {

class Check {
 public:
  /// Passes if the two agree to `tolerance`, taken as relative for values beyond 1.
  template <class T>
  void near(const char* what, T got, double expected, double tolerance = 1e-5) {
    const auto value = static_cast<double>(got);
    const bool close = std::abs(value - expected) <= tolerance * std::fmax(1, std::abs(expected));
    if (!close) {
      std::printf("%s: got %.9g, expected %.9g\n", what, value, expected);
      ++failures_;
    }
    ++checks_;
  }

  /// Prints the verdict and returns the program's exit status.
  [[nodiscard]] int finish() const {
    std::printf("%d of %d checks passed\n", checks_ - failures_, checks_);
    return failures_ == 0 ? 0 : 1;
  }

 private:
  int checks_ = 0;
  int failures_ = 0;
};

}  // namespace examples
