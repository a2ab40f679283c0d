// The softmax family on masks, infinities and NaN, and near overflow and underflow.
#include "support/relative_error.hpp"
#include "support/slice_calls.hpp"

namespace test::softmax_special_values {

using namespace actfn;

TEST_CASE("padding is not written, and valid lengths act as masks") {
  for (const std::size_t length : {5U, 40U, 600U}) {
    const std::size_t stride = length + 3, count = 21;
    std::vector<std::size_t> valid(count);
    auto x = make_normal_values<float>(count * stride, 1);
    auto masked = x;
    for (std::size_t row = 0; row < count; ++row) {
      valid[row] = row * length / (count - 1);
      std::fill(&masked[row * stride + valid[row]], &masked[row * stride + length],
                -infinity<float>());
      std::fill(&x[row * stride + valid[row]], &x[row * stride + length], not_a_number<float>());
    }
    const auto dy = make_normal_values<float>(x.size(), 2);
    std::vector<SliceCall> all_calls = get_slice_calls();
    all_calls.emplace_back([&](auto logits, auto, auto out, auto shape) {
      Floats losses(count);
      SoftmaxCrossEntropy<>().forward_with_derivative(logits, std::vector<int>(count, 3).data(),
                                                      losses.data(), out, shape);
    });
    all_calls.emplace_back([&](auto logits, auto targets, auto out, auto shape) {
      Floats losses(count);
      SoftmaxCrossEntropy<>().forward_with_derivative(logits, targets, losses.data(), out, shape);
    });
    Floats losses(count), expected_losses(count);
    const std::vector<int> labels(count, 3);
    SoftmaxCrossEntropy<>().forward(x, labels, losses, Rows{count, length, stride, valid.data()});
    SoftmaxCrossEntropy<>().forward(masked, labels, expected_losses, Rows{count, length, stride});
    for (std::size_t row = 0; row < count; ++row) {
      CHECK((valid[row] <= 3 ? same_bits(&losses[row], &expected_losses[row], 1)
                             : std::abs(losses[row] - expected_losses[row]) < 1e-5F));
    }
    for (const SliceCall& call : all_calls) {
      const Floats actual = run_slice_call(call, x, dy, Rows{count, length, stride, valid.data()});
      const Floats expected = run_slice_call(call, masked, dy, Rows{count, length, stride});
      for (std::size_t i = 0; i < actual.size(); ++i) {
        const bool matches =
            same_bits(&actual[i], &expected[i], 1) ||
            std::abs(actual[i] - expected[i]) < 1e-5F * (1 + std::abs(expected[i]));
        if (!matches || (i % stride >= length) != (actual[i] == -77))
          FAIL("call " << &call - all_calls.data() << ", element " << i << ": actual " << actual[i]
                       << ", expected " << expected[i]);
      }
    }
  }
  SUCCEED();
}

TEST_CASE("a masked element has weight 0, and a fully masked slice is all zeros") {
  const float inf = infinity<float>();
  const Floats x = {1, -inf, 1, -inf, -inf, -inf, 3e38F, -inf, 3e38F};
  const Floats dy = {1, fast_math ? 9 : inf, 0, 1, 2, 3, 1, 5, 0};
  const Extents shape{3, 3, 1};
  CHECK(run_slice_call(get_slice_calls()[0], x, dy, shape) ==
        Floats{0.5, 0, 0.5, 0, 0, 0, 0.5, 0, 0.5});
  CHECK(run_slice_call(get_slice_calls()[2], x, dy, shape) == Floats{1, 0, 0, 0, 0, 0, 1, 0, 0});
  CHECK(run_slice_call(get_slice_calls()[3], x, dy, shape) ==
        Floats{0.25, 0, -0.25, 0, 0, 0, 0.25, 0, -0.25});
  CHECK(run_slice_call(get_slice_calls()[4], x, dy, shape) ==
        Floats{0.5, 0, -0.5, 0, 0, 0, 0.5, 0, -0.5});
  const Floats logs = run_slice_call(get_slice_calls()[1], x, dy, shape);
  CHECK(same_bits(&logs[3], &x[3], 3));
  CHECK(same_bits(&logs[7], &x[1], 1));
  Floats out(9), per_slice(3);
  LogSoftmax<>().backward_from_output(logs.data(), dy.data(), out.data(), shape);
  CHECK((out[1] == 0 && out[4] == 0 && out[7] == 0 && std::abs(out[0] - 0.5F) < 1e-6F));
  LogSumExp<>().forward(x.data(), per_slice.data(), shape);
  CHECK(same_bits(&per_slice[1], &x[1], 1));
  const int labels[] = {1, 0, 0};
  SoftmaxCrossEntropy<>().forward_with_derivative(x.data(), labels, per_slice.data(), out.data(),
                                                  shape);
  CHECK(same_bits(per_slice.data(), &inf, 1));
  CHECK(out == Floats{0.5, -1, 0.5, 0, 0, 0, -0.5, 0, 0.5});
}

#ifndef __FAST_MATH__
TEST_CASE("a NaN affects only its own slice, and +inf takes all the probability") {
  for (const Extents& shape : get_slice_shapes()) {
    if (count_elements(shape) == 0) continue;
    const auto x = make_logits<float>(shape, 3);
    const auto dy = make_normal_values<float>(x.size(), 2);
    std::vector<SliceCall> all_calls = get_slice_calls();
    all_calls.emplace_back([](auto y, auto g, auto out, auto s) {
      LogSoftmax<>().backward_from_output(y, g, out, s);
    });
    all_calls.emplace_back(
        [](auto y, auto g, auto out, auto s) { Softmax<>().backward_from_output(y, g, out, s); });
    for (const SliceCall& call : all_calls) {
      for (const std::size_t i : {std::size_t{0}, shape.length - 1}) {
        auto with_nan = x;
        with_nan[get_flat_index(shape, 1, i)] = not_a_number<float>();
        const Floats actual = run_slice_call(call, with_nan, dy, shape);
        INFO("call " << &call - all_calls.data() << ", length " << shape.length);
        for (const float element : extract_slice<float>(actual, shape, 1)) {
          if (!std::isnan(element)) FAIL("expected NaN, got " << element);
        }
        REQUIRE(same_bits(extract_slice<float>(actual, shape, 0),
                          extract_slice<float>(run_slice_call(call, x, dy, shape), shape, 0)));
      }
    }
    auto infinite = x;
    Floats expected(shape.length);
    for (const std::size_t i : {std::size_t{0}, shape.length - 1}) {
      infinite[get_flat_index(shape, 1, i)] = infinity<float>();
      expected[i] += 0.5F;
    }
    const Floats actual = run_slice_call(get_slice_calls()[0], infinite, dy, shape);
    REQUIRE(extract_slice<float>(actual, shape, 1) == expected);
    REQUIRE(same_bits(
        extract_slice<float>(actual, shape, 0),
        extract_slice<float>(run_slice_call(get_slice_calls()[0], x, dy, shape), shape, 0)));
  }
}
#endif

TEST_CASE("a softmax gradient is finite wherever its exact value is") {
  Floats x(50000), dy(50000), dx(50000);
  x[0] = 1;
  dy[0] = 1e35F;
  Softmax<>().backward(x, dy, dx);
  CHECK(is_close(dx[0], 5.4360813e30L, 40));

  Floats short_dx(2, 7);
  Softmax<>(0.01F).backward(Floats{0, 0}, Floats{1e37F, 1e37F}, short_dx);
  CHECK(short_dx == Floats{0, 0});
  Softmax<>().backward_from_output(Floats{0.75, 0.25}, Floats{2e38F, -2e38F}, short_dx);
  CHECK((is_close(short_dx[0], 7.5e37L) && is_close(short_dx[1], -7.5e37L)));
}

TEST_CASE("scaling dy by a power of two scales every gradient exactly") {
  const SoftmaxCrossEntropy<> entropy(4);
  for (const Extents shape :
       {Extents{70, 5, 1}, Extents{5, 40, 1}, Extents{2, 700, 1}, Extents{1, 9, 70}}) {
    const auto x = make_normal_values<float>(count_elements(shape), 1, 1);
    auto dy = make_normal_values<float>(x.size(), 2, 0.05);
    for (float& element : dy) element += 1;
    Floats y = x, logs = x, losses(shape.outer * shape.inner);
    Softmax<>().forward(x, y, shape);
    LogSoftmax<>().forward(x, logs, shape);
    const std::function<void(const Floats&, Floats&)> calls[] = {
        [&](auto& g, auto& dx) { Softmax<>(0.01F).backward(x, g, dx, shape); },
        [&](auto& g, auto& dx) { Softmax<>(0.1F).backward_from_output(y, g, dx, shape); },
        [&](auto& g, auto& dx) { LogSoftmax<>(1024).backward(x, g, dx, shape); },
        [&](auto& g, auto& dx) { LogSoftmax<>(1024).backward_from_output(logs, g, dx, shape); },
        [&](auto& g, auto& dx) { entropy.forward_with_derivative(x, g, losses, dx, shape); }};
    for (const auto& call : calls) {
      INFO("call " << &call - calls << " on length " << shape.length);
      // Only the first slice is scaled. The other slices must be unchanged.
      Floats unscaled = x, actual = x, scaled_dy = dy;
      for (std::size_t i = 0; i < shape.length; ++i)
        scaled_dy[get_flat_index(shape, 0, i)] *= 0x1p127F;
      call(dy, unscaled);
      call(scaled_dy, actual);
      std::size_t finite_count = 0;
      for (std::size_t i = 0; i < shape.length; ++i) {
        const std::size_t index = get_flat_index(shape, 0, i);
        if (std::abs(unscaled[index]) < 1.9F) {
          ++finite_count;
          if (std::abs(unscaled[index]) > 1e-25F)
            REQUIRE(actual[index] == unscaled[index] * 0x1p127F);
        }
        actual[index] = unscaled[index];
      }
      CHECK((finite_count > 0 && same_bits(actual, unscaled)));
    }
  }
}

TEST_CASE("a temperature causes no intermediate overflow or underflow") {
  const Floats extreme_logits{3e38F, -3e38F};
  Floats out(2), loss(1);
  LogSoftmax<>(4).forward(extreme_logits, out);
  CHECK((out[0] == 0 && is_close(out[1], -1.5e38L)));
  LogSoftmax<>().backward(extreme_logits, Floats{0, 1}, out);
  CHECK(out == Floats{-1, 1});
  SoftmaxCrossEntropy<>(4).forward(extreme_logits, std::vector<int>{1}, loss);
  CHECK(is_close(loss[0], 1.5e38L));
  SoftmaxCrossEntropy<>().forward(extreme_logits, Floats{0.75, 0.25}, loss);
  CHECK(is_close(loss[0], 1.5e38L));

  Softmax<>(0x1p60F).backward_from_output(Floats{1, 1e-30F}, Floats{0, 1e30F}, out);
  CHECK(is_close(out[1], 0x1p-60L));
  Softmax<>(0x1p-60F).backward(Floats{0, -0x1p-55F}, Floats{0, 1e-35F}, out);
  CHECK(is_close(out[1], std::exp(-32.L) * 1e-35L * 0x1p60L, 80));
}

TEST_CASE("a subnormal weight is flushed to 0 in every result") {
  Floats out(2), loss(1);
  SoftmaxCrossEntropy<>().forward_with_derivative(Floats{0, -95}, std::vector<int>{0}, loss, out);
  CHECK(out == Floats{0, 0});
  Floats x(1001), one_hot(1001), y(1001);
  x[1000] = -85;
  x[999] = -80;
  one_hot[0] = 1;
  const auto is_last_zero = [&] { return std::fpclassify(y[1000]) == FP_ZERO; };
  Softmax<>().forward(x, y);
  CHECK((is_last_zero() && is_close(y[999], std::exp(-80.L) / 999, 200)));
  Softmax<>().backward(x, one_hot, y);
  CHECK(is_last_zero());
  LogSoftmax<>().backward(x, one_hot, y);
  CHECK(is_last_zero());
  LogSumExp<>().backward(x, Floats{1}, y);
  CHECK(is_last_zero());
  SoftmaxCrossEntropy<>().forward_with_derivative(x, one_hot, loss, y);
  CHECK(is_last_zero());
}

}  // namespace test::softmax_special_values
