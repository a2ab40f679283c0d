// The rows of logits on which a slice function is audited.
#pragma once

#include <algorithm>
#include <cstddef>
#include <random>
#include <string>
#include <vector>

#include "actfn/verify/inputs.hpp"
#include "actfn/verify/text.hpp"
#include "actfn/verify/verdict.hpp"

namespace actfn::verify {

/// The arguments of one call of a slice function.
template <class T>
struct Row {
  /// Such as "large logits".
  const char* kind = "";
  std::vector<T> x;
  /// How many elements after a multiple of 64 bytes each array starts.
  std::size_t offset = 0;
  /// The class, or -1, and the targets, or none: what a loss takes besides x.
  std::ptrdiff_t label = -1;
  std::vector<T> targets;

  std::string describe() const {
    std::string description =
        detail::format_rounded("a row of ", kind, " (n = ", x.size(), ", offset ", offset,
                               ", x = ", detail::format_list(x));
    if (label >= 0) description += detail::format_rounded(", class ", label);
    if (!targets.empty()) description += ", targets = " + detail::format_list(targets);
    return description + ")";
  }
};

namespace detail {

/// The arguments from which one logit is generated.
struct LogitContext {
  std::size_t i;
  std::size_t n;
  /// Uniform in [-4, 4).
  double random;
  /// The largest finite value of the type under test.
  double largest;
  /// The position of the peak, in the rows that have a moving one.
  std::size_t peak_index;

  double mask_if(bool is_masked) const { return is_masked ? -infinity<double>() : random; }
  double nan_if(bool is_selected) const { return is_selected ? not_a_number<double>() : random; }
};

struct RowKind {
  const char* name;
  double (*generate_logit)(const LogitContext&);
};

/// Each kind exposes some fault: no maximum, one that starts at a finite constant or omits the
/// remainder, an exponential with no clamp, a running maximum that starts with -inf, or a maximum
/// or clamp that drops NaN.
inline constexpr RowKind row_kinds[] = {
    {"small logits", [](const LogitContext& c) { return c.random; }},
    {"equal logits", [](const LogitContext&) { return 3.0; }},
    {"widely spread logits", [](const LogitContext& c) { return 25 * c.random; }},
    {"rising logits",
     [](const LogitContext& c) { return (std::min)(static_cast<double>(c.i) / 8, c.largest); }},
    {"large logits", [](const LogitContext& c) { return 1000 + c.random; }},
    {"large negative logits", [](const LogitContext& c) { return c.random - 1000; }},
    {"logits near -20000", [](const LogitContext& c) { return c.random - 20000; }},
    {"huge negative logits",
     [](const LogitContext& c) { return c.largest / 16 * (c.random - 11); }},
    {"logits at the lowest finite value", [](const LogitContext& c) { return -c.largest; }},
    {"huge equal logits", [](const LogitContext& c) { return c.largest / 4; }},
    {"logits with a peak at the end",
     [](const LogitContext& c) { return c.i + 1 == c.n ? 999 : c.random; }},
    {"logits with finite masks",
     [](const LogitContext& c) { return c.i % 3 == 1 ? -c.largest : c.random; }},
    {"logits masked at the start", [](const LogitContext& c) { return c.mask_if(c.i < c.n / 2); }},
    {"logits masked at the end", [](const LogitContext& c) { return c.mask_if(c.i > c.n / 2); }},
    {"logits with scattered masks", [](const LogitContext& c) { return c.mask_if(c.i % 3 == 1); }},
    {"logits masked but for one", [](const LogitContext& c) { return c.mask_if(c.i != c.n / 2); }},
    {"logits with NaN at the start", [](const LogitContext& c) { return c.nan_if(c.i == 0); }},
    {"logits with NaN in the middle",
     [](const LogitContext& c) { return c.nan_if(c.i == c.n / 2); }},
    {"logits with NaN at the end", [](const LogitContext& c) { return c.nan_if(c.i + 1 == c.n); }},
};

inline constexpr RowKind fully_masked_row{"masks only",
                                          [](const LogitContext& c) { return c.mask_if(true); }};

/// If the maximum omits the peak, its exponential overflows: e^96 in float, and e^996 in double.
inline constexpr RowKind peak_row{"logits with one peak", [](const LogitContext& c) {
                                    if (c.i != c.peak_index) return c.random;
                                    return c.largest > 1e39 ? 1000.0 : 100.0;
                                  }};

/// The cost of a peak at every index is quadratic in n. So only the short rows and one long row
/// have them all, and the others have 16 that include both ends.
inline std::vector<std::size_t> get_peak_indices(std::size_t n, std::size_t max_length) {
  const bool is_exhaustive = n <= 65 || n == std::min<std::size_t>(max_length, 1025);
  std::vector<std::size_t> indices(is_exhaustive ? n : 16);
  for (std::size_t k = 0; k < indices.size(); ++k)
    indices[k] = is_exhaustive ? k : k * (n - 1) / 15;
  return indices;
}

/// Every length up to 65, then the powers of two with their neighbours, and `max_length` itself.
inline std::vector<std::size_t> get_row_lengths(std::size_t max_length) {
  std::vector<std::size_t> lengths;
  for (std::size_t n = 1; n < max_length; ++n) {
    const auto is_power = [](std::size_t m) { return (m & (m - 1)) == 0; };
    if (n <= 65 || is_power(n - 1) || is_power(n) || is_power(n + 1)) lengths.push_back(n);
  }
  lengths.push_back(max_length);
  return lengths;
}

/// The index of a random finite element above `mask`, or the last index if there is none.
template <class T>
std::size_t draw_unmasked_index(const std::vector<T>& x, double mask, std::mt19937_64& engine) {
  const auto start = static_cast<std::size_t>(engine() % x.size());
  for (std::size_t step = 0; step < x.size(); ++step) {
    const std::size_t i = (start + step) % x.size();
    if (is_finite(x[i]) && x[i] > mask) return i;
  }
  return x.size() - 1;
}

/// What a slice function takes besides x.
enum class TargetKind { Unused, Label, Targets };

/// A row of values of T. Its targets are sixteenths, so that their sum is 1 in every type.
template <class T>
Row<Value<T>> make_row(const RowKind& kind, std::size_t n, std::size_t peak_index,
                       TargetKind target_kind, std::mt19937_64& engine) {
  const auto largest = get_format<T>().template get_largest<double>();
  Row<Value<T>> row;
  row.kind = kind.name;
  row.x.resize(n);
  for (std::size_t i = 0; i < n; ++i) {
    row.x[i] = to_value(round_to<T>(
        kind.generate_logit({i, n, 8 * draw_uniform(engine) - 4, largest, peak_index})));
  }
  if (target_kind == TargetKind::Label) {
    row.label = static_cast<std::ptrdiff_t>(draw_unmasked_index(row.x, -largest, engine));
  } else if (target_kind == TargetKind::Targets) {
    row.targets.resize(n);
    for (int k = 0; k < 16; ++k)
      row.targets[draw_unmasked_index(row.x, -largest, engine)] += 0.0625F;
  }
  return row;
}

}  // namespace detail
}  // namespace actfn::verify
