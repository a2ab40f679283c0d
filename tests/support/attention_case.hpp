// Random shapes, options and inputs for the tests of AttentionSoftmax.
#pragma once

#include <memory>

#include "support/error_checker.hpp"

namespace test {

/// The seed determines the shape, the options and the inputs.
template <class S>
struct AttentionCase {
  explicit AttentionCase(unsigned seed) {
    std::mt19937 random(seed);
    const auto random_below = [&](std::size_t limit) { return random() % limit; };
    const std::size_t lengths[] = {1, 5, 16, 31, 64, 77, 130, 260, 515, 700, 4200};
    const std::size_t length = lengths[seed % 11], count = 1 + random_below(length > 1000 ? 3 : 22);
    rows = {count, length, length + random_below(2) * 3};
    x = make_logits<S>(get_padded_shape(), seed);
    dy = make_normal_values<S>(x.size(), seed + 1);
    bias = make_normal_values<S>(x.size(), seed + 2);
    keep_mask = std::make_unique<bool[]>(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) {
      keep_mask[i] = random_below(5) != 0;
      if (random_below(9) == 0) bias[i] = -infinity<S>();
    }
    const auto make_stride = [&]() -> std::optional<std::ptrdiff_t> {
      if (random_below(3) == 0) return std::nullopt;
      return random_below(2) * rows.stride;
    };
    const auto make_diagonal = [&] {
      return static_cast<std::ptrdiff_t>(random_below(length + 8)) - 8;
    };
    const float scales[] = {1, 0.125, 0.3F, 3};
    options.scale = scales[random_below(4)];
    if (random_below(4) == 0) options.soft_cap = random_below(2) == 0 ? 50 : 2.5F;
    if (random_below(2) == 0)
      options.bias = bias.data(), options.bias_stride = make_stride(),
      options.bias_scale = scales[random_below(4)];
    if (random_below(3) == 0) options.keep = keep_mask.get(), options.keep_stride = make_stride();
    if (random_below(3) == 0) options.lowest_diagonal = make_diagonal() / 2;
    if (random_below(2) == 0) options.highest_diagonal = make_diagonal();
    if (random_below(3) == 0) options.sink = 1.5;
    for (std::size_t r = 0; r < count; ++r) valid.push_back(random_below(length + 1));
    if (random_below(3) == 0) rows.valid = valid.data();
  }

  actfn::Extents get_padded_shape() const { return {rows.count, rows.stride, 1}; }

  Slice get_row(const std::vector<S>& tensor, std::size_t r) const {
    Slice elements = extract_slice<Wide>(tensor, get_padded_shape(), r);
    elements.resize(rows.length);
    return elements;
  }
  Slice get_masked_input(std::size_t r) const {
    Slice elements = get_row(x, r);
    for (std::size_t i = valid[r]; rows.valid != nullptr && i < rows.length; ++i) {
      elements[i] = -infinity<Wide>();
    }
    return elements;
  }

  /// The largest absolute error of a score in row r: 4 ULP of the larger of its two terms.
  Wide get_score_error(std::size_t r) const {
    actfn::AttentionOptions<S> unbiased = options;
    unbiased.bias = nullptr;
    const Slice terms =
        actfn::reference::AttentionSoftmax<Wide, S>(unbiased).scores(get_masked_input(r), r);
    const Slice scores =
        actfn::reference::AttentionSoftmax<Wide, S>(options).scores(get_masked_input(r), r);
    Wide largest_term = 0;
    for (std::size_t i = 0; i < scores.size(); ++i) {
      if (is_masked(scores[i])) continue;
      largest_term = std::max({largest_term, std::abs(terms[i]), std::abs(scores[i] - terms[i])});
    }
    return 4 * epsilon<actfn::RealOf<S>>() * largest_term;
  }

  actfn::Rows rows;
  actfn::AttentionOptions<S> options;
  std::vector<S> x, dy, bias;
  std::unique_ptr<bool[]> keep_mask;
  std::vector<std::size_t> valid;
};

}  // namespace test
