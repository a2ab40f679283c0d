// The types and strides of AttentionSoftmax's bias and mask, and its calls on Eigen objects.
#include <numeric>

#include "support/attention_case.hpp"

namespace test::softmax_attention_arguments {

using namespace actfn;

TEMPLATE_TEST_CASE("ALiBi from a float table of distances is accurate in 16 bits", "", half,
                   bfloat16) {
  using S = TestType;
  const std::size_t n = 600;
  Floats table(2 * n - 1);
  std::iota(table.begin(), table.end(), 1.F - n);
  AttentionOptions<S> options;
  options.bias = table.data() + n - 1, options.bias_stride = -1, options.bias_scale = 0.5;
  options.highest_diagonal = 0;
  const std::vector<S> x(n * n, S(0.F));
  Floats y(n * n);
  AttentionSoftmax(options).forward(x, y, Rows::of(n, n));
  const Floats expected = {0.18632372F, 0.30719589F, 0.50648039F, 0};
  for (std::size_t i = 0; i < 4; ++i) CHECK(std::abs(y[2 * n + i] - expected[i]) < 2e-7);
  CHECK(std::abs(y.back() - (1 - std::exp(-0.5))) < 2e-7);
}

/// Checks the forward and backward calls against the reference. B is the type of the bias.
template <class S, class B>
void check_bias_strides() {
  const std::uint8_t mask_bytes[] = {0, 1, 2, 128, 255};
  unsigned seed = 0;
  // Transposed rows, plain rows, and a row that is converted in chunks.
  for (const Rows& rows : {Rows::of(37, 3), Rows::of(19, 10), Rows::of(5, 70), Rows::of(2, 5200)}) {
    const auto length = static_cast<std::ptrdiff_t>(rows.length);
    for (const std::ptrdiff_t stride : {std::ptrdiff_t{-1}, std::ptrdiff_t{2}, -length - 1}) {
      if (length > 1000 && stride != -1) continue;
      INFO("bias_stride " << stride);
      const Extents shape{rows.count, rows.length, 1};
      const auto x = make_logits<S>(shape, ++seed), dy = make_normal_values<S>(x.size(), seed);
      const std::size_t span = (rows.count - 1) * static_cast<std::size_t>(std::abs(stride));
      const auto table = make_normal_values<B>(span + rows.length, seed + 1);
      std::vector<std::uint8_t> keep(x.size());
      for (std::size_t i = 0; i < keep.size(); ++i) keep[i] = mask_bytes[i % 5];
      GuardedBuffer table_memory(table.size() * sizeof(B)), keep_memory(keep.size());
      AttentionOptions<S> options;
      options.bias = table_memory.copy_in(table, seed % 2 == 0) + (stride < 0 ? span : 0);
      options.bias_stride = stride, options.bias_scale = 0.5;
      if (seed % 4 != 0) options.keep = keep_memory.copy_in(keep, seed % 2 == 0);
      std::vector<S> y(x.size(), not_a_number<S>()), dx = y;
      AttentionSoftmax(options).forward(x, y, rows);
      AttentionSoftmax(options).backward(x, dy, dx, rows);
      const reference::AttentionSoftmax<Wide, S> exact(options);
      for (std::size_t r = 0; r < rows.count; ++r) {
        const ErrorChecker<S> checker{shape, r, 1};
        const Slice row = checker.get_slice(x), row_dy = checker.get_slice(dy);
        const Slice scores = exact.scores(row, r), d = shift_logits(scores, 1);
        const Slice p = exact.forward(row, r), gradient = exact.backward(row, row_dy, r);
        const Slice actual_p = checker.get_slice(y), actual_gradient = checker.get_slice(dx);
        const Slice magnitudes = compute_term_magnitudes(p, multiply_elements(p, row_dy));
        Wide largest_term = 0;
        for (std::size_t i = 0; i < row.size(); ++i) {
          if (is_masked(scores[i])) continue;
          largest_term = std::max({largest_term, std::abs(row[i]), std::abs(scores[i] - row[i])});
        }
        const Wide score_error = 4 * epsilon<RealOf<S>>() * largest_term;
        const Wide gradient_bound =
            checker.get_bound(*std::min_element(d.begin(), d.end())) + 4 * score_error;
        for (std::size_t i = 0; i < row.size(); ++i) {
          checker.check_close("forward", i, actual_p[i], p[i],
                              (checker.get_bound(d[i]) + 2 * score_error) * p[i]);
          checker.check_close("backward", i, actual_gradient[i], gradient[i],
                              gradient_bound * magnitudes[i] + 1e-33L);
        }
      }
    }
  }
  SUCCEED();
}

TEST_CASE("attention meets its bounds with any bias stride, a float bias and a mask of bytes") {
  check_bias_strides<float, float>();
  check_bias_strides<double, double>();
  check_bias_strides<bfloat16, bfloat16>();
  check_bias_strides<bfloat16, float>();
  check_bias_strides<half, float>();
}

TEST_CASE("attention's gradient on Eigen objects matches finite differences") {
  const auto table = make_normal_values<double>(6, 3, 1);
  const std::uint8_t keep[] = {1, 200, 0, 7};
  AttentionOptions<double> options;
  options.bias = table.data() + 2, options.bias_stride = -1;
  options.keep = keep, options.keep_stride = 0;
  const AttentionSoftmax f(Each::Column, options);
  const auto x = make_normal_matrix<Eigen::MatrixXd>(4, 3, 1);
  const auto dy = make_normal_matrix<Eigen::MatrixXd>(4, 3, 2);
  Eigen::MatrixXd dx;
  f.backward(x, dy, dx);
  for (Eigen::Index i = 0; i < x.size(); ++i) {
    const auto compute_loss = [&](double step) {
      Eigen::MatrixXd y = x;
      y(i) += step;
      f.forward(y, y);
      return std::inner_product(y.data(), y.data() + y.size(), dy.data(), 0.0);
    };
    CHECK(std::abs((compute_loss(1e-5) - compute_loss(-1e-5)) / 2e-5 - dx(i)) < 1e-8);
  }
}

TEST_CASE("slice r of an Eigen object is row r of the attention options, in any storage order") {
  using Eigen::MatrixXf;
  for (unsigned seed = 0; seed < 33; ++seed) {
    INFO("seed " << seed);
    AttentionCase<float> scenario(seed);
    scenario.options.soft_cap = 0;
    const Rows rows = Rows::of(scenario.rows.count, scenario.rows.length);
    const auto row_count = static_cast<Eigen::Index>(rows.count);
    const auto length = static_cast<Eigen::Index>(rows.length);
    // In these, each slice is a contiguous column.
    const MatrixXf x = Eigen::Map<MatrixXf>(scenario.x.data(), length, row_count);
    const MatrixXf dy = Eigen::Map<MatrixXf>(scenario.dy.data(), length, row_count);
    MatrixXf y = x, dx = x, from_y = x, actual;
    const AttentionSoftmax by_row(Each::Row, scenario.options);
    const AttentionSoftmax by_column(Each::Column, scenario.options);
    by_row.forward(x.data(), y.data(), rows);
    by_row.backward(x.data(), dy.data(), dx.data(), rows);
    by_row.backward_from_output(y.data(), dy.data(), from_y.data(), rows);
    CHECK(same_bits(actual = by_column(x), y));
    CHECK(same_bits(actual = by_column.backward(x, dy), dx));
    CHECK(same_bits(actual = by_column.backward_from_output(y, dy), from_y));

    const MatrixXf strided_dy = dy.transpose();
    MatrixXf strided = x.transpose();
    CHECK(count_allocations([&] { strided = by_row(strided); }) == 0);
    CHECK(same_bits(actual = strided.transpose(), y));
    strided = x.transpose();
    by_row.backward(strided, strided_dy, strided);
    CHECK(same_bits(actual = strided.transpose(), dx));
  }
}

TEST_CASE("attention on Eigen objects follows Softmax's rules for the axis") {
  AttentionOptions<> options;
  options.highest_diagonal = 1;
  const Eigen::VectorXf v = Eigen::VectorXf::Zero(3);
  const Eigen::MatrixXf m = v;
  const auto lazy = AttentionSoftmax(options)(v);
  CHECK(get_elements(lazy) == Floats{0.5, 0.5, 0});
  CHECK(throws_with_message([&] { AttentionSoftmax<>()(m); }, {"AttentionSoftmax", "Each::Row"}));
  CHECK(throws_with_message([&] { AttentionSoftmax{Each::Row}(v); }, {"Use Each::Column"}));
  CHECK(throws_with_message([&] { AttentionSoftmax{Each::Row}.backward(m, Eigen::MatrixXf(1, 3)); },
                            {"same shape"}));
}

TEST_CASE("attention's scales must lie in [2^-60, 2^60], and are accurate at those limits") {
  const Floats x = {0x1p60F, 0}, bias = {0, 0x1p-60F};
  Floats y(2);
  AttentionOptions<> options;
  options.bias = bias.data(), options.scale = 0x1p-60F, options.bias_scale = 0x1p60F;
  AttentionSoftmax(options).forward(x, y, Rows::of(1, 2));
  CHECK(y == Floats{0.5, 0.5});
  for (const float invalid : {1e-20F, 1e20F, 0x1.000002p60F, infinity<float>()}) {
    AttentionOptions<> with_scale;
    AttentionOptions<double> with_bias_scale;
    with_bias_scale.bias_scale = with_scale.scale = invalid;
    CHECK(throws_with_message([&] { AttentionSoftmax{with_scale}; }, {" scale", "[2^-60, 2^60]"}));
    CHECK(throws_with_message([&] { AttentionSoftmax{with_bias_scale}; }, {"bias_scale", "2^60"}));
  }
}

TEST_CASE("with a sink, forward_block requires each row to start from it") {
  AttentionOptions<> options;
  options.sink = 0;
  const Floats x(2);
  Floats weights(2, 7), maximum = {0, -infinity<float>()}, total = {1, 0}, rescale(2);
  const auto call = [&] {
    AttentionSoftmax(options).forward_block(x, weights, Rows::of(2, 1), maximum, total, rescale);
  };
  CHECK(throws_with_message(call, {"AttentionSoftmax", "sink", "maximum[1]"}));
  CHECK((weights == Floats(2, 7) && total == Floats{1, 0}));
  maximum[1] = 0, total[1] = 1;
  call();
  CHECK((weights == Floats(2, 1) && total == Floats(2, 2)));
}

}  // namespace test::softmax_attention_arguments
