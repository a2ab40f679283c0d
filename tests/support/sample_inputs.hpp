// Inputs for accuracy tests: every magnitude, the typical ranges, and both sides of each threshold.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

namespace test {

/// The kinks of the listed functors, and the points where a kernel clamps, masks or flushes.
template <class T>
std::vector<T> get_thresholds() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> points = {0, Limits::min(), Limits::max(), 0x1p-60F, 0x1p60F};
  for (const double point :
       {1.,      1.5,     2.,      2.75,    3.,     3.9,     4.3,     5.,      6.,
        10.5,    11.5,    13.1463, 13.3419, 89.65,  91.857,  92.84,   714.969, 16.,
        22.5,    23.,     37.6159, 37.7123, 45.,    0.5,     9.,      19.,     32.,
        13.5365, 37.8085, 10.3679, 21.2707, 46.619, 358.178, 0x1p-30, 0x1p-63, 3.279e-13}) {
    points.push_back(static_cast<T>(point));
  }
  // The boundaries between the table entries of the range reductions: near 0, and near overflow.
  const double step = std::log(2.0) / 64;
  for (int k = 1; k < 256; ++k) points.push_back(static_cast<T>(k * step));
  for (int k = -6; k < 26; ++k) {
    const double end = (Limits::max_exponent + k) * 64 * step;
    for (const double point : {end, end + 0.001, end + 32 * step, end / 2, (end + 0.001) / 2}) {
      points.push_back(static_cast<T>(point));
    }
  }
  return points;
}

/// The `neighbour_count` nearest numbers on each side of each threshold and of its negative.
template <class T>
std::vector<T> sample_around_thresholds(int neighbour_count) {
  std::vector<T> inputs;
  for (const T point : get_thresholds<T>()) {
    for (const T towards : {std::numeric_limits<T>::max(), T{0}}) {
      T x = point;
      for (int i = 0; i < neighbour_count; ++i, x = std::nextafter(x, towards))
        inputs.insert(inputs.end(), {x, -x});
    }
  }
  return inputs;
}

/// Finite numbers that cycle through any magnitude, magnitudes near 1, and four uniform ranges.
template <class T>
std::vector<T> sample_finite_values(std::size_t count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::uniform_real_distribution<double> unit(-1, 1);
  const double widths[] = {1.5, 6, 48, 1.07 * std::numeric_limits<T>::max_exponent * std::log(2.0)};
  std::vector<T> inputs(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t bits = random();
    const T mantissa =
        static_cast<T>(std::copysign(1.5 + 0.4999999 * unit(random), bits % 2 != 0 ? 1 : -1));
    const int span = std::numeric_limits<T>::max_exponent - 2;
    if (i % 6 == 0) {
      inputs[i] = std::ldexp(mantissa, static_cast<int>(bits / 2 % (2 * span + 2)) - span);
    } else if (i % 6 == 1) {
      inputs[i] = std::ldexp(mantissa, static_cast<int>(bits / 2 % 40) - 32);
    } else {
      inputs[i] = static_cast<T>(widths[i % 6 - 2] * unit(random));
    }
  }
  return inputs;
}

}  // namespace test
