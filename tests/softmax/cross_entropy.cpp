// SoftmaxCrossEntropy's options, backward pass and mean.
#include <numeric>

#include "support/error_checker.hpp"
#include "support/modes.hpp"
#include "support/relative_error.hpp"

namespace test::softmax_cross_entropy {

using namespace actfn;
using Ints = std::vector<int>;

/// Each of the four low bits of `option_bits` enables one option.
template <class S>
LossOptions<S> make_options(unsigned option_bits, const std::vector<RealOf<S>>& weights) {
  LossOptions<S> options;
  if ((option_bits & 1U) != 0) options.ignore_index = -100;
  if ((option_bits & 2U) != 0) options.label_smoothing = 0.125;
  if ((option_bits & 4U) != 0) options.class_weights = weights.data();
  if ((option_bits & 8U) != 0) options.z_loss = 0x1p-10;
  return options;
}

/// Checks one slice's loss and its gradient, which was multiplied by `factor`.
template <class S, class Label>
void check_slice(const ErrorChecker<S>& checker, const LossOptions<S>& options, const Slice& x,
                 const Label& label, Slice targets, Wide loss, const Slice& gradient, Wide factor) {
  const reference::SoftmaxCrossEntropy<Wide> exact(options);
  const Wide expected = exact(x, label), log_sum = reference::LogSumExp<Wide>()(x);
  const Wide maximum = *std::max_element(x.begin(), x.end()),
             log_sum_magnitude = std::abs(maximum) + log_sum - maximum;
  ErrorChecker<RealOf<S>>{checker.shape, checker.slice_index, 1}.check_close(
      "loss", 0, loss, expected,
      checker.get_bound(expected < 1 && expected > 0 ? std::log(expected) : 0) *
          (expected + 2 * options.z_loss * log_sum_magnitude * log_sum_magnitude));
  const Slice p = reference::Softmax<Wide>()(x);
  Wide mass = 2 * options.z_loss * log_sum_magnitude;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const Wide weight = options.class_weights != nullptr ? options.class_weights[i] : 1;
    const Wide uniform_target = options.label_smoothing / static_cast<Wide>(x.size());
    targets[i] = weight * (targets[i] * (1 - options.label_smoothing) + uniform_target);
    mass += weight * uniform_target;
  }
  Slice magnitudes = compute_term_magnitudes(p, targets),
        expected_gradient = exact.derivative(x, label);
  for (std::size_t i = 0; i < x.size(); ++i) {
    magnitudes[i] = (magnitudes[i] + mass * p[i]) * std::abs(factor);
    expected_gradient[i] *= factor;
  }
  check_gradient(checker, "gradient", gradient, expected_gradient, magnitudes, shift_logits(x, 1));
}

TEMPLATE_TEST_CASE("SoftmaxCrossEntropy meets its bounds with every combination of options", "",
                   float, double, Bfloat16) {
  using S = TestType;
  using Real = RealOf<S>;
  using Stored = std::conditional_t<sizeof(S) == 2, bfloat16, S>;
  if (sizeof(S) == sizeof(Wide))
    SKIP("long double is no more precise than double on this platform");
  unsigned trial = 0;
  for (const Extents& shape : get_slice_shapes()) {
    for (int repeat = 0; repeat < 3 && count_elements(shape) != 0; ++repeat) {
      const unsigned option_bits = ++trial % 16;
      INFO("options " << option_bits);
      const std::size_t count = shape.outer * shape.inner;
      auto x = make_logits<Stored>(shape, trial);
      if (fast_math && (option_bits & 2U) != 0) x = make_normal_values<Stored>(x.size(), trial);
      auto weights = make_normal_values<Real>(shape.length, trial);
      for (Real& weight : weights) weight = std::abs(weight);
      const auto d_loss = make_normal_values<Real>(count, trial + 1);
      Ints labels(count);
      for (std::size_t k = 0; k < count; ++k) {
        labels[k] = (option_bits & 1U) != 0 && k % 4 == 1
                        ? -100
                        : static_cast<int>(k * 7 % shape.length / 3 * 3);
      }
      const auto options = make_options<Stored>(option_bits, weights);
      const SoftmaxCrossEntropy<S> entropy(options);
      const reference::SoftmaxCrossEntropy<Wide> exact(options);
      const auto* in = reinterpret_cast<const S*>(x.data());
      std::vector<Stored> dx(x.size()), d_mean(x.size()), d_sum(x.size());
      const auto as_output = [](std::vector<Stored>& all) {
        return reinterpret_cast<S*>(all.data());
      };
      std::vector<Real> loss(count);
      entropy.forward_with_derivative(in, labels, loss, as_output(d_sum), shape);
      entropy.backward(in, labels, d_loss, as_output(dx), shape);
      const Real mean = entropy.mean_with_derivative(in, labels, as_output(d_mean), shape);

      Wide divisor = 0, sum = 0;
      for (std::size_t k = 0; k < count; ++k) divisor += exact.divisor(labels[k]), sum += loss[k];
      ErrorChecker<Real>{shape, 0, 1}.check_close("mean", 0, mean, sum / divisor,
                                                  8 * epsilon<Real>() * sum / divisor);
      for (std::size_t k = 0; k < count; ++k) {
        const ErrorChecker<Stored> checker{shape, k, 1};
        Slice one_hot(shape.length);
        if (labels[k] >= 0) one_hot[static_cast<std::size_t>(labels[k])] = 1;
        const auto check = [&](const std::vector<Stored>& gradient, Wide factor) {
          check_slice(checker, options, checker.get_slice(x), labels[k], one_hot, loss[k],
                      checker.get_slice(gradient), factor);
        };
        check(d_sum, 1), check(dx, d_loss[k]), check(d_mean, 1 / divisor);
      }
    }
  }
  SUCCEED();
}

TEST_CASE("probability targets accept the options, and their mean divides by the slice count") {
  unsigned trial = 0;
  for (const Extents& shape : get_slice_shapes()) {
    if (count_elements(shape) == 0) continue;
    const unsigned option_bits = ++trial % 8 * 2;
    INFO("options " << option_bits);
    const std::size_t count = shape.outer * shape.inner;
    const auto x = make_normal_values<float>(count_elements(shape), trial),
               d_loss = make_normal_values<float>(count, 1);
    Floats targets = make_normal_values<float>(x.size(), 2, 0.1), weights(shape.length);
    for (float& target : targets) target = std::abs(target);
    for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = static_cast<float>(i % 3 + 1);
    const auto options = make_options<float>(option_bits, weights);
    const SoftmaxCrossEntropy entropy(options);
    Floats loss(count), dx = x, d_mean = x;
    entropy.forward(x, targets, loss, shape);
    entropy.backward(x, targets, d_loss, dx, shape);
    const float mean = entropy.mean_with_derivative(x, targets, d_mean, shape);
    CHECK(mean == entropy.mean(x, targets, shape));
    const Wide mean_factor = 1 / static_cast<Wide>(count);
    CHECK(std::abs(mean - std::accumulate(loss.begin(), loss.end(), 0.L) * mean_factor) <=
          1e-6L * mean);
    for (std::size_t k = 0; k < count; ++k) {
      const ErrorChecker<float> checker{shape, k, 1};
      const Slice t = checker.get_slice(targets);
      check_slice(checker, options, checker.get_slice(x), t, t, loss[k], checker.get_slice(dx),
                  d_loss[k]);
      check_slice(checker, options, checker.get_slice(x), t, t, loss[k], checker.get_slice(d_mean),
                  mean_factor);
    }
  }
}

#ifndef __FAST_MATH__
TEST_CASE("finite logits raise neither invalid nor divide-by-zero with any loss options") {
  unsigned trial = 0;
  for (const Extents& shape : get_slice_shapes()) {
    if (shape.length == 0) continue;
    const auto x = make_normal_values<float>(count_elements(shape), 1, 60);
    const Floats weights(shape.length, 2), targets(x.size(), 0.25);
    Floats dx = x;
    for (unsigned option_bits = 0; option_bits < 16; ++option_bits) {
      Ints labels(shape.outer * shape.inner);
      if (!labels.empty() && (option_bits & 1U) != 0) labels[++trial % labels.size()] = -100;
      const SoftmaxCrossEntropy entropy(make_options<float>(option_bits, weights));
      std::feclearexcept(FE_ALL_EXCEPT);
      entropy.mean_with_derivative(x, labels, dx, shape);
      if ((option_bits & 1U) == 0) entropy.mean_with_derivative(x, targets, dx, shape);
      INFO("options " << option_bits << ", length " << shape.length << ", inner " << shape.inner);
      REQUIRE(std::fetestexcept(FE_INVALID | FE_DIVBYZERO) == 0);
    }
  }
}
#endif

TEST_CASE("the gradient of SoftmaxCrossEntropy's mean matches finite differences") {
  const std::vector<double> weights = {0.5, 2, 1, 3, 0.25};
  const SoftmaxCrossEntropy entropy(make_options<double>(15, weights));
  const Ints labels = {3, -100, 0};
  auto x = make_normal_values<double>(15, 1), gradient = x, unused = x;
  entropy.mean_with_derivative(x, labels, gradient, Extents{3, 5, 1});
  for (std::size_t i = 0; i < x.size(); ++i) {
    const auto compute_mean = [&](double step) {
      auto perturbed = x;
      perturbed[i] += step;
      return entropy.mean_with_derivative(perturbed, labels, unused, Extents{3, 5, 1});
    };
    CHECK(std::abs((compute_mean(1e-5) - compute_mean(-1e-5)) / 2e-5 - gradient[i]) < 1e-8);
  }
}

TEST_CASE("an ignored slice gives +0 for any logits, as does a mean with a zero divisor") {
  for (const Extents shape : {Extents{70, 5, 1}, Extents{6, 40, 1}, Extents{3, 700, 1}}) {
    for (const std::int64_t ignored :
         {std::int64_t{-100}, std::int64_t{0}, std::int64_t{1} << 32}) {
      LossOptions<> options;
      options.ignore_index = ignored;
      options.z_loss = 0.5;
      const SoftmaxCrossEntropy entropy(options);
      Floats x(count_elements(shape), 1), dx(x.size(), 7), loss(shape.outer, 7);
      std::fill_n(&x[shape.length], shape.length, not_a_number<float>());
      std::vector<std::int64_t> labels(shape.outer, ignored == 0 ? 1 : 0);
      labels[1] = ignored;
      entropy.forward_with_derivative(x, labels, loss, dx, shape);
      const Floats zeros(x.size());
      CHECK((same_bits(&dx[shape.length], zeros.data(), shape.length) && loss[1] == 0));
      CHECK((dx[2] > 0 && std::abs(entropy.mean(x, labels, shape) / loss[0] - 1) < 1e-6F));

      std::fill(labels.begin(), labels.end(), ignored);
      CHECK((entropy.mean_with_derivative(x, labels, dx, shape) == 0 && same_bits(dx, zeros)));
      options.class_weights = zeros.data();
      std::fill(labels.begin(), labels.end(), 2);
      std::fill(dx.begin(), dx.end(), 7);
      CHECK(SoftmaxCrossEntropy(options).mean_with_derivative(x, labels, dx, shape) == 0);
      CHECK(same_bits(dx, zeros));
    }
  }
  CHECK(SoftmaxCrossEntropy<>().mean(Floats(), Ints(), Extents{0, 5, 1}) == 0);
}

TEST_CASE("label smoothing covers only a row's valid classes") {
  LossOptions<> options;
  options.label_smoothing = 0.25;
  const SoftmaxCrossEntropy entropy(options);
  for (const std::size_t valid : {3U, 40U, 600U}) {
    const auto x = make_normal_values<float>(valid + 21, 1);
    Floats actual(x.size(), 7), expected(x.size());
    const int label = 2;
    CHECK(entropy.mean_with_derivative(x, &label, actual, Rows{1, x.size(), x.size(), &valid}) ==
          entropy.mean_with_derivative(x.data(), &label, expected.data(), valid));
    CHECK(actual == expected);
  }
  if (!fast_math) CHECK(entropy.mean(Floats{0, -infinity<float>()}, Ints{0}) == infinity<float>());
}

TEST_CASE(
    "SoftmaxCrossEntropy's mean has the same bits in any form and thread count, and does not "
    "allocate") {
  LossOptions<> options;
  options.ignore_index = 3;
  const SoftmaxCrossEntropy entropy(Each::Column, options);
  for (const auto& [rows, cols] : {std::pair<Eigen::Index, Eigen::Index>{300, 1000}, {10, 9000}}) {
    const auto x = make_normal_matrix<Eigen::MatrixXf>(rows, cols, 1);
    const Eigen::VectorXi labels = Eigen::VectorXi::LinSpaced(x.cols(), 0, 9);
    Eigen::MatrixXf expected, gradient = x;
    const float mean = entropy.mean_with_derivative(x, labels, expected);
    for_each_thread_count([&](int thread_count) {
      gradient = x;
      const auto call = [&] {
        const Extents shape = Extents::of(x.cols(), x.rows());
        CHECK(entropy.mean_with_derivative(gradient.data(), labels.data(), gradient.data(),
                                           shape) == mean);
      };
      call();
      CHECK((same_bits(gradient, expected) && entropy.mean(x, labels) == mean));
      if (thread_count > 1) return;
      CHECK(count_allocations([&] { entropy.mean_with_derivative(x, labels, gradient); }) == 0);
    });
    entropy.backward(x, labels, Eigen::VectorXf::Ones(x.cols()).eval(), gradient);
    Eigen::VectorXf unused;
    entropy.forward_with_derivative(x, labels, unused, expected);
    CHECK(same_bits(gradient, expected));
  }
}

TEST_CASE("a mean loss is finite wherever its exact value is") {
  const Floats x = {3e38F, 0, 3e38F, 0, 3e38F, 0};
  const float mean = SoftmaxCrossEntropy<>().mean(x, Ints{1, 1, 1}, Extents{3, 2, 1});
  CHECK(std::abs(mean / 3e38 - 1) < 1e-6);
  LossOptions<> options;
  const Floats weights = {1, 0.25};
  options.class_weights = weights.data();
  Floats loss(1);
  SoftmaxCrossEntropy(options).forward(Floats{3e38F, -3e38F}, Ints{1}, loss);
  CHECK(std::abs(loss[0] / 1.5e38 - 1) < 1e-6);
}

TEST_CASE("the loss gradient is accurate for a tiny or a huge d_loss") {
  const Floats x = {0, 0, 0, 0, 0, 0}, d_loss = {1e-36F, 1, 3e38F};
  Floats dx(6);
  SoftmaxCrossEntropy<>().backward(x, Ints{0, 0, 0}, d_loss, dx, Extents{3, 2, 1});
  CHECK(dx == Floats{-1e-36F / 2, 1e-36F / 2, -0.5, 0.5, -1.5e38F, 1.5e38F});
}

TEST_CASE(
    "SoftmaxCrossEntropy stays within its buffers, and its output may overlap the weights and "
    "d_loss") {
  for (const Extents shape :
       {Extents{19, 5, 1}, Extents{5, 37, 1}, Extents{2, 601, 1}, Extents{1, 7, 19}}) {
    const std::size_t count = shape.outer * shape.inner;
    const auto x = make_normal_values<float>(count_elements(shape), 1),
               d_loss = make_normal_values<float>(count, 2);
    auto weights = make_normal_values<float>(shape.length, 3);
    for (float& weight : weights) weight = std::abs(weight);
    const Ints labels(count, static_cast<int>(shape.length) - 1);
    auto options = make_options<float>(15, weights);
    Floats expected = x;
    SoftmaxCrossEntropy(options).backward(x, labels, d_loss, expected, shape);
    GuardedBuffer first(8192), second(8192), third(8192), fourth(8192);
    for (const bool at_end : {false, true}) {
      options.class_weights = first.copy_in(weights, at_end);
      float* const in_place = second.copy_in(x, at_end);
      SoftmaxCrossEntropy(options).backward(in_place, third.copy_in(labels, at_end),
                                            fourth.copy_in(d_loss, at_end), in_place, shape);
      CHECK(same_bits(in_place, expected.data(), x.size()));
    }
    Floats shared_buffer = x;
    std::copy(d_loss.begin(), d_loss.end(),
              std::copy(weights.begin(), weights.end(), shared_buffer.begin()));
    options.class_weights = shared_buffer.data();
    SoftmaxCrossEntropy(options).backward(x, labels, &shared_buffer[shape.length], shared_buffer,
                                          shape);
    CHECK(same_bits(shared_buffer, expected));
  }
}

TEST_CASE("an invalid loss option or label throws before anything is written") {
  const Floats x(6, 1);
  Floats dx(6, 7);
  const Extents shape{2, 3, 1};
  LossOptions<> options;
  CHECK(throws_with_message(
      [&] {
        SoftmaxCrossEntropy(options).mean_with_derivative(x, Ints{0, -1}, dx, shape);
      },
      {"[0, 3)", "-1", "slice 1", "ignore_index"}));
  options.ignore_index = -100;
  CHECK(throws_with_message(
      [&] {
        SoftmaxCrossEntropy(options).backward(x, Ints{-100, 3}, Floats(2), dx, shape);
      },
      {"[0, 3)", "got 3"}));
  CHECK(throws_with_message(
      [&] { SoftmaxCrossEntropy(options).mean_with_derivative(x, x, dx, shape); },
      {"ignore_index", "probabilities"}));
  CHECK(throws_with_message(
      [&] {
        SoftmaxCrossEntropy(options).backward(x, Ints{0, 0}, Floats(3), dx, shape);
      },
      {"2, one for each slice"}));
  for (const float invalid : {-0.1F, 1.5F, not_a_number<float>()}) {
    options.label_smoothing = invalid;
    CHECK(throws_with_message([&] { SoftmaxCrossEntropy<>{options}; },
                              {"label_smoothing", "[0, 1]"}));
  }
  options = {};
  options.z_loss = -1;
  CHECK(throws_with_message([&] { SoftmaxCrossEntropy<>{options}; }, {"z_loss", "-1"}));
  CHECK(throws_with_message([] { Softmax<>{0.F}; }, {"temperature", "Hardmax"}));
  CHECK(dx == Floats(6, 7));
}

TEST_CASE("a class weight that is negative or not finite throws, in every call") {
  const Floats x = {1, 2, 3, 4};
  const Ints labels = {0, 0};
  const Extents shape{2, 2, 1};
  Floats loss(2, 7), dx(4, 7);
  for (const float invalid : {-1.F, infinity<float>(), not_a_number<float>()}) {
    const Floats weights = {1, invalid};
    const SoftmaxCrossEntropy f(make_options<float>(4, weights));
    const auto is_rejected = [](const std::function<void()>& call) {
      return throws_with_message(call, {"SoftmaxCrossEntropy", "class_weights[1]", "negative"});
    };
    CHECK(is_rejected([&] { f.forward(x, labels, loss, shape); }));
    CHECK(is_rejected([&] { f.forward_with_derivative(x, labels, loss, dx, shape); }));
    CHECK(is_rejected([&] { f.backward(x, x, loss, dx, shape); }));
    CHECK(is_rejected([&] { f.mean(x, labels, shape); }));
    CHECK(is_rejected([&] { f.mean_with_derivative(x, x, dx, shape); }));
  }
  CHECK((loss == Floats(2, 7) && dx == Floats(4, 7)));
}

TEST_CASE("a tiny loss or gradient does not cancel or underflow on the way") {
  // One row goes straight to the kernel, and 40 are transposed.
  for (const std::size_t count : {1U, 40U}) {
    const Extents shape{count, 2, 1};
    const auto repeat_row = [&](float first, float second) {
      Floats x;
      for (std::size_t i = 0; i < count; ++i) x.insert(x.end(), {first, second});
      return x;
    };
    const Floats weights = {1, 0};
    LossOptions<> options;
    options.class_weights = weights.data(), options.label_smoothing = 0.1F;
    Floats loss(count), dx(2 * count);
    SoftmaxCrossEntropy(options).forward_with_derivative(repeat_row(0, -20), Ints(count, 1), loss,
                                                         dx, shape);
    CHECK(is_close(loss.back(), 0.05L * std::exp(-20.L), 50));
    CHECK(is_close(dx.back(), 0.05L * std::exp(-20.L), 50));

    const Wide expected = 0.01F * std::exp(Wide{-8.4F} / 0.1F) / 0.1F;
    const SoftmaxCrossEntropy<> cold(0.1F);
    cold.backward(repeat_row(0, -8.4F), Ints(count, 0), Floats(count, 0.01F), dx, shape);
    CHECK((is_close(dx.back(), expected, 178) && is_close(dx.front(), -expected, 178)));
    cold.backward(repeat_row(0, -8.4F), repeat_row(1, 0), Floats(count, 0.01F), dx, shape);
    CHECK((is_close(dx.back(), expected, 178) && is_close(dx.front(), -expected, 178)));
  }
}

}  // namespace test::softmax_cross_entropy
