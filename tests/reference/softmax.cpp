// The references of the softmax family on masks, NaN and infinities, and their argument validation.
#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <list>
#include <type_traits>
#include <vector>

#include "../verify/minimal_float16.hpp"
#include "support.hpp"

namespace oracle {
namespace {

using namespace reference;
using Values = std::vector<double>;

bool all_nan(const Values& values) {
  return !values.empty() &&
         std::all_of(values.begin(), values.end(), [](double v) { return std::isnan(v); });
}

TEST_CASE("a masked element has no weight and its dy is ignored", "[reference]") {
  const Values x{0, -inf, 0};
  CHECK(LogSoftmax<double>().backward(x, {1, nan, 0}) == Values{0.5, 0, -0.5});
  CHECK(LogSoftmax<double>()({1e308, -1e308}) == Values{0, -inf});
  CHECK(LogSoftmax<double>().backward({1e308, -1e308}, {1, 1}) == Values{0, 0});
  CHECK(Softmax<double>().backward(x, {inf, 0, 0})[1] == 0);
  CHECK(LogSumExp<double>().backward(x, inf) == Values{inf, 0, inf});
  const SoftmaxCrossEntropy<double> loss;
  CHECK(loss(x, Values{1, 0, 0}) == std::log(2.0));
  CHECK(loss(x, 1) == inf);
  CHECK(loss.derivative(x, 1) == Values{0.5, -1, 0.5});
}

TEST_CASE("a fully masked or empty slice has zero weights and gradients", "[reference]") {
  for (const std::size_t n : {0U, 1U, 3U}) {
    const Values x(n, -inf);
    const Values zeros(n, 0);
    const Values ones(n, 1);
    CHECK(Softmax<double>()(x) == zeros);
    CHECK(Softmax<double>().backward(x, ones) == zeros);
    CHECK(LogSoftmax<double>()(x) == x);
    CHECK(LogSoftmax<double>().backward(x, ones) == zeros);
    CHECK(Hardmax<double>()(x) == zeros);
    CHECK(LogSumExp<double>()(x) == -inf);
    CHECK(LogSumExp<double>().backward(x, 1) == zeros);
    CHECK(SoftmaxCrossEntropy<double>().derivative(x, ones) == zeros);
  }
}

TEST_CASE("one NaN makes the whole slice NaN", "[reference]") {
  const Values x{-inf, nan, 1};
  const Values dy{1, 2, 3};
  CHECK(all_nan(LogSoftmax<double>()(x)));
  CHECK(all_nan(Hardmax<double>()(x)));
  CHECK(all_nan(Softmax<double>().backward(x, dy)));
  CHECK(all_nan(Softmax<double>().backward_from_output({0, nan}, {1, 1})));
  CHECK(all_nan(LogSoftmax<double>().backward(x, dy)));
  CHECK(all_nan(LogSumExp<double>().backward(x, 0)));
  CHECK(all_nan(SoftmaxCrossEntropy<double>().derivative(x, 0)));
  CHECK(all_nan({LogSumExp<double>()(x), SoftmaxCrossEntropy<double>()(x, Values(3, 0))}));
}

TEST_CASE("elements at +inf share the probability, and Hardmax takes the first maximum",
          "[reference]") {
  CHECK(LogSoftmax<double>(actfn::Each::Row)({inf, 0, inf}) ==
        Values{-std::log(2.0), -inf, -std::log(2.0)});
  CHECK(LogSumExp<double>()({inf, 0, inf}) == inf);
  CHECK(Hardmax<double>()({1, 3, 3}) == Values{0, 1, 0});
}

TEST_CASE("slice references name an invalid argument", "[reference]") {
  CHECK_INVALID_ARGUMENT(Softmax<double>(0x1p-61), "Softmax: the temperature");
  CHECK_INVALID_ARGUMENT(LogSumExp<double>(actfn::Each::Row, 0x1p61), "LogSumExp: the temperature");
  CHECK_INVALID_ARGUMENT(Softmax<double>().backward({1, 2}, {1}),
                         "dy has 1 elements, but the slice has 2");
  CHECK_INVALID_ARGUMENT(LogSoftmax<double>().backward({1, 2}, {1}), "LogSoftmax: dy");
  CHECK_INVALID_ARGUMENT(SoftmaxCrossEntropy<double>()({1, 2}, 2), "[0, 2), got 2");
  CHECK_INVALID_ARGUMENT(SoftmaxCrossEntropy<double>().derivative({1, 2}, -1), "got -1");
  CHECK_INVALID_ARGUMENT(SoftmaxCrossEntropy<double>()({1, 2}, Values{1}), "targets has 1");
}

TEST_CASE("slice references take any range of any floating-point type", "[reference]") {
  const Values x{0.5, -1, 2};
  const Values dy{0.25, 0.5, 0.25};
  const auto check_ranges = [&](const auto& other_x, const auto& other_dy) {
    const Softmax<double> softmax;
    const LogSoftmax<double> log_softmax;
    const LogSumExp<double> log_sum_exp;
    const SoftmaxCrossEntropy<double> loss;
    const AttentionSoftmax<double> attention;
    const auto call_all = [&](const auto& a, const auto& b) {
      return std::vector<Values>{softmax(a),
                                 softmax.backward(a, b),
                                 softmax.backward_from_output(b, a),
                                 softmax.derivative(a)[1],
                                 log_softmax.forward(a),
                                 log_softmax.backward_from_output(a, b),
                                 Hardmax<double>()(a),
                                 log_sum_exp.derivative(a),
                                 log_sum_exp.backward(a, 2),
                                 {log_sum_exp(a), loss(a, 1), loss(a, b)},
                                 loss.derivative(a, 1),
                                 loss.derivative(a, b),
                                 attention.scores(a, 0),
                                 attention.forward(a, 0),
                                 attention.backward(a, b, 0),
                                 Prelu<double>(a, actfn::Per::Row).parameters()};
    };
    CHECK(call_all(other_x, other_dy) == call_all(x, dy));
  };
  const long double c_array[] = {0.25, 0.5, 0.25};
  check_ranges(std::vector<float>{0.5, -1, 2}, c_array);
  check_ranges(std::array{Half(0.5), Half(-1), Half(2)}, std::list<float>{0.25, 0.5, 0.25});
  Eigen::MatrixXf matrix(2, 3);
  matrix << 0.5, -1, 2, 1, 2, 1;
  check_ranges(matrix.row(0), (matrix.row(1) / 4).cast<Eigen::bfloat16>());

  STATIC_REQUIRE_FALSE(std::is_invocable_v<SoftmaxCrossEntropy<double>, Values, std::vector<int>>);
  STATIC_REQUIRE_FALSE(std::is_invocable_v<Softmax<double>, Eigen::MatrixXf>);
}

}  // namespace
}  // namespace oracle
