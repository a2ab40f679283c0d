// Choosing the inputs of a check of an elementwise function.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <random>
#include <type_traits>
#include <vector>

#include "actfn/verify/format.hpp"
#include "actfn/verify/verdict.hpp"

namespace actfn::verify::detail {

/// A number in [0, 1). The standard fixes the engine's output, but not a distribution's.
inline double draw_uniform(std::mt19937_64& engine) {
  return static_cast<double>(engine() >> 11U) * 0x1p-53;
}

template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

template <class T>
inline constexpr Bits<T> sign_bit = Bits<T>{1} << (8 * sizeof(T) - 1);

/// The index of x among all values of T in increasing order: neighbours differ by 1.
template <class T>
Bits<T> to_rank(T x) {
  Bits<T> bits = 0;
  std::memcpy(&bits, &x, sizeof bits);
  return (bits & sign_bit<T>) != 0 ? ~bits : bits | sign_bit<T>;
}

template <class T>
T from_rank(Bits<T> rank) {
  const Bits<T> bits = (rank & sign_bit<T>) != 0 ? rank ^ sign_bit<T> : ~rank;
  T x = 0;
  std::memcpy(&x, &bits, sizeof x);
  return x;
}

/// The finite values of T from `low` to `high`, both included.
template <class T>
struct Range {
  T low;
  T high;
};

template <class T>
T round_to_finite(double x) {
  constexpr double largest = (std::numeric_limits<T>::max)();
  return static_cast<T>(std::clamp(x, -largest, largest));
}

template <class T>
Range<T> validate_range(const char* function_name, double low, double high) {
  require_float_or_double<T>();
  if (is_nan(low) || is_nan(high) || round_to_finite<T>(low) >= round_to_finite<T>(high)) {
    core::fail(function_name,
               "the range is empty or reversed: it needs low < high, got [%.17g, %.17g]", low,
               high);
  }
  return {round_to_finite<T>(low), round_to_finite<T>(high)};
}

/// Whether this thread reads subnormal inputs as zero, as a program linked with -ffast-math does.
template <class T>
bool flushes_subnormals() {
  const volatile T smallest = from_rank<T>(sign_bit<T> + 1);
  return !(smallest > 0);
}

/// Whether the value at this rank lies in the range, and is not flushed to zero.
template <class T>
bool is_usable(Bits<T> rank, const Range<T>& range) {
  const Bits<T> steps_from_zero = rank >= sign_bit<T> ? rank - sign_bit<T> : sign_bit<T> - 1 - rank;
  const bool subnormal =
      steps_from_zero != 0 && steps_from_zero >> (std::numeric_limits<T>::digits - 1) == 0;
  return to_rank(range.low) <= rank && rank <= to_rank(range.high) &&
         !(subnormal && flushes_subnormals<T>());
}

/// Where kinks and thresholds tend to lie: the ends, zero, quarters and powers of two.
template <class T>
std::vector<T> get_special_points(const Range<T>& range) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> points{range.low, range.high};
  for (int quarters = -40; quarters <= 40; ++quarters)
    points.push_back(static_cast<T>(quarters) / 4);
  for (int exponent = Limits::min_exponent - 1; exponent < Limits::max_exponent; ++exponent) {
    points.push_back(std::ldexp(T{1}, exponent));
    points.push_back(-points.back());
  }
  return points;
}

/// Inputs in increasing order: every value in the range if there are at most `count`. Otherwise the
/// special points with their neighbours, and about `count` more, spread evenly over the bit
/// patterns, over the range, and over its parts near zero, where activations are nonlinear and then
/// underflow.
template <class T>
std::vector<T> sample_range(const Range<T>& range, std::size_t count) {
  const Bits<T> first = to_rank(range.low);
  const Bits<T> last = to_rank(range.high);
  std::vector<Bits<T>> ranks;
  if (last - first < count) {
    for (Bits<T> rank = first; rank <= last; ++rank) ranks.push_back(rank);
  } else {
    std::mt19937_64 engine;
    const auto stratum_count = static_cast<Bits<T>>(count / 5 + 1);
    const Bits<T> stride = (last - first) / stratum_count;
    for (Bits<T> i = 0; i < stratum_count; ++i) {
      ranks.push_back(first + i * stride + static_cast<Bits<T>>(engine() % stride));
    }
    // The largest limit keeps high - low finite, which -ffast-math may use for the interpolation.
    for (const double limit : {8.0, 128.0, 1024.0, (std::numeric_limits<T>::max)() / 4.0}) {
      const double low = std::max<double>(range.low, -limit);
      const double high = std::min<double>(range.high, limit);
      for (Bits<T> i = 0; low < high && i < stratum_count; ++i) {
        const double fraction =
            (static_cast<double>(i) + draw_uniform(engine)) / static_cast<double>(stratum_count);
        ranks.push_back(to_rank(round_to_finite<T>(low * (1 - fraction) + high * fraction)));
      }
    }
    for (const T point : get_special_points(range)) {
      ranks.insert(ranks.end(), {to_rank(point) - 1, to_rank(point), to_rank(point) + 1});
    }
    std::sort(ranks.begin(), ranks.end());
    ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
  }

  std::vector<T> inputs;
  for (const Bits<T> rank : ranks) {
    if (is_usable(rank, range)) inputs.push_back(from_rank<T>(rank));
  }
  return inputs;
}

/// The values of a 16-bit type for which `accepts` is true. Made from bits, NaNs keep their
/// payloads.
template <class T, class Predicate>
std::vector<T> enumerate_values(Predicate accepts) {
  std::vector<T> values;
  for (std::uint32_t bits = 0; bits <= 0xffff; ++bits) {
    const T x = from_bits_16<T>(static_cast<std::uint16_t>(bits));
    if (accepts(to_value(x))) values.push_back(x);
  }
  return values;
}

template <class T>
std::vector<T> generate_finite_inputs(const Range<Value<T>>& range,
                                      [[maybe_unused]] std::size_t count) {
  if constexpr (is_16_bit<T>) {
    return enumerate_values<T>([&range](float x) { return is_usable(to_rank(x), range); });
  } else {
    return sample_range(range, count);
  }
}

template <class T>
std::vector<T> generate_nan_inputs() {
  if constexpr (is_16_bit<T>) {
    return enumerate_values<T>(is_nan<float>);
  } else {
    return {not_a_number<T>()};
  }
}

}  // namespace actfn::verify::detail
