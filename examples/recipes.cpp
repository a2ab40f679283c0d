// The code of docs/recipes.md, each recipe with a check of its result.
#include <actfn/actfn.hpp>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <vector>

#include "common/check.hpp"

namespace {

using Floats = std::vector<float>;

constexpr std::size_t token_count = 8;
constexpr float minus_infinity = -std::numeric_limits<float>::infinity();

examples::Check check;

Eigen::MatrixXf make_matrix(Eigen::Index row_count, Eigen::Index column_count) {
  Eigen::MatrixXf matrix(row_count, column_count);
  for (Eigen::Index i = 0; i < matrix.size(); ++i) matrix(i) = 3 * std::sin(static_cast<float>(i));
  return matrix;
}

void check_padded_batch() {
  const std::size_t class_count = 4;
  const Floats logits(3 * class_count);
  const std::vector<int> labels = {2, -100, 0};
  Floats d_logits(logits.size());

  actfn::LossOptions<float> options;
  options.ignore_index = -100;
  const actfn::SoftmaxCrossEntropy<float> entropy(options);
  const auto rows = actfn::Rows::of(labels.size(), class_count);
  const float loss = entropy.mean_with_derivative(logits, labels, d_logits, rows);

  check.near("mean loss", loss, std::log(4));
  check.near("gradient of the mean", d_logits[2], -0.375);
  check.near("padding", d_logits[class_count], 0);
}

void check_soft_cap() {
  const Floats logits = {-3, -5, -4, minus_infinity, minus_infinity};
  const std::vector<int> labels = {0};
  Floats d_logits(logits.size());
  const auto rows = actfn::Rows::of(1, logits.size());

  actfn::LossOptions<float> options;
  options.soft_cap = 2;
  const actfn::SoftmaxCrossEntropy<float> entropy(options);
  const float loss = entropy.mean_with_derivative(logits, labels, d_logits, rows);

  check.near("capped loss", loss, 1.00743203);
  check.near("gradient through the cap", d_logits[0],
             std::expm1(-1.00743203) / std::pow(std::cosh(1.5), 2));
  check.near("gradient of a masked logit", d_logits[3], 0);
}

void check_sliding_window() {
  const float head_size = 64;
  const std::ptrdiff_t window_size = 4;
  Floats scores(token_count * token_count);

  actfn::AttentionOptions<float> options;
  options.scale = 1 / std::sqrt(head_size);
  options.highest_diagonal = 0;               // Causal.
  options.lowest_diagonal = 1 - window_size;  // Omit this for no window.
  actfn::AttentionSoftmax<float>(options).forward(scores, scores,
                                                  actfn::Rows::of(token_count, token_count));

  for (std::size_t key = 0; key < token_count; ++key) {
    check.near("window", scores[6 * token_count + key], key >= 3 && key <= 6 ? 0.25 : 0);
  }
}

void check_alibi() {
  const float slope = 0.5;
  // bfloat16 cannot represent every distance in a sequence of this length.
  const std::size_t sequence_length = 600;
  const std::vector<actfn::Bfloat16> scores(sequence_length * sequence_length,
                                            actfn::Bfloat16(0.F));
  Floats p(scores.size());

  Floats distances(2 * sequence_length - 1);
  std::iota(distances.begin(), distances.end(), 1.0F - sequence_length);
  actfn::AttentionOptions<actfn::Bfloat16> options;
  options.bias = distances.data() + sequence_length - 1;  // The distance 0.
  options.bias_stride = -1;
  options.bias_scale = slope;
  options.highest_diagonal = 0;
  const auto rows = actfn::Rows::of(sequence_length, sequence_length);
  actfn::AttentionSoftmax<actfn::Bfloat16>(options).forward(scores, p, rows);

  const std::array<double, 4> expected = {0.18632372, 0.30719589, 0.50648039, 0};
  for (std::size_t key = 0; key < expected.size(); ++key) {
    check.near("ALiBi, query 2", p[2 * sequence_length + key], expected[key]);
  }
  check.near("ALiBi, last query", p.back(), 1 - std::exp(-0.5));
}

void check_tiled_attention(Eigen::Index key_count) {
  const Eigen::Index tile_size = 4;
  const Eigen::Index query_count = 3;
  const Eigen::MatrixXf queries = make_matrix(5, query_count) / 4;
  const Eigen::MatrixXf keys = make_matrix(5, key_count);
  const Eigen::MatrixXf values = keys.reverse();
  // Query 0 is fully masked, and query 2 is masked in the first tile.
  Eigen::ArrayXX<bool> keep = Eigen::ArrayXX<bool>::Constant(key_count, query_count, true);
  keep.col(0) = false;
  keep.col(2).head(std::min(tile_size, key_count - 1)) = false;

  Eigen::ArrayXf maximum = Eigen::ArrayXf::Constant(query_count, minus_infinity);
  Eigen::ArrayXf total = Eigen::ArrayXf::Zero(query_count);
  Eigen::ArrayXf rescale(query_count);
  Eigen::ArrayXXf result = Eigen::ArrayXXf::Zero(values.rows(), query_count);
  for (Eigen::Index first = 0; first < key_count; first += tile_size) {
    const Eigen::Index size = std::min(tile_size, key_count - first);
    actfn::AttentionOptions<float> options;
    options.keep = &keep(first, 0);
    options.keep_stride = key_count;
    Eigen::MatrixXf block = keys.middleCols(first, size).transpose().lazyProduct(queries);
    actfn::AttentionSoftmax<float>(options).forward_block(
        block.data(), block.data(), actfn::Rows::of(query_count, size), maximum.data(),
        total.data(), rescale.data());
    result.rowwise() *= rescale.transpose();
    result += values.middleCols(first, size).lazyProduct(block).array();
  }
  result.rowwise() /= total.max(1).transpose();

  for (Eigen::Index query = 0; query < query_count; ++query) {
    double weighted_sum = 0;
    double sum = 0;
    for (Eigen::Index key = 0; key < key_count; ++key) {
      const double score = keys.col(key).dot(queries.col(query));
      const double weight = keep(key, query) ? std::exp(score) : 0;
      weighted_sum += weight * values(2, key);
      sum += weight;
    }
    check.near("tiled attention", result(2, query), query == 0 ? 0 : weighted_sum / sum);
  }
}

/// Replaces the logits in `shards` with their probabilities.
void apply_sharded_softmax(std::vector<Floats>& shards) {
  Floats maximum(shards.size(), minus_infinity);
  Floats total(shards.size(), 0);
  for (std::size_t s = 0; s < shards.size(); ++s) {  // Each on its own machine.
    float rescale = 0;
    const auto row = actfn::Rows::of(1, shards[s].size());
    actfn::AttentionSoftmax<float>().forward_block(shards[s], shards[s], row, &maximum[s],
                                                   &total[s], &rescale);
  }
  // The maximum and the sum are each one all-reduce.
  const float global_maximum = *std::max_element(maximum.begin(), maximum.end());
  const auto get_scale = [&](std::size_t s) {
    return total[s] == 0 ? 0 : std::exp(maximum[s] - global_maximum);
  };
  float sum = 0;
  for (std::size_t s = 0; s < shards.size(); ++s) sum += total[s] * get_scale(s);
  for (std::size_t s = 0; s < shards.size(); ++s) {
    for (float& weight : shards[s]) weight *= get_scale(s) / std::max(sum, 1.0F);
  }
}

void check_sharded_vocabulary() {
  std::vector<Floats> shards = {{1, 2}, {minus_infinity}, {}, {5, 0, 3}};
  apply_sharded_softmax(shards);
  const double sum = 1 + std::exp(1) + std::exp(2) + std::exp(3) + std::exp(5);
  check.near("first shard", shards[0][1], std::exp(2) / sum);
  check.near("masked shard", shards[1][0], 0);
  check.near("last shard", shards[3][0], std::exp(5) / sum);

  shards = {{minus_infinity}, {minus_infinity, minus_infinity}};
  apply_sharded_softmax(shards);
  for (const Floats& shard : shards) {
    for (const float probability : shard) check.near("fully masked row", probability, 0);
  }
}

void check_bfloat16_logits() {
  const std::vector<actfn::Bfloat16> logits(300, actfn::Bfloat16(1.0F));
  const std::vector<int> labels = {7, 0, 99};

  const actfn::SoftmaxCrossEntropy<actfn::Bfloat16> entropy;
  const float loss = entropy.mean(logits, labels, actfn::Rows::of(3, 100));

  check.near("bfloat16 loss", loss, std::log(100));
}

void check_clamped_swiglu() {
  const Floats gates = {9, -1};
  const Floats values = {-8, 2};
  Floats y(2);

  const auto swiglu = [](auto gate, auto value) {
    const actfn::HardTanh<float> clamp(-7, 7);
    gate = min(gate, 7);
    return gate * actfn::Sigmoid<float>()(1.702F * gate) * (clamp(value) + 1);
  };
  actfn::transform(swiglu, actfn::in(gates, values), actfn::out(y));

  check.near("clamped SwiGLU", y[0], -6 * 7 / (1 + std::exp(-1.702 * 7)));
}

void check_gradient_accumulation() {
  const Floats x = {0};
  const Floats dy = {2};
  Floats dx = {1};

  const auto add_gradient = [](auto input, auto d_output, auto accumulated) {
    return accumulated + actfn::Gelu<float>().backward(input, d_output);
  };
  actfn::transform(add_gradient, actfn::in(x, dy, dx), actfn::out(dx));

  check.near("accumulated gradient", dx[0], 2);

  const Floats logits(8);
  const std::vector<int> labels = {1, 3};
  const float total_label_count = 10;
  const actfn::SoftmaxCrossEntropy<float> entropy;
  Floats d_logits(logits.size());

  const Floats d_loss(labels.size(), 1 / total_label_count);
  entropy.backward(logits, labels, d_loss, d_logits, actfn::Rows::of(labels.size(), 4));

  check.near("micro-batch gradient", d_logits[1], -0.075);
}

void check_greedy_decoding(float temperature) {
  const Floats logits = {1, 4, 2};
  Floats p(logits.size());

  if (temperature == 0) {
    actfn::Hardmax<float>().forward(logits, p);
  } else {
    actfn::Softmax<float>(temperature).forward(logits, p);
  }

  check.near("greedy choice", p[1], 1);
}

}  // namespace

int main() {
  check_padded_batch();
  check_soft_cap();
  check_sliding_window();
  check_alibi();
  for (const Eigen::Index key_count : {1, 8, 11}) check_tiled_attention(key_count);
  check_sharded_vocabulary();
  check_bfloat16_logits();
  check_clamped_swiglu();
  check_gradient_accumulation();
  check_greedy_decoding(0);
  check_greedy_decoding(0.01F);
  return check.finish();
}
