// LossOptions::soft_cap.
#include "support/error_checker.hpp"
#include "support/modes.hpp"
#include "support/relative_error.hpp"

namespace test::softmax_loss_soft_cap {

using namespace actfn;
using Ints = std::vector<int>;

TEST_CASE("a soft cap leaves -inf and the elements beyond a valid length masked") {
  LossOptions<> options;
  options.soft_cap = 2;
  const SoftmaxCrossEntropy entropy(options);
  const std::size_t valid = 3;
  const Floats masked = {-3, -5, -4, -infinity<float>(), -infinity<float>()};
  const Floats padded = {-3, -5, -4, 9, not_a_number<float>()}, one_hot = {1, 0, 0, 0, 0};
  Floats dx(5, 7);
  const auto is_correct = [&](float loss) {
    const bool has_masked_gradient = dx[0] < 0 && dx[3] == 0 && dx[4] == 0;
    dx.assign(5, 7);
    return is_close(loss, 1.00743203L) && has_masked_gradient;
  };
  CHECK(is_correct(entropy.mean_with_derivative(masked, Ints{0}, dx)));
  CHECK(is_correct(entropy.mean_with_derivative(masked, one_hot, dx)));
  CHECK(is_correct(entropy.mean_with_derivative(padded, Ints{0}, dx, Rows{1, 5, 5, &valid})));
  CHECK(is_correct(entropy.mean_with_derivative(padded, one_hot, dx, Rows{1, 5, 5, &valid})));
}

/// The bounds are those of the plain loss, plus the effect of 4 ULP in each capped logit. The
/// gradient also has the error of the cap's derivative.
template <class S, class Label>
void check_slice(const ErrorChecker<S>& checker, const LossOptions<S>& options, const Slice& x,
                 const Label& label, Slice targets, Wide loss, const Slice& gradient) {
  const reference::SoftmaxCrossEntropy<Wide> exact(options);
  const Wide cap = options.soft_cap, real_epsilon = epsilon<RealOf<S>>();
  Slice capped = x;
  Wide target_sum = 0, largest_logit = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    targets[i] = targets[i] * (1 - options.label_smoothing) +
                 options.label_smoothing / static_cast<Wide>(x.size());
    target_sum += targets[i];
    capped[i] = cap * std::tanh(x[i] / cap);
    largest_logit = std::max(largest_logit, std::abs(capped[i]));
  }
  const Wide logit_error = 4 * real_epsilon * largest_logit;
  const Wide expected = exact(x, label);
  ErrorChecker<RealOf<S>>{checker.shape, checker.slice_index, 1}.check_close(
      "loss", 0, loss, expected,
      checker.get_bound(2 * largest_logit) * expected +
          2 * logit_error * std::min(target_sum, expected));
  const Slice expected_gradient = exact.derivative(x, label);
  const Slice magnitudes = compute_term_magnitudes(reference::Softmax<Wide>()(capped), targets);
  const Wide bound = checker.get_bound(2 * largest_logit) + 4 * logit_error;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const Wide u = std::abs(x[i] / cap), derivative = 1 / (std::cosh(u) * std::cosh(u));
    checker.check_close("gradient", i, gradient[i], expected_gradient[i],
                        (bound + (4 + 4 * u) * real_epsilon) * magnitudes[i] * derivative);
  }
}

TEMPLATE_TEST_CASE("the loss with a soft cap meets its bounds", "", float, double, bfloat16) {
  using S = TestType;
  skip_unless_reference_is_wider<S>();
  unsigned trial = 0;
  for (const Extents& shape : {Extents{1, 9, 1}, Extents{19, 5, 1}, Extents{3, 70, 1},
                               Extents{1, 40, 18}, Extents{1, 5200, 1}}) {
    for (const bool has_classes : {true, false}) {
      LossOptions<S> options;
      options.soft_cap = ++trial % 3 == 0 ? 30 : 2.5F;
      options.label_smoothing = trial % 4 < 2 ? 0 : 0.125;
      INFO("trial " << trial);
      const std::size_t count = shape.outer * shape.inner;
      const auto x = make_normal_values<S>(count_elements(shape), trial, 6);
      auto targets = make_normal_values<S>(x.size(), trial + 1, 0.1);
      for (S& target : targets) target = Eigen::numext::abs(target);
      Ints labels(count);
      for (std::size_t k = 0; k < count; ++k) labels[k] = static_cast<int>(k * 7 % shape.length);
      const SoftmaxCrossEntropy<S> entropy(options);
      std::vector<RealOf<S>> loss(count), forward_loss(count);
      std::vector<S> dx(x.size(), not_a_number<S>());
      const auto run = [&](const auto& given) {
        entropy.forward_with_derivative(x, given, loss, dx, shape);
        entropy.forward(x, given, forward_loss, shape);
      };
      has_classes ? run(labels) : run(targets);
      CHECK(same_bits(loss, forward_loss));
      for (std::size_t k = 0; k < count; ++k) {
        const ErrorChecker<S> checker{shape, k, 1};
        const Slice logits = checker.get_slice(x), gradient = checker.get_slice(dx);
        Slice t = has_classes ? Slice(shape.length) : checker.get_slice(targets);
        if (has_classes) t[static_cast<std::size_t>(labels[k])] = 1;
        has_classes ? check_slice(checker, options, logits, labels[k], t, loss[k], gradient)
                    : check_slice(checker, options, logits, t, t, loss[k], gradient);
      }
    }
  }
}

TEST_CASE("the gradient of a capped loss matches finite differences, with any other options") {
  const std::vector<double> weights = {0.5, 2, 1, 3, 0.25};
  const Ints labels = {3, -100, 0};
  const Extents shape{3, 5, 1};
  for (const double smoothing : {0.0, 0.125}) {
    const SoftmaxCrossEntropy entropy(
        LossOptions<double>{-100, smoothing, weights.data(), 0.01, 2});
    auto x = make_normal_values<double>(15, 1), gradient = x;
    entropy.mean_with_derivative(x, labels, gradient, shape);
    for (std::size_t i = 0; i < x.size(); ++i) {
      const auto compute_mean = [&](double step) {
        auto perturbed = x;
        perturbed[i] += step;
        return entropy.mean(perturbed, labels, shape);
      };
      CHECK(std::abs((compute_mean(1e-5) - compute_mean(-1e-5)) / 2e-5 - gradient[i]) < 1e-8);
    }
  }
}

#ifndef __FAST_MATH__
TEST_CASE("a soft cap of any magnitude gives finite results and no exception on finite logits") {
  const Floats x = {3e38F, -1e30F, 0, 1e-38F, 1};
  for (const float cap : {2e-38F, 1e-20F, 1.F, 1e20F}) {
    INFO("soft_cap " << cap);
    LossOptions<> options;
    options.soft_cap = cap;
    Floats dx(x.size());
    std::feclearexcept(FE_ALL_EXCEPT);
    const float loss = SoftmaxCrossEntropy(options).mean_with_derivative(x, Ints{2}, dx);
    CHECK(std::fetestexcept(FE_INVALID | FE_DIVBYZERO) == 0);
    const reference::SoftmaxCrossEntropy<Wide> exact(options);
    CHECK(is_close(loss, exact(x, 2), 16));
    CHECK((dx[0] == 0 && dx[1] == 0 && is_close(dx[2], exact.derivative(x, 2)[2], 16)));
  }
}
#endif

TEST_CASE("a soft cap that is negative or not finite throws") {
  for (const float invalid : {-1.F, infinity<float>(), not_a_number<float>()}) {
    LossOptions<> options;
    options.soft_cap = invalid;
    CHECK(throws_with_message([&] { SoftmaxCrossEntropy<>{options}; },
                              {"SoftmaxCrossEntropy", "soft_cap"}));
  }
}

}  // namespace test::softmax_loss_soft_cap
