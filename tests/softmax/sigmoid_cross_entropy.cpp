// SigmoidCrossEntropy.
#include <numeric>

#include "support/error_checker.hpp"
#include "support/modes.hpp"
#include "support/relative_error.hpp"

namespace test::softmax_sigmoid_cross_entropy {

using namespace actfn;

/// Logits from both tails and near 0, with targets that cycle through 0, 1 and a fraction.
template <class S>
std::pair<std::vector<S>, std::vector<S>> make_samples(std::size_t n) {
  const auto normal = make_normal_values<double>(n, 1, 1);
  std::vector<S> x(n), t(n);
  for (std::size_t i = 0; i < n; ++i) {
    const double standard_deviations[] = {1e-3, 1, 8, 40, sizeof(S) == 8 ? 300. : 3.};
    x[i] = narrow<S>(normal[i] * standard_deviations[i % 5]);
    t[i] = narrow<S>(i % 3 == 2 ? static_cast<double>(i % 101) / 100 : static_cast<double>(i % 3));
  }
  return {x, t};
}

template <class S, Accuracy A>
void check_sweep(RealOf<S> weight) {
  const std::size_t n = 20011;
  const auto [x, t] = make_samples<S>(n);
  const auto d_loss = make_normal_values<S>(n, 2);
  std::vector<S> loss(n), dx(n), d_mean(n);
  const SigmoidCrossEntropy<S, A> f(weight);
  f.forward(x, t, loss);
  f.backward(x.data(), t.data(), d_loss.data(), dx.data(), n);
  const Wide mean = f.mean_with_derivative(x, t, d_mean);
  const reference::SigmoidCrossEntropy<Wide> exact(weight);
  const ErrorChecker<S> checker{{1, 1, 1}, 0, 1};
  const Wide bound = A == Accuracy::Fast ? 5e-4L : checker.get_bound();
  // A term whose exponential is below the normal range may be 0.
  const Wide underflow_error = (1 + weight) * std::numeric_limits<RealOf<S>>::min();
  Wide sum = 0;
  for (std::size_t i = 0; i < n; ++i) {
    const Wide logit = widen<Wide>(x[i]), target = widen<Wide>(t[i]), g = widen<Wide>(d_loss[i]);
    const Wide expected = exact(logit, target), derivative = exact.derivative(logit, target);
    const Wide magnitude =
        (1 - target) * exact.derivative(logit, 0) - target * exact.derivative(logit, 1);
    checker.check_close("loss", i, widen<Wide>(loss[i]), expected,
                        bound * expected + underflow_error);
    checker.check_close("backward", i, widen<Wide>(dx[i]), derivative * g,
                        (bound * magnitude + underflow_error) * std::abs(g));
    checker.check_close("mean's gradient", i, widen<Wide>(d_mean[i]), derivative / n,
                        bound * magnitude / n + underflow_error);
    sum += expected;
  }
  CHECK(std::abs(mean * n / sum - 1) < bound);
}

TEMPLATE_TEST_CASE("SigmoidCrossEntropy and its gradient meet their bounds", "", float, double,
                   half, bfloat16) {
  skip_unless_reference_is_wider<TestType>();
  for (const float weight : {1.F, 0.3F, 7.F}) check_sweep<TestType, Accuracy::Full>(weight);
}

TEST_CASE("the fast SigmoidCrossEntropy is within 5e-4") { check_sweep<float, Accuracy::Fast>(2); }

TEST_CASE("SigmoidCrossEntropy is accurate near 0, and takes its limits at infinity") {
  const SigmoidCrossEntropy<> f;
  CHECK(std::abs(f(20.F, 1.F) / 2.0611537e-9F - 1) < 1e-6F);
  CHECK(std::abs(f.backward(20.F, 1.F, 1.F) / -2.0611537e-9F - 1) < 1e-6F);
  CHECK(std::abs(f.mean(Floats(100, 3e38F), Floats(100, 0)) / 3e38 - 1) < 1e-6);
  CHECK(f.mean(Floats(), Floats()) == 0);
  CHECK(throws_with_message([] { SigmoidCrossEntropy<>{-1}; }, {"positive_weight", "-1"}));
  CHECK(throws_with_message([&] { f.mean(Floats(3), Floats(2)); },
                            {"SigmoidCrossEntropy", "3, got 2"}));
  if (fast_math) return;
  const float inf = infinity<float>();
  CHECK((f(inf, 1.F) == 0 && f(-inf, 0.F) == 0 && f(inf, 0.5F) == inf && f(-inf, 1.F) == inf));
  CHECK((f.backward(inf, 0.F, 1.F) == 1 && f.backward(-inf, 1.F, 1.F) == -1));
  CHECK(std::isnan(f(not_a_number<float>(), 1.F)));
}

TEST_CASE("the gradient of SigmoidCrossEntropy's mean matches finite differences") {
  const SigmoidCrossEntropy<double> f(3);
  const std::vector<double> t = {0, 1, 0.3};
  std::vector<double> x = {0.7, -2, 0}, gradient(3), unused(3);
  f.mean_with_derivative(x, t, gradient);
  for (std::size_t i = 0; i < x.size(); ++i) {
    const auto compute_mean = [&](double step) {
      auto perturbed = x;
      perturbed[i] += step;
      return f.mean_with_derivative(perturbed, t, unused);
    };
    CHECK(std::abs((compute_mean(1e-5) - compute_mean(-1e-5)) / 2e-5 - gradient[i]) < 1e-9);
  }
}

TEST_CASE("SigmoidCrossEntropy's mean has the same bits in any form, overlap and thread count") {
  const SigmoidCrossEntropy<> f(2);
  for (const std::size_t n : {1U, 77U, 2051U, 70001U}) {
    const auto inputs = make_samples<float>(n);
    const Floats &x = inputs.first, &t = inputs.second;
    Floats expected(n);
    const float mean = f.mean_with_derivative(x, t, expected);
    for_each_thread_count([&](int /*thread_count*/) { CHECK(f.mean(x, t) == mean); });
    GuardedBuffer first(4 * n), second(4 * n);
    for (const bool at_end : {false, true}) {
      float* const in_place = first.copy_in(x, at_end);
      CHECK(f.mean_with_derivative(in_place, second.copy_in(t, at_end), in_place, n) == mean);
      CHECK(forms_agree(in_place, expected.data(), n));
    }
    Floats shifted = t;
    shifted.push_back(0);
    CHECK(f.mean_with_derivative(x.data(), shifted.data(), &shifted[1], n) == mean);
    CHECK(forms_agree(&shifted[1], expected.data(), n));

    const auto make_view = [](const Floats& values) {
      return Eigen::ArrayXf::Map(values.data(), static_cast<Eigen::Index>(values.size()));
    };
    Eigen::ArrayXf gradient = make_view(x);
    float actual = 0;
    const auto call = [&] {
      actual = f.mean_with_derivative(-(-make_view(x)), make_view(t), gradient);
    };
    // OpenMP's runtime allocates when it starts threads.
    for_each_thread_count([&](int thread_count) {
      if (thread_count == 1) CHECK(count_allocations(call) == 0);
    });
    CHECK((actual == mean && forms_agree(gradient, make_view(expected))));
  }
}

TEST_CASE("SigmoidCrossEntropy of 16-bit arrays returns float") {
  const Eigen::ArrayX<bfloat16> zeros = Eigen::ArrayX<bfloat16>::Zero(20000);
  const float mean = SigmoidCrossEntropy<bfloat16>()(zeros, zeros).mean();
  CHECK(std::abs(mean - 0.693147F) < 1e-3F);
}

TEST_CASE("a large positive_weight keeps a loss whose exponential is subnormal") {
  const SigmoidCrossEntropy<> f(1000);
  const Floats x(50, 89), t(50, 1);
  const Wide expected = 1000 * std::exp(-89.L);
  Floats y(50);
  CHECK((f.forward(x, t, y), is_close(y[49], expected)));
  CHECK((f.backward(x, t, t, y), is_close(y[49], -expected)));
  CHECK((is_close(f(89.F, 1.F), expected) && is_close(f.mean(x, t), expected)));
}

#ifndef __FAST_MATH__
TEMPLATE_TEST_CASE("a binary target outside [0, 1] gives NaN in its own element", "", float, double,
                   half, bfloat16) {
  using S = TestType;
  const SigmoidCrossEntropy<S> f;
  const std::vector<S> x(50, S(5.F));
  const auto is_nan = [](S value) { return std::isnan(widen<float>(value)); };
  for (const float invalid : {255.F, 1.01F, -1e-3F, infinity<float>(), not_a_number<float>()}) {
    INFO("target " << invalid);
    std::vector<S> t(50, S(1.F)), loss(50), dx(50), d_mean(50);
    t[17] = S(invalid);
    f.forward(x, t, loss);
    f.backward(x, t, x, dx);
    CHECK((std::isnan(f.mean(x, t)) && std::isnan(f.mean_with_derivative(x, t, d_mean))));
    for (const auto& y : {loss, dx, d_mean}) {
      CHECK((is_nan(y[17]) && std::count_if(y.begin(), y.end(), is_nan) == 1));
    }
  }
}
#endif

}  // namespace test::softmax_sigmoid_cross_entropy
