// AttentionSoftmax.
#include <numeric>

#include "support/attention_case.hpp"
#include "support/modes.hpp"

namespace test::softmax_attention {

using namespace actfn;

template <class S, Accuracy A>
void check_forward(const AttentionCase<S>& scenario, const std::vector<S>& y) {
  const reference::AttentionSoftmax<Wide, S> exact(scenario.options);
  for (std::size_t r = 0; r < scenario.rows.count; ++r) {
    const ErrorChecker<S> checker{{scenario.rows.count, scenario.rows.length, 1}, r, 1};
    const Slice p = exact.forward(scenario.get_masked_input(r), r), actual = scenario.get_row(y, r);
    Slice scores = exact.scores(scenario.get_masked_input(r), r);
    scores.push_back(scenario.options.sink);
    const Slice d = shift_logits(scores, 1);
    const Wide score_tolerance = 2 * scenario.get_score_error(r);
    for (std::size_t i = 0; i < p.size(); ++i) {
      const Wide bound = A == Accuracy::Fast ? 5e-4L : checker.get_bound(d[i]);
      checker.check_close("forward", i, actual[i], p[i], (bound + score_tolerance) * p[i]);
      if (is_masked(scores[i]) && (actual[i] != 0 || std::signbit(actual[i])))
        FAIL("element " << i);
    }
  }
}

TEMPLATE_TEST_CASE("AttentionSoftmax meets its bound with any options, and does not write padding",
                   "", float, double, half, bfloat16) {
  using S = TestType;
  for (unsigned seed = 0; seed < 220; ++seed) {
    INFO("seed " << seed);
    const AttentionCase<S> scenario(seed);
    std::vector<S> y = scenario.x;
    AttentionSoftmax<S>(scenario.options).forward(y, y, scenario.rows);
    check_forward<S, Accuracy::Full>(scenario, y);
    const std::size_t padding = scenario.rows.stride - scenario.rows.length;
    REQUIRE(same_bits(y.data() + scenario.rows.length, scenario.x.data() + scenario.rows.length,
                      padding));
  }
}

TEST_CASE("the fast AttentionSoftmax is within 5e-4") {
  for (unsigned seed = 0; seed < 60; ++seed) {
    const AttentionCase<float> scenario(seed);
    Floats y(scenario.x.size());
    AttentionSoftmax<float, Accuracy::Fast>(scenario.options).forward(scenario.x, y, scenario.rows);
    check_forward<float, Accuracy::Fast>(scenario, y);
  }
  SUCCEED();
}

TEST_CASE("AttentionSoftmax's gradients meet their bounds") {
  for (unsigned seed = 0; seed < 220; ++seed) {
    INFO("seed " << seed);
    const AttentionCase<float> scenario(seed);
    const AttentionSoftmax f(scenario.options);
    Floats y = scenario.x, dx = scenario.dy, from_y = scenario.x;
    f.forward(scenario.x, y, scenario.rows);
    f.backward(scenario.x, dx, dx, scenario.rows);
    if (scenario.options.soft_cap == 0)
      f.backward_from_output(y, scenario.dy, from_y, scenario.rows);
    const reference::AttentionSoftmax<Wide> exact(scenario.options);
    for (std::size_t r = 0; r < scenario.rows.count; ++r) {
      const ErrorChecker<float> checker{{scenario.rows.count, scenario.rows.length, 1}, r, 1};
      const Slice x = scenario.get_masked_input(r), dy = scenario.get_row(scenario.dy, r),
                  p = exact.forward(x, r);
      const Slice expected = exact.backward(x, dy, r), actual = scenario.get_row(dx, r),
                  actual_from_y = scenario.get_row(from_y, r);
      Slice scores = exact.scores(x, r);
      scores.push_back(scenario.options.sink);
      const Slice d = shift_logits(scores, 1);
      Slice probabilities = reference::Softmax<Wide>()(scores), products = multiply_elements(p, dy);
      products.push_back(0);
      const Slice magnitudes = compute_term_magnitudes(probabilities, products);
      const Wide bound = checker.get_bound(*std::min_element(d.begin(), d.end())) +
                         4 * scenario.get_score_error(r);
      for (std::size_t i = 0; i < x.size(); ++i) {
        const Wide tolerance = (bound * magnitudes[i] + 1e-33L) * scenario.options.scale;
        checker.check_close("backward", i, actual[i], expected[i], tolerance);
        // With a sink, 1 - y cannot be recovered accurately from y.
        const Wide rounding = scenario.options.sink == 1.5F
                                  ? bound * std::abs(products[i]) * scenario.options.scale
                                  : 0;
        if (scenario.options.soft_cap == 0)
          checker.check_close("from output", i, actual_from_y[i], expected[i],
                              tolerance + rounding);
      }
    }
  }
  SUCCEED();
}

TEST_CASE("AttentionSoftmax's gradient matches finite differences") {
  AttentionOptions<double> options;
  const auto bias = make_normal_values<double>(12, 3, 1), dy = make_normal_values<double>(12, 2);
  options.scale = 0.7, options.soft_cap = 2, options.bias = bias.data(),
  options.highest_diagonal = 1, options.sink = 0.3;
  const AttentionSoftmax f(options);
  auto x = make_normal_values<double>(12, 1), dx = x;
  f.backward(x, dy, dx, Rows::of(3, 4));
  for (std::size_t i = 0; i < x.size(); ++i) {
    const auto compute_loss = [&](double step) {
      auto y = x;
      y[i] += step;
      f.forward(y, y, Rows::of(3, 4));
      return std::inner_product(y.begin(), y.end(), dy.begin(), 0.0);
    };
    CHECK(std::abs((compute_loss(1e-5) - compute_loss(-1e-5)) / 2e-5 - dx[i]) < 1e-8);
  }
}

TEMPLATE_TEST_CASE("the blocks of an online softmax combine into the full softmax", "", float,
                   bfloat16) {
  using S = TestType;
  for (unsigned seed = 0; seed < 110; ++seed) {
    INFO("seed " << seed);
    AttentionCase<S> scenario(seed);
    scenario.rows.valid = nullptr;
    const std::size_t count = scenario.rows.count, split_index = scenario.rows.length / 3;
    const bool has_sink = scenario.options.sink == 1.5F;
    Floats maximum(count, scenario.options.sink), total(count, has_sink ? 1 : 0), rescale(count);
    std::vector<S> weights = scenario.x;
    for (const auto& [first, length] : {std::pair{std::size_t{0}, split_index},
                                        {split_index, scenario.rows.length - split_index}}) {
      AttentionOptions<S> options = scenario.options;
      const auto shift = static_cast<std::ptrdiff_t>(first);
      if (options.bias != nullptr)
        options.bias += first,
            options.bias_stride = options.bias_stride.value_or(scenario.rows.length);
      if (options.keep != nullptr)
        options.keep += first,
            options.keep_stride = options.keep_stride.value_or(scenario.rows.length);
      if (options.lowest_diagonal != PTRDIFF_MIN) options.lowest_diagonal -= shift;
      options.highest_diagonal -= shift;
      AttentionSoftmax<S>(options).forward_block(&weights[first], &weights[first],
                                                 Rows{count, length, scenario.rows.stride}, maximum,
                                                 total, rescale);
    }
    const reference::AttentionSoftmax<Wide, S> exact(scenario.options);
    for (std::size_t r = 0; r < count; ++r) {
      const ErrorChecker<float> checker{{count, scenario.rows.length, 1}, r, 1};
      const Slice p = exact.forward(scenario.get_masked_input(r), r),
                  actual = scenario.get_row(weights, r);
      if (total[r] == 0) {
        REQUIRE((rescale[r] == 1 && actual == p && is_masked(maximum[r])));
        continue;
      }
      const Wide bound =
          checker.get_bound(90) + 2 * scenario.get_score_error(r) + (sizeof(S) == 2 ? 0x1p-8L : 0);
      for (std::size_t i = 0; i < p.size(); ++i) {
        checker.check_close("block", i, actual[i] * (i < split_index ? rescale[r] : 1) / total[r],
                            p[i], bound * p[i]);
      }
    }
  }
}

TEST_CASE("equal attention scores of any magnitude get exactly equal probabilities") {
  Floats x;
  for (const float z : make_normal_values<float>(2000, 1, 40)) x.insert(x.end(), {z, z});
  AttentionSoftmax<>().forward(x, x, Rows::of(2000, 2));
  CHECK(x == Floats(4000, 0.5));
}

TEST_CASE("a masked attention score gets +0 for any value") {
  for (const std::size_t n : {6U, 70U, 600U}) {
    const std::size_t valid[] = {n, n, n, n, 3};
    const auto keep = std::make_unique<bool[]>(n);
    std::fill_n(keep.get(), n, true);
    keep[2] = false;
    AttentionOptions<> options;
    options.keep = keep.get(), options.keep_stride = 0, options.lowest_diagonal = -3,
    options.highest_diagonal = 600;
    const Rows rows{5, n, n, valid};
    Floats x(5 * n, 1), dy = make_normal_values<float>(5 * n, 1), y = x, dx = x, from_y = x;
    const auto run = [&] {
      const AttentionSoftmax f(options);
      f.forward(x, y, rows), f.backward(x, dy, dx, rows);
      f.backward_from_output(y, dy, from_y, rows);
      return std::array{y, dx, from_y};
    };
    const auto expected = run();
    for (const std::size_t i : {std::size_t{2}, n + 2, 4 * n, 4 * n + 3, 5 * n - 1}) {
      x[i] = dy[i] = not_a_number<float>();
      CHECK((y[i] == 0 && dx[i] == 0 && from_y[i] == 0));
    }
    const auto actual = run();
    for (std::size_t k = 0; k < 3; ++k) CHECK(same_bits(actual[k], expected[k]));
    CHECK(y[4 * n + 1] == 1);
  }
}

#ifndef __FAST_MATH__
TEST_CASE("AttentionSoftmax treats infinities and NaN as Softmax does, and no score overflows") {
  const float inf = infinity<float>();
  const auto forward = [](const AttentionOptions<>& options, Floats x) {
    AttentionSoftmax(options).forward(x, x, Rows::of(1, x.size()));
    return x;
  };
  AttentionOptions<> options;
  options.scale = 4;
  CHECK(forward(options, {3e38F, 2e38F}) == Floats{1, 0});
  CHECK(forward(options, {-3e38F, -2e38F}) == Floats{0, 1});
  CHECK(forward(options, {inf, 1, inf}) == Floats{0.5, 0, 0.5});
  CHECK(forward(options, {-inf, -inf}) == Floats{0, 0});
  CHECK(std::isnan(forward(options, {1, not_a_number<float>()})[0]));
  const Floats bias = {-inf, inf, 0};
  options.bias = bias.data();
  CHECK(forward(options, {inf, -inf, 1}) == Floats{0, 0, 1});
  const Floats large = {3e38F, 0};
  options.bias = large.data(), options.scale = options.bias_scale = 2;
  CHECK(forward(options, {-2e38F, 0}) == Floats{1, 0});
  options = {};
  options.soft_cap = 1;
  CHECK(forward(options, {-inf, inf, 1e30F}) == Floats{0, 0.5, 0.5});
  options.soft_cap = std::numeric_limits<float>::max();
  CHECK(forward(options, {0, 1}) == forward({}, {0, 1}));
  options.sink = inf;
  CHECK(forward(options, {1, 2}) == Floats{0, 0});

  Floats x = {inf, 0, inf, 1, not_a_number<float>(), 1, -inf, -inf, -inf, 0, 0, 0};
  Floats maximum = {inf, 0, -inf, -inf}, total = {1, 1, 0, 0}, rescale(4);
  AttentionSoftmax<>().forward_block(x, x, Rows::of(4, 3), maximum, total, rescale);
  CHECK((x[0] == 1 && x[1] == 0 && total[0] == 3 && rescale[0] == 1));
  CHECK((std::isnan(x[3]) && std::isnan(maximum[1]) && std::isnan(total[1]) &&
         std::isnan(rescale[1])));
  CHECK((x[6] == 0 && maximum[2] == -inf && total[2] == 0 && rescale[2] == 1));
  CHECK((x[9] == 1 && maximum[3] == 0 && total[3] == 3 && rescale[3] == 0));
}

TEST_CASE("a score that overflows to -inf is masked in forward_block") {
  AttentionOptions<> options;
  options.scale = 2;
  const Floats x(2, -3e38F);
  Floats y = x, maximum(1, -infinity<float>()), total(1), rescale(1);
  AttentionSoftmax(options).forward_block(x, y, Rows::of(1, 2), maximum, total, rescale);
  CHECK((y == Floats(2) && total[0] == 0 && rescale[0] == 1));
}

TEST_CASE("an infinite dy makes its whole row non-finite, and no other row") {
  AttentionOptions<> options;
  options.highest_diagonal = 0;
  const std::size_t n = 40;
  const Floats y(n * n, 0.5);
  Floats dx(n * n);
  dx[n] = infinity<float>();
  AttentionSoftmax(options).backward_from_output(y, dx, dx, Rows::of(n, n));
  CHECK(std::count_if(dx.begin(), dx.end(), [](float g) { return !std::isfinite(g); }) == n);
}

TEST_CASE("finite attention scores raise neither invalid nor divide-by-zero") {
  for (unsigned seed = 0; seed < 66; ++seed) {
    AttentionCase<float> scenario(seed);
    scenario.x = make_normal_values<float>(scenario.x.size(), seed, 100);
    if (scenario.options.bias != nullptr) scenario.options.bias = scenario.dy.data();
    Floats y = scenario.x, maximum(scenario.rows.count, scenario.options.sink),
           total(scenario.rows.count, is_masked(scenario.options.sink) ? 0.F : 1.F),
           rescale = total;
    const AttentionSoftmax f(scenario.options);
    std::feclearexcept(FE_ALL_EXCEPT);
    f.backward(scenario.x, scenario.dy, y, scenario.rows);
    f.forward_block(scenario.x, y, scenario.rows, maximum, total, rescale);
    f.forward(scenario.x, y, scenario.rows);
    REQUIRE(std::fetestexcept(FE_INVALID | FE_DIVBYZERO) == 0);
  }
}
#endif

TEST_CASE("an attention row's bits are independent of the other rows and the thread count") {
  const std::size_t n = 700;
  auto x = make_normal_values<float>(n * n, 1);
  for (std::size_t r = 0; r < n; r += 7) x[r * n + r] = 300;
  AttentionOptions<> options;
  options.scale = 0.3F, options.lowest_diagonal = -590, options.highest_diagonal = 0;
  Floats expected(n * n);
  for (std::size_t r = 0; r < n; ++r) {
    AttentionOptions<> row_options = options;
    row_options.lowest_diagonal += static_cast<std::ptrdiff_t>(r);
    row_options.highest_diagonal += static_cast<std::ptrdiff_t>(r);
    AttentionSoftmax(row_options).forward(&x[r * n], &expected[r * n], Rows::of(1, n));
  }
  for_each_thread_count([&](int thread_count) {
    Floats y = x;
    const auto call = [&] { AttentionSoftmax(options).forward(x, y, Rows::of(n, n)); };
    call();
    CHECK(same_bits(y, expected));
    if (thread_count == 1) CHECK(count_allocations(call) == 0);
  });
}

TEST_CASE("AttentionSoftmax stays within its buffers, which may overlap") {
  for (const std::size_t n : {3U, 37U, 601U}) {
    const Rows rows = Rows::of(5, n);
    const auto x = make_normal_values<float>(5 * n, 1), bias = make_normal_values<float>(5 * n, 2);
    const std::vector<char> keep_mask(5 * n, 1);
    AttentionOptions<> options;
    options.bias = bias.data(), options.lowest_diagonal = PTRDIFF_MIN + 1,
    options.highest_diagonal = PTRDIFF_MAX - 1;
    Floats expected = x, memory = bias;
    AttentionSoftmax(options).forward(x, expected, rows);
    GuardedBuffer first(20 * n), second(20 * n), third(20 * n);
    for (const bool at_end : {false, true}) {
      float* const in_place = second.copy_in(bias, at_end);
      options.bias = in_place,
      options.keep = reinterpret_cast<const bool*>(third.copy_in(keep_mask, at_end));
      AttentionSoftmax(options).forward(first.copy_in(x, at_end), in_place, rows);
      CHECK(same_bits(in_place, expected.data(), x.size()));
    }
    memory.push_back(0);
    options.bias = memory.data();
    AttentionSoftmax(options).forward(x.data(), &memory[1], rows);
    CHECK(same_bits(&memory[1], expected.data(), x.size()));
  }
}

TEST_CASE("16-bit attention scores give float probabilities") {
  for (const unsigned seed : {4U, 9U, 10U, 21U, 32U, 43U}) {
    const AttentionCase<bfloat16> scenario(seed);
    Floats y(scenario.x.size());
    AttentionSoftmax(scenario.options).forward(scenario.x, y, scenario.rows);
    const reference::AttentionSoftmax<Wide, bfloat16> exact(scenario.options);
    for (std::size_t r = 0; r < scenario.rows.count; ++r) {
      const ErrorChecker<float> checker{scenario.get_padded_shape(), r, 1};
      const Slice p = exact.forward(scenario.get_masked_input(r), r), actual = checker.get_slice(y);
      const Wide bound = checker.get_bound(90) + 2 * scenario.get_score_error(r);
      for (std::size_t i = 0; i < p.size(); ++i)
        checker.check_close("mixed", i, actual[i], p[i], bound * p[i]);
    }
  }
}

TEST_CASE("an invalid attention option or stride throws before anything is written") {
  const Floats x(12, 1);
  Floats y(12, 7), state(3);
  const auto is_rejected = [&](const std::function<void(AttentionOptions<>&)>& set_option,
                               std::initializer_list<const char*> substrings) {
    AttentionOptions<> options;
    options.bias = x.data();
    set_option(options);
    return throws_with_message([&] { AttentionSoftmax(options).forward(x, y, Rows::of(3, 4)); },
                               substrings);
  };
  CHECK(is_rejected([](auto& options) { options.scale = 0; },
                    {"AttentionSoftmax", "scale", "positive"}));
  CHECK(is_rejected([](auto& options) { options.bias_scale = -1; }, {"bias_scale", "-1"}));
  CHECK(is_rejected([](auto& options) { options.soft_cap = not_a_number<float>(); }, {"soft_cap"}));
  CHECK(is_rejected([](auto& options) { options.sink = not_a_number<float>(); }, {"sink", "NaN"}));
  CHECK(is_rejected([](auto& options) { options.bias_stride = PTRDIFF_MAX / 2; }, {"too large"}));
  const bool keep = true;
  CHECK(is_rejected([&](auto& options) { options.keep = &keep, options.keep_stride = 3; },
                    {"keep_stride", "4, got 3"}));
  CHECK(is_rejected([&](auto& options) { options.keep = &keep, options.keep_stride = -4; },
                    {"keep_stride", "-4"}));
  AttentionOptions<> capped;
  capped.soft_cap = 30;
  const AttentionSoftmax f(capped);
  CHECK(throws_with_message([&] { f.backward_from_output(x, x, y, Rows::of(3, 4)); },
                            {"soft_cap", "backward"}));
  CHECK(throws_with_message([&] { f.forward_block(x, y, Rows::of(3, 4), state, state, Floats(3)); },
                            {"overlap"}));
  CHECK(y == Floats(12, 7));
}

}  // namespace test::softmax_attention
