// Causal attention weights and SwiGLU on raw buffers whose rows are padded to a stride.
#include <actfn/actfn.hpp>
#include <array>
#include <cmath>
#include <cstddef>

#include "common/check.hpp"

constexpr std::size_t tokens = 6;
constexpr std::size_t head_size = 16;
constexpr std::size_t width = 11;
constexpr std::size_t stride = 32;
using Buffer = std::array<float, tokens * stride>;

// Row r holds token r's dot products with every key. It may attend to the first r + 1 of them.
static void attention_weights(float* scores) {
  actfn::AttentionOptions<float> options;
  options.scale = 1 / std::sqrt(float{head_size});
  options.highest_diagonal = 0;
  actfn::AttentionSoftmax<float>(options).forward(scores, scores, {tokens, tokens, stride});
}

// Each row holds `width` gates, then `width` values. The result replaces the gates.
static void swiglu(float* rows) {
  const actfn::Gated<actfn::Silu<float>> gated;
  for (float* row = rows; row != rows + tokens * stride; row += stride) {
    gated.forward(row, row + width, row, width);
  }
}

int main() {
  Buffer input{};
  for (std::size_t i = 0; i < input.size(); ++i) {
    input[i] = 5 * std::sin(static_cast<float>(i));
  }
  Buffer weights = input;
  attention_weights(weights.data());
  Buffer gated = input;
  swiglu(gated.data());

  examples::Check check;
  for (std::size_t row = 0; row < tokens; ++row) {
    const auto x = [&](std::size_t i) { return double{input[row * stride + i]}; };
    const auto odds = [&](std::size_t i) { return i <= row ? std::exp(x(i) / 4) : 0; };
    double total = 0;
    for (std::size_t i = 0; i < tokens; ++i) {
      total += odds(i);
    }
    // Past each result, the buffer must be as it was.
    for (std::size_t i = 0; i < stride; ++i) {
      check.near("attention", weights[row * stride + i], i < tokens ? odds(i) / total : x(i));
      check.near("SwiGLU", gated[row * stride + i],
                 i < width ? x(i) / (1 + std::exp(-x(i))) * x(width + i) : x(i));
    }
  }
  return check.finish();
}
