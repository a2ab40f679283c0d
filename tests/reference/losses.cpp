// The references of the losses: the soft cap, extreme values and argument validation.
#include <actfn/verify/check_backward.hpp>
#include <cmath>
#include <vector>

#include "support.hpp"

namespace oracle {
namespace {

using namespace reference;
using Values = std::vector<double>;

TEST_CASE("the reference loss keeps -inf masked under a soft cap", "[reference]") {
  actfn::LossOptions<double> options;
  options.soft_cap = 2;
  const SoftmaxCrossEntropy<double> loss(options);
  const Values padded{-3, -5, -4, -inf, -inf};
  CHECK(std::abs(loss(padded, 0) - 1.00743203) < 1e-8);
  Values expected = loss.derivative({-3, -5, -4}, 0);
  expected.resize(5);
  CHECK(loss.derivative(padded, 0) == expected);
  CHECK(loss(padded, 4) == inf);
  CHECK(loss.derivative(padded, 4)[4] == 0);
  CHECK(loss({inf, 0}, 1) == SoftmaxCrossEntropy<double>()({2, 0}, 1));
  CHECK(loss.derivative({inf, 0}, 1)[0] == 0);
  CHECK(std::isnan(loss.derivative({nan, -inf}, 0)[1]));
}

TEST_CASE("the reference loss's gradient includes the soft cap", "[reference]") {
  const Values weights{1, 0.5, 2, 3};
  actfn::LossOptions<double> options;
  options.label_smoothing = 0.1;
  options.class_weights = weights.data();
  options.z_loss = 0.25;
  const SoftmaxCrossEntropy<double> uncapped(options);
  options.soft_cap = 2;
  const SoftmaxCrossEntropy<double> capped(options);
  const auto check_gradient = [&](const SoftmaxCrossEntropy<double>& differentiated,
                                  const auto& target) {
    const auto forward = [&](const Values& x) { return capped(x, target); };
    const auto backward = [&](const Values& x, double d_loss) {
      Values dx = differentiated.derivative(x, target);
      for (double& element : dx) element *= d_loss;
      return dx;
    };
    return actfn::verify::check_backward<double>(forward, backward, {-3, 0.5, 4, 1});
  };
  CHECK(check_gradient(capped, 2));
  CHECK(check_gradient(capped, Values{0.25, 0, 0.25, 0.5}));
  CHECK_FALSE(check_gradient(uncapped, 2));
}

TEST_CASE("the reference binary loss is NaN for a target outside the unit interval",
          "[reference]") {
  const SigmoidCrossEntropy<double> loss;
  for (const double target : {255.0, 1 + 0x1p-52, -1e-300, inf, nan}) {
    CAPTURE(target);
    CHECK(std::isnan(loss(5, target)));
    CHECK(std::isnan(loss.derivative(5, target)));
  }
  for (const double target : {-0.0, 0.0, 1.0}) {
    CHECK(loss(0, target) == std::log(2.0));
    CHECK(std::abs(loss.derivative(0, target) - (0.5 - target)) < 1e-15);
  }
}

TEST_CASE("the reference losses are accurate for tiny results", "[reference]") {
  const Values weights{1, 0};
  actfn::LossOptions<double> options;
  options.label_smoothing = 0.1;
  options.class_weights = weights.data();
  CHECK(std::abs(SoftmaxCrossEntropy<double>(options)({0, -20}, 1) / 1.0306e-10 - 1) < 1e-4);
  CHECK(std::abs(SigmoidCrossEntropy<double>(1000)(89, 1) / 2.227e-36 - 1) < 1e-3);
}

TEST_CASE("the reference losses reject an invalid soft cap or weight", "[reference]") {
  for (const double invalid : {-1.0, inf, nan}) {
    actfn::LossOptions<double> options;
    const Values weights{1, invalid};
    options.class_weights = weights.data();
    CHECK_INVALID_ARGUMENT(SoftmaxCrossEntropy<double>(options)({1, 2}, 0), "each class weight");
    options.soft_cap = invalid;
    CHECK_INVALID_ARGUMENT(SoftmaxCrossEntropy<double>(options), "soft_cap");
    CHECK_INVALID_ARGUMENT(SigmoidCrossEntropy<double>(invalid), "positive_weight");
  }
}

}  // namespace
}  // namespace oracle
