// The validation, storage and gradients of the functors' parameters.
#include "support/relative_error.hpp"

namespace test::activations_parameters {

using namespace actfn;

/// Compares each parameter gradient with a central difference of sum(dy * f(x)).
template <std::size_t Count, class Make>
void check_finite_differences(const std::array<double, Count>& parameters,
                              const Make& make_functor) {
  const auto x = make_normal_matrix<Eigen::ArrayXd>(300, 1, 1);
  const auto dy = make_normal_matrix<Eigen::ArrayXd>(300, 1, 2);
  const auto gradients = std::apply(make_functor, parameters).parameter_gradients(x, dy);
  for (std::size_t k = 0; k < Count; ++k) {
    const auto compute_loss = [&](double step) {
      auto perturbed = parameters;
      perturbed[k] += step;
      return (dy * std::apply(make_functor, perturbed)(x)).sum();
    };
    INFO(std::apply(make_functor, parameters).name << " parameter " << k);
    CHECK(std::abs(gradients[k]) > 0.1);
    CHECK(std::abs((compute_loss(1e-6) - compute_loss(-1e-6)) / 2e-6 - gradients[k]) < 1e-5);
  }
}

TEST_CASE("an invalid parameter throws a message with its name, constraint and value") {
  const auto nan = not_a_number<float>();
  const auto inf = infinity<float>();
  CHECK(throws_with_message([] { Sptlu<>(2, 1.5, 3); }, {"Sptlu", "alpha < beta", "2, 1.5 and 3"}));
  CHECK(throws_with_message([] { Sptlu<>(0, 1, 2); }, {"Sptlu", "0 < alpha"}));
  CHECK(throws_with_message([] { Sptlu<>(1, 2, 2); }, {"Sptlu"}));
  CHECK(throws_with_message([&] { Sptlu<>(1, nan, 2); }, {"Sptlu", "nan"}));
  CHECK(throws_with_message([&] { Sptlu<>(1, 2, inf); }, {"Sptlu", "inf"}));
  CHECK(throws_with_message([&] { LeakyRelu<>{nan}; }, {"LeakyRelu", "slope", "finite"}));
  CHECK(throws_with_message([] { Elu<>(0); }, {"Elu", "alpha", "positive"}));
  CHECK(throws_with_message([] { Celu<>(-1); }, {"Celu", "alpha", "-1"}));
  CHECK(throws_with_message([] { Mpelu<>(1, -2); }, {"Mpelu", "beta", "-2"}));
  CHECK(throws_with_message([] { Softplus<>(0); }, {"Softplus", "beta"}));
  CHECK(throws_with_message([&] { Swish<>{inf}; }, {"Swish", "beta", "finite"}));
  CHECK(throws_with_message([] { SoftCap<>(0); }, {"SoftCap", "cap must be positive", "got 0"}));
  CHECK(throws_with_message([&] { SoftCap<>{nan}; }, {"SoftCap", "nan"}));
  CHECK(throws_with_message([] { HardShrink<>(-1); }, {"HardShrink", "lambda", "-1"}));
  CHECK(throws_with_message([&] { SoftShrink<>{nan}; }, {"SoftShrink", "lambda", "nan"}));
  CHECK(throws_with_message([&] { Threshold<>(0, inf); }, {"Threshold", "value", "inf"}));
  CHECK(
      throws_with_message([] { Srelu<>(2, 1, 1, 1); }, {"Srelu", "t_left <= t_right", "2 and 1"}));
  CHECK(throws_with_message([] { HardTanh<>(1, -1); }, {"HardTanh", "low < high"}));
  CHECK(throws_with_message([] { HardSigmoid<>(-1); }, {"HardSigmoid", "slope"}));
  CHECK(
      throws_with_message([] { SinglePeaked<Sigmoid<>>(); }, {"SinglePeaked", "f(0) = 0", "0.5"}));
  CHECK(throws_with_message([] { SinglePeaked(Elu<>(), 3, 2, 1); },
                            {"SinglePeaked", "alpha < beta"}));
  for (const float temperature : {0.F, -1.F, 0x1p61F, 0x1p-61F, nan, inf}) {
    CHECK(throws_with_message([&] { Softmax<>{temperature}; }, {"Softmax", "temperature"}));
  }
}

TEST_CASE("backward_from_output rejects a negative slope") {
  CHECK(throws_with_message([] { LeakyRelu<>(-0.5).backward_from_output(1.F, 1.F); },
                            {"LeakyRelu", "-0.5"}));
  CHECK(throws_with_message([] { Srelu<>(0, 1, 1, -2).backward_from_output(1.F, 1.F); },
                            {"Srelu", "-2"}));
}

TEST_CASE("backward_from_output rejects a Threshold whose value exceeds its threshold") {
  CHECK(throws_with_message([] { Threshold<>(1, 20).backward_from_output(1.F, 1.F); },
                            {"Threshold", "value <= threshold", "20 and 1"}));
}

TEST_CASE("parameters() returns the stored values in constructor order") {
  CHECK(Sptlu<>().parameters() == std::array{1.5F, 2.F, 2.75F});
  CHECK(Sptlu<double>::from_plateau(8, 8.5).parameters() == std::array{8., 8.5, 12.5});
  CHECK(LeakyRelu<half>().parameters() == std::array{0.01F});
  CHECK(HardSigmoid<double>().parameters() == std::array{1. / 6, 0.5});
  CHECK(Srelu<>(1, 2, 3, 4).parameters() == std::array{1.F, 2.F, 3.F, 4.F});
  CHECK(Relu6<>().parameters().empty());
  CHECK(std::string(Relu6<>::name) == "Relu6");
}

TEST_CASE("Sptlu::from_samples sets the thresholds to quantiles of the positive samples") {
  Eigen::ArrayXf x = Eigen::ArrayXf::LinSpaced(202, 101, -100).round();
  CHECK(Sptlu<>::from_samples(x, {0.25, 0.505, 1}).parameters() == std::array{26.F, 51.5F, 101.F});
  CHECK(Sptlu<>::from_samples(x.data(), 202).parameters() ==
        Sptlu<>::from_samples(x.reverse()).parameters());
  CHECK(throws_with_message([&] { Sptlu<>::from_samples(-x.abs()); },
                            {"Sptlu", "3 positive", "got 0"}));
  CHECK(throws_with_message([&] { Sptlu<>::from_samples(x.min(1)); }, {"distinct", "1, 1 and 1"}));
  CHECK(throws_with_message([&] { Sptlu<>::from_samples(x, {0.5, 0.4, 1}); }, {"increase", "0.4"}));
  x[3] = not_a_number<float>();
  CHECK(throws_with_message([&] { Sptlu<>::from_samples(x); }, {"finite", "nan"}));
}

TEST_CASE("parameter gradients match finite differences") {
  check_finite_differences<3>({1, 2, 4}, [](auto... p) { return Sptlu<double>(p...); });
  check_finite_differences<3>({1, 2, 4},
                              [](auto... p) { return SinglePeaked(Elu<double>(), p...); });
  check_finite_differences<1>({0.1}, [](auto... p) { return LeakyRelu<double>(p...); });
  check_finite_differences<2>({1.5, 0.7}, [](auto... p) { return Mpelu<double>(p...); });
  check_finite_differences<1>({-0.7}, [](auto... p) { return Swish<double>(p...); });
  check_finite_differences<4>({-1, 0.2, 2, 1.5}, [](auto... p) { return Srelu<double>(p...); });
}

TEST_CASE("Swish's gradient with respect to beta is accurate in both tails") {
  for (const float beta : {1.702F, -0.3F, 1e-9F, 0.F}) {
    const reference::Swish<Wide> exact(beta);
    for (const float u : {-93.F, -48.9F, -0.7F, 1e-10F, 3.F, 90.F}) {
      const float x = beta == 0 ? u : u / beta;
      const float dy = 1;
      const Wide actual = Swish<>(beta).parameter_gradients(&x, &dy, 1)[0];
      INFO("beta " << beta << ", x " << x);
      CHECK(std::abs(actual / exact.parameter_derivatives(x)[0] - 1) <= 8 * epsilon<float>());
    }
  }
}

TEST_CASE("Mpelu's gradient with respect to beta is accurate until it underflows") {
  for (const auto& [alpha, beta] :
       {std::pair{1.F, 1.F}, {1.F, 0.3F}, {1e6F, 1e-9F}, {0.01F, 50.F}}) {
    const reference::Mpelu<Wide> exact(alpha, beta);
    for (const float u : {-1e-30F, -0.7F, -48.9F, -88.F, -91.F, -110.F}) {
      const float x = u / beta;
      const Wide expected = exact.parameter_derivatives(x)[1];
      if (std::abs(expected) < std::numeric_limits<float>::min()) continue;
      INFO("alpha " << alpha << ", beta " << beta << ", x " << x);
      CHECK(is_close(Mpelu<>(alpha, beta).parameter_gradients(Floats{x}, Floats{1})[1], expected));
    }
  }
}

TEST_CASE("a parameter gradient is finite wherever its exact value is") {
  const Floats x(3000, -3e38F);
  Floats dy(3000, 1);
  std::fill(dy.begin() + 1500, dy.end(), -1.F);
  dy[0] = 0.5;
  const auto is_within = [](float actual, Wide expected) {
    return std::abs(actual - expected) < 3e36L;
  };
  CHECK(is_within(LeakyRelu<>().parameter_gradients(x, dy)[0], 1.5e38L));
  CHECK(
      is_within(Prelu<>(Floats{1}, Per::Row).parameter_gradients(x, dy, {1, 1, 3000})[0], 1.5e38L));
  CHECK(is_close(Srelu<>(-2e38F, 1, -1e38F, 1).parameter_gradients(Floats{3e38F}, Floats{0.25})[3],
                 1e38L));
}

TEST_CASE("Swish's beta must not exceed 2^60 in magnitude, and is accurate at that limit") {
  CHECK(throws_with_message([] { Swish<>{-1.5e37F}; }, {"Swish", "beta", "2^60", "-1.5e+37"}));
  CHECK(throws_with_message([] { Swish<double>{0x1.01p60}; }, {"beta", "2^60"}));
  CHECK(throws_with_message([] { Swish<bfloat16, Accuracy::Fast>{0x1p61F}; }, {"beta", "2^60"}));
  for (const float beta : {0x1p60F, -0x1p60F}) {
    // The exponential of beta * x is far below the normal numbers, and the result is not.
    const Floats x = {-125 / beta};
    Floats d(1);
    Swish<>(beta).second_derivative(x, d);
    CHECK(std::abs(d[0] / reference::Swish<Wide>(beta).second_derivative(x[0]) - 1) < 1e-4);
  }
}

}  // namespace test::activations_parameters
