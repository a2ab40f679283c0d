// Checks the softmax family against its long double references.
#include <numeric>

#include "support/error_checker.hpp"

namespace test::softmax_accuracy {

using namespace actfn;

/// Calls run(shape, temperature, x, dy, for_each_slice), where for_each_slice(check) calls
/// check(checker) for every slice.
template <class S, class Run>
void for_each_shape(const Run& run) {
  unsigned seed = 0;
  for (const Extents& shape : get_slice_shapes()) {
    for (const float temperature : {1.F, 0.7F}) {
      const auto x = make_logits<S>(shape, ++seed);
      const auto dy = make_normal_values<S>(x.size(), seed + 1000);
      run(shape, temperature, x, dy, [&](const auto& check) {
        for (std::size_t slice = 0; slice < shape.outer * shape.inner; ++slice)
          check(ErrorChecker<S>{shape, slice, temperature});
      });
    }
  }
  SUCCEED();
}

TEMPLATE_TEST_CASE("Softmax and its gradients meet their bounds", "", float, double, half,
                   bfloat16) {
  using S = TestType;
  for_each_shape<S>(
      [](const Extents& shape, float t, const auto& x, const auto& dy, const auto& for_each_slice) {
        std::vector<S> y(x.size()), dx(x.size()), from_y(x.size());
        const Softmax<S> f(t);
        f.forward(x.data(), y.data(), shape);
        f.backward(x.data(), dy.data(), dx.data(), shape);
        if constexpr (sizeof(S) > 2)
          f.backward_from_output(y.data(), dy.data(), from_y.data(), shape);
        for_each_slice([&](const ErrorChecker<S>& checker) {
          const reference::Softmax<Wide> exact(t);
          const Slice p = exact(checker.get_slice(x)), actual = checker.get_slice(y),
                      d = shift_logits(checker.get_slice(x), t), g = checker.get_slice(dy);
          for (std::size_t i = 0; i < p.size(); ++i) {
            checker.check_close("softmax", i, actual[i], p[i], checker.get_bound(d[i]) * p[i]);
            if (actual[i] > 1 || (p[i] == 0 && actual[i] != 0))
              FAIL("element " << i << " is " << actual[i]);
          }
          check_gradient(checker, "backward", checker.get_slice(dx),
                         exact.backward(checker.get_slice(x), g),
                         compute_term_magnitudes(p, multiply_elements(p, g)), d);
          if (sizeof(S) == 2) return;
          check_gradient(checker, "from output", checker.get_slice(from_y),
                         exact.backward_from_output(actual, g),
                         compute_term_magnitudes(actual, multiply_elements(actual, g)),
                         fast_math ? Slice(actual.size()) : Slice());
        });
      });
}

TEMPLATE_TEST_CASE("LogSoftmax and its gradients meet their bounds", "", float, double) {
  using S = TestType;
  for_each_shape<S>([](const Extents& shape, float t, const auto& x, const auto& dy,
                       const auto& for_each_slice) {
    std::vector<S> y(x.size()), dx(x.size()), from_y(x.size());
    const LogSoftmax<S> f(t);
    f.forward(x.data(), y.data(), shape);
    f.backward(x.data(), dy.data(), dx.data(), shape);
    f.backward_from_output(y.data(), dy.data(), from_y.data(), shape);
    for_each_slice([&](const ErrorChecker<S>& checker) {
      const reference::LogSoftmax<Wide> exact(t);
      const Slice logs = exact(checker.get_slice(x)), actual = checker.get_slice(y),
                  d = shift_logits(checker.get_slice(x), t), g = checker.get_slice(dy);
      Wide second_largest = -1e9;
      for (const Wide element : d)
        second_largest = element < 0 ? std::max(second_largest, element) : second_largest;
      for (std::size_t i = 0; i < actual.size(); ++i) {
        checker.check_close(
            "log-softmax", i, actual[i], logs[i],
            checker.get_bound(d[i] == 0 && second_largest > -1e9 ? second_largest : 0) *
                std::abs(logs[i]));
      }
      const Slice gradient = exact.backward(checker.get_slice(x), g);
      const Slice magnitudes =
          compute_term_magnitudes(reference::Softmax<Wide>(t)(checker.get_slice(x)), g);
      check_gradient(checker, "backward", checker.get_slice(dx), gradient, magnitudes, d);
      check_gradient(checker, "from output", checker.get_slice(from_y), gradient, magnitudes, d);
    });
  });
}

TEST_CASE("LogSumExp, Hardmax and SoftmaxCrossEntropy meet their bounds") {
  using S = float;
  for_each_shape<S>([](const Extents& shape, float t, const auto& x, const auto& dy,
                       const auto& for_each_slice) {
    if (shape.length == 0) return;
    const std::size_t count = shape.outer * shape.inner;
    std::vector<S> sums(count), losses(count), soft_losses(count), forward_losses(count),
        targets(x.size());
    std::vector<S> d_sum(x.size()), hardmax(x.size()), d_loss(x.size()), d_soft(x.size());
    std::vector<int> labels(count);
    for (std::size_t k = 0; k < count; ++k) labels[k] = static_cast<int>(k % shape.length / 3 * 3);
    for (std::size_t i = 0; i < x.size(); ++i)
      targets[i] = is_masked(x[i]) ? 0 : std::abs(dy[i]) / 8;
    LogSumExp<S>(t).forward(x.data(), sums.data(), shape);
    LogSumExp<S>(t).backward(x.data(), dy.data(), d_sum.data(), shape);
    Hardmax<S>().forward(x.data(), hardmax.data(), shape);
    const SoftmaxCrossEntropy<S> entropy(t);
    entropy.forward_with_derivative(x.data(), labels.data(), losses.data(), d_loss.data(), shape);
    entropy.forward_with_derivative(x.data(), targets.data(), soft_losses.data(), d_soft.data(),
                                    shape);
    entropy.forward(x.data(), labels.data(), forward_losses.data(), shape);
    REQUIRE(same_bits(forward_losses, losses));
    for_each_slice([&](const ErrorChecker<S>& checker) {
      const std::size_t k = checker.slice_index;
      const Slice logits = checker.get_slice(x), d = shift_logits(logits, t),
                  p = reference::Softmax<Wide>(t)(logits);
      const Wide maximum = *std::max_element(logits.begin(), logits.end()),
                 sum = reference::LogSumExp<Wide>(t)(logits);
      checker.check_close("log-sum-exp", 0, sums[k], sum,
                          checker.get_bound() * (std::abs(maximum) + sum - maximum));
      const Slice actual = checker.get_slice(d_sum);
      for (std::size_t i = 0; i < p.size(); ++i) {
        checker.check_close(
            "log-sum-exp backward", i, actual[i], p[i] * dy[k],
            checker.get_bound(d[i]) * std::abs(p[i] * dy[k]) + 16 * std::numeric_limits<S>::min());
      }
      if (checker.get_slice(hardmax) != reference::Hardmax<Wide>()(logits))
        FAIL("hardmax of slice " << k << ", length " << shape.length);

      const reference::SoftmaxCrossEntropy<Wide> exact(t);
      const auto check = [&](const Slice& target, S loss, const Slice& gradient) {
        const Wide expected = exact(logits, target);
        checker.check_close(
            "loss", 0, loss, expected,
            checker.get_bound(expected < 1 && expected > 0 ? std::log(expected) : 0) * expected);
        check_gradient(checker, "loss gradient", gradient, exact.derivative(logits, target),
                       compute_term_magnitudes(p, target), d);
      };
      Slice one_hot(logits.size());
      one_hot[static_cast<std::size_t>(labels[k])] = 1;
      check(one_hot, losses[k], checker.get_slice(d_loss));
      check(checker.get_slice(targets), soft_losses[k], checker.get_slice(d_soft));
    });
  });
}

TEST_CASE("the fast softmax family is within 5e-4") {
  for_each_shape<float>([](const Extents& shape, float t, const auto& x, const auto& dy,
                           const auto& for_each_slice) {
    constexpr Accuracy fast = Accuracy::Fast;
    Floats y(x.size()), dx = y, logs = y, sums(shape.outer * shape.inner), losses = sums;
    Softmax<float, fast>(t).forward(x, y, shape);
    Softmax<float, fast>(t).backward(x, dy, dx, shape);
    LogSoftmax<float, fast>(t).forward(x, logs, shape);
    LogSumExp<float, fast>(t).forward(x, sums, shape);
    if (shape.length != 0)
      SoftmaxCrossEntropy<float, fast>(t).forward(x, std::vector<int>(sums.size()), losses, shape);
    for_each_slice([&](const ErrorChecker<float>& checker) {
      const Slice p = reference::Softmax<Wide>(t)(checker.get_slice(x)),
                  actual = checker.get_slice(y);
      const Slice g = checker.get_slice(dy), logits = checker.get_slice(x);
      const Slice gradient = reference::Softmax<Wide>(t).backward(logits, g),
                  magnitudes = compute_term_magnitudes(p, multiply_elements(p, g));
      const Slice expected_logs = reference::LogSoftmax<Wide>(t)(logits),
                  actual_logs = checker.get_slice(logs), actual_dx = checker.get_slice(dx);
      const auto check_fast_bound = [&](const char* label, std::size_t i, Wide result, Wide exact) {
        checker.check_close(label, i, result, exact, 5e-4L * std::max(1.L, std::abs(exact)));
      };
      for (std::size_t i = 0; i < p.size(); ++i) {
        checker.check_close("softmax", i, actual[i], p[i], 5e-4L * p[i]);
        checker.check_close("backward", i, actual_dx[i], gradient[i],
                            1e-3L * magnitudes[i] / t + 1e-34L);
        check_fast_bound("log-softmax", i, actual_logs[i], expected_logs[i]);
      }
      if (p.empty()) return;
      check_fast_bound("log-sum-exp", 0, sums[checker.slice_index],
                       reference::LogSumExp<Wide>(t)(logits));
      check_fast_bound("loss", 0, losses[checker.slice_index], -expected_logs[0]);
    });
  });
}

TEST_CASE("Softmax sums a million equal small weights accurately") {
  for (const Extents shape : {Extents{1, 1000000, 1}, Extents{1, 200000, 2}}) {
    Floats x(count_elements(shape), -3.1F);
    x[0] = 0;
    Softmax<>().forward(x.data(), x.data(), shape);
    const Wide expected = 1 / (1 + static_cast<Wide>(shape.length - 1) * std::exp(Wide{-3.1F}));
    CHECK(std::abs(x[0] / expected - 1) < ErrorChecker<float>{shape, 0, 1}.get_bound());
  }
}

TEST_CASE("the Jacobians match their references, including with a dominant element") {
  const Eigen::Vector4d x(30, 0.5, -1, 2);
  const auto check = [&](const Eigen::Matrix4d& actual, const auto& exact) {
    const auto rows = exact.derivative(Slice(x.begin(), x.end()));
    for (int i = 0; i < 16; ++i) {
      CHECK(std::abs(actual(i / 4, i % 4) /
                         rows[static_cast<std::size_t>(i / 4)][static_cast<std::size_t>(i % 4)] -
                     1) < 3e-14);
    }
  };
  check(Softmax<double>(0.75).derivative(x), reference::Softmax<Wide>(0.75));
  check(LogSoftmax<double>().derivative(Eigen::RowVectorXd(x)), reference::LogSoftmax<Wide>());
}

}  // namespace test::softmax_accuracy
