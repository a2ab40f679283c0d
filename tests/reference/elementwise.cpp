// The elementwise references at kinks, infinities and NaN, and their parameter validation.
#include <algorithm>
#include <array>
#include <catch2/catch_template_test_macros.hpp>
#include <cmath>
#include <string>
#include <type_traits>
#include <vector>

#include "support.hpp"

namespace oracle {
namespace {

using namespace reference;
using Values = std::vector<double>;

TEMPLATE_TEST_CASE("NaN gives NaN, and nothing else does", "[reference]", float, double,
                   long double) {
  using Limits = std::numeric_limits<TestType>;
  for_each_reference<TestType>([](const auto& f) {
    const auto count_nans = [&f](TestType x) {
      const std::array results{f(x), f.derivative(x), f.second_derivative(x), f.backward(x, 1)};
      return std::count_if(results.begin(), results.end(),
                           [](TestType y) { return std::isnan(y); });
    };
    INFO(f.name);
    CHECK(count_nans(Limits::quiet_NaN()) == 4);
    auto count = count_nans(0) + count_nans(Limits::max()) + count_nans(Limits::lowest());
    for (int exponent = Limits::min_exponent - Limits::digits; exponent <= Limits::max_exponent;
         ++exponent) {
      const TestType x = std::ldexp(TestType{1}, exponent);  // The last one is infinite.
      if (exponent % 16 == 0 || std::abs(exponent) < 16) count += count_nans(x) + count_nans(-x);
    }
    CHECK(count == 0);
  });
}

TEST_CASE("an infinity gives the limit, and huge inputs do not overflow", "[reference]") {
  for_each_reference<double>([](const auto& f) {
    for (const double sign : {-1.0, 1.0}) {
      CAPTURE(f.name, sign);
      const double huge_input = sign * 1e308;
      if (std::isinf(f.derivative(huge_input))) continue;  // Exp and SquaredRelu
      CHECK(std::isfinite(f(huge_input)));
      CHECK(f(sign * inf) == (f.derivative(huge_input) == 0 ? f(huge_input) : sign * inf));
      CHECK(f.derivative(sign * inf) == f.derivative(huge_input));
      CHECK(f.second_derivative(sign * inf) == 0);
    }
  });
  CHECK(Exp<double>()(inf) == inf);
  CHECK(LeakyRelu<double>(0)(-inf) == 0);
  CHECK(Srelu<double>(-1, 0, 2, 0)(inf) == 2);
  CHECK(Mpelu<double>(1, 1).parameter_derivatives(-inf) == std::array{-1.0, 0.0});
}

TEST_CASE("a kink takes the derivative of a flat piece, else of the piece to its left",
          "[reference]") {
  const auto evaluate_derivatives = [](const auto& f, Values xs) {
    for (double& x : xs) x = f.derivative(x);
    return xs;
  };
  CHECK(evaluate_derivatives(Step<double>(), {0}) == Values{0});
  CHECK(evaluate_derivatives(Relu6<double>(), {0, 6}) == Values{0, 0});
  CHECK(evaluate_derivatives(HardTanh<double>(), {-1, 1}) == Values{0, 0});
  CHECK(evaluate_derivatives(HardSwish<double>(), {-3, 3}) == Values{0, 1});
  CHECK(evaluate_derivatives(HardShrink<double>(), {-0.5, 0.5}) == Values{0, 0});
  CHECK(evaluate_derivatives(SoftShrink<double>(), {-0.5, 0.5}) == Values{0, 0});
  CHECK(evaluate_derivatives(Threshold<double>(1, 20), {1}) == Values{0});
  CHECK(evaluate_derivatives(LeakyRelu<double>(), {0}) == Values{0.01});
  CHECK(evaluate_derivatives(Elu<double>(2), {0}) == Values{2});
  CHECK(evaluate_derivatives(Celu<double>(2), {0}) == Values{1});
  CHECK(evaluate_derivatives(Mpelu<double>(2, 3), {0}) == Values{6});
  CHECK(evaluate_derivatives(Selu<double>(), {0}) ==
        evaluate_derivatives(Selu<double>(), {-1e-300}));
  CHECK(evaluate_derivatives(Srelu<double>(-1, 0.25, 2, 3), {-1, 2}) == Values{0.25, 1});
  CHECK(evaluate_derivatives(Srelu<double>(-1, 0, 2, 0), {-1, 2}) == Values{0, 0});
  CHECK(evaluate_derivatives(HardSigmoid<double>(0.25, 0.25), {-1, 0, 3}) == Values{0, 0.25, 0});
  CHECK(evaluate_derivatives(SinglePeaked(Elu<double>(2), 1, 2, 4), {0, 1, 2, 4}) ==
        Values{2, 0, 0, 0});
  CHECK(Step<double>()(0) == 1);
  CHECK(Sptlu<double>().parameter_derivatives(1.5) == std::array{1.0, 0.0, 0.0});
  CHECK(Sptlu<double>().parameter_derivatives(2) == std::array{1.0, 0.0, 0.0});
  CHECK(Sptlu<double>().parameter_derivatives(2.75) == std::array{0.0, 0.0, 0.0});
}

TEST_CASE("the default HardSigmoid has kinks at exactly -3 and 3, however 1/6 was rounded",
          "[reference]") {
  for (const long double sixth :
       {1.0L / 6, static_cast<long double>(1.0 / 6), static_cast<long double>(1.0F / 6)}) {
    const HardSigmoid<long double> f(sixth);
    for (const long double kink : {-3.0L, 3.0L}) {
      CHECK(f(kink) == (kink > 0 ? 1 : 0));
      CHECK(f.derivative(kink) == 0);
      CHECK(f.derivative(std::nextafter(kink, 0.0L)) == sixth);
    }
  }
}

TEST_CASE("backward is +0 on a flat piece whatever dy is", "[reference]") {
  for (const double dy : {-1.0, inf, nan}) {
    for (const double dx : {Relu<double>().backward(-1, dy), HardSwish<double>().backward(-3, dy),
                            Sptlu<double>().backward(1.75, dy), Step<double>().backward(1, dy),
                            SinglePeaked(Tanh<double>(), 1, 2, 3).backward(4, dy)}) {
      CHECK((dx == 0 && !std::signbit(dx)));
    }
  }
  CHECK(Sptlu<double>().backward(2.5, 3) == -6);
  CHECK(Sigmoid<double>().backward(0, inf) == inf);
  CHECK(std::isnan(Sptlu<double>().parameter_derivatives(nan)[2]));
}

TEST_CASE("from_plateau has a descending slope of -2", "[reference]") {
  CHECK(Sptlu<double>::from_plateau(8, 8.5).parameters() == std::array{8.0, 8.5, 12.5});
}

TEST_CASE("elementwise references name an invalid parameter", "[reference]") {
  CHECK_INVALID_ARGUMENT(Sptlu<double>(2, 1, 3),
                         "Sptlu: needs finite 0 < alpha < beta < gamma, got 2, 1 and 3");
  CHECK_INVALID_ARGUMENT(Sptlu<double>(0, 1, 3), "Sptlu");
  CHECK_INVALID_ARGUMENT(Sptlu<double>(1, 2, 2), "Sptlu");
  CHECK_INVALID_ARGUMENT(Sptlu<double>(1, 2, inf), "Sptlu");
  CHECK_INVALID_ARGUMENT(Sptlu<double>::from_plateau(nan, 2), "Sptlu");
  CHECK_INVALID_ARGUMENT(SinglePeaked(Elu<double>(), 2, 1, 3),
                         "SinglePeaked: needs finite 0 < alpha");
  CHECK_INVALID_ARGUMENT(SinglePeaked(Sigmoid<double>(), 1, 2, 3),
                         "f(0) = 0, but Sigmoid gives 0.5");
  CHECK_INVALID_ARGUMENT(Elu<double>(0), "Elu: alpha must be positive and finite, got 0");
  CHECK_INVALID_ARGUMENT(Celu<double>(-1), "Celu: alpha");
  CHECK_INVALID_ARGUMENT(Mpelu<double>(0, 1), "Mpelu: alpha");
  CHECK_INVALID_ARGUMENT(Mpelu<double>(1, nan), "Mpelu: beta");
  CHECK_INVALID_ARGUMENT(Softplus<double>(inf), "Softplus: beta");
  CHECK_INVALID_ARGUMENT(Swish<double>(nan), "Swish: beta");
  CHECK_INVALID_ARGUMENT(SoftCap<double>(0), "SoftCap: cap");
  CHECK_INVALID_ARGUMENT(HardShrink<double>(-1), "HardShrink: lambda");
  CHECK_INVALID_ARGUMENT(SoftShrink<double>(inf), "SoftShrink: lambda");
  CHECK_INVALID_ARGUMENT(Threshold<double>(nan, 0), "Threshold: threshold");
  CHECK_INVALID_ARGUMENT(LeakyRelu<double>(nan), "LeakyRelu: slope");
  CHECK_INVALID_ARGUMENT(HardTanh<double>(1, -1), "HardTanh");
  CHECK_INVALID_ARGUMENT(HardSigmoid<double>(0), "HardSigmoid: slope");
  CHECK_INVALID_ARGUMENT(HardSigmoid<double>(1, inf), "HardSigmoid: offset");
  CHECK_INVALID_ARGUMENT(Srelu<double>(1, 1, 0, 1), "t_left <= t_right, got 1 and 0");
  CHECK_INVALID_ARGUMENT(Srelu<double>(0, 1, 1, inf), "Srelu: a_right");
}

template <class F, class = void>
constexpr bool has_backward_from_output = false;
template <class F>
constexpr bool has_backward_from_output<
    F, std::void_t<decltype(std::declval<F>().backward_from_output(0, 0))>> = true;

TEST_CASE("a reference's backward_from_output equals its backward", "[reference]") {
  std::string names_without;
  for_each_reference<double>([&](const auto& f) {
    if constexpr (has_backward_from_output<std::decay_t<decltype(f)>>) {
      double max_error = 0;
      bool agrees_on_flat_pieces = true;
      for (int eighths = -56; eighths <= 56; ++eighths) {
        const double x = eighths / 8.0;
        const double expected = f.backward(x, -3);
        const double error = std::abs(f.backward_from_output(f(x), -3) - expected) /
                             std::max(1.0, std::abs(expected));
        max_error = std::isnan(error) ? inf : std::max(max_error, error);
        if (f.backward(x, nan) == 0)
          agrees_on_flat_pieces &= f.backward_from_output(f(x), nan) == 0;
      }
      CAPTURE(f.name, max_error, agrees_on_flat_pieces);
      CHECK((max_error < 4e-15 && agrees_on_flat_pieces &&
             std::isnan(f.backward_from_output(nan, 0))));
    } else {
      names_without += std::string(" ") + f.name;
    }
  });
  CHECK(names_without == " TanhShrink Silu Swish Mish Gelu GeluTanh HardSwish Sptlu SinglePeaked");
}

TEST_CASE("a reference's backward_from_output is 0 for an output rounded past its limit",
          "[reference]") {
  CHECK(Elu<double>(0.1).backward_from_output(-0.1F, 1) == 0);
  CHECK(SoftCap<double>(0.1).backward_from_output(0.1F, 1) == 0);
}

TEST_CASE("a reference's backward_from_output rejects a function that is not monotonic",
          "[reference]") {
  CHECK_INVALID_ARGUMENT(LeakyRelu<double>(-1).backward_from_output(1, 1), "slope >= 0, got -1");
  CHECK_INVALID_ARGUMENT(Srelu<double>(0, 1, 1, -2).backward_from_output(1, 1), "got -2");
  CHECK_INVALID_ARGUMENT(Threshold<double>(1, 2).backward_from_output(3, 1), "value <= threshold");
}

}  // namespace
}  // namespace oracle
