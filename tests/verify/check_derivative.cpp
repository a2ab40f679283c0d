// check_derivative passes correct derivatives and detects each kind of fault.
#include <actfn/verify/check_derivative.hpp>
#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>
#include <cmath>
#include <random>

#include "../reference/support.hpp"
#include "function_ref.hpp"

namespace oracle {
namespace {

using actfn::verify::check_derivative;
using actfn::verify::Verdict;

template <class T>
using Function = FunctionRef<T(T)>;

template <class T>
Verdict check_range(Function<T> f, Function<T> df, double low = -8, double high = 8) {
  return check_derivative<T>(f, df, low, high);
}

template <class F>
auto make_derivative(const F& f) {
  return [f](typename F::Scalar x) { return f.derivative(x); };
}

/// Erasing each reference's type lets a test's body be compiled once.
template <class T>
void for_each_function(FunctionRef<void(const char* name, Function<T> f, Function<T> df)> visit) {
  for_each_reference<T>([visit](const auto& f) { visit(f.name, f, make_derivative(f)); });
}

/// f with a seeded error of up to 4 epsilon, relative.
template <class T>
struct NoisyFunction {
  Function<T> f;
  mutable std::minstd_rand engine{};

  T operator()(T x) const {
    const int epsilon_count = static_cast<int>(engine() % 1024) % 9 - 4;
    return f(x) * (1 + static_cast<T>(epsilon_count) * std::numeric_limits<T>::epsilon());
  }
};

TEMPLATE_TEST_CASE("correct derivatives pass across kinks, roots and tails, with noise", "[verify]",
                   float, double) {
  using T = TestType;
  for_each_function<T>([](const char* name, Function<T> f, Function<T> df) {
    INFO(name);
    CHECK(check_range<T>(NoisyFunction<T>{f}, NoisyFunction<T>{df}, -inf, inf));
  });
  const reference::Gelu<T> gelu;
  CHECK(check_range<T>(gelu, make_derivative(gelu), -40, -10));
  CHECK(check_range<T>(gelu, make_derivative(gelu), -0.76, -0.74));
  CHECK(check_range<T>(gelu, make_derivative(gelu), -1e-20, 1e-20));
}

TEMPLATE_TEST_CASE("textbook forms that cancel, oscillations and step functions pass", "[verify]",
                   float, double) {
  using T = TestType;
  CHECK(check_range<T>([](T x) { return x / 2 * (1 + std::erf(x / std::sqrt(T{2}))); },
                       make_derivative(reference::Gelu<T>())));
  CHECK(check_range<T>([](T x) { return std::log(1 + std::exp(x)); }, reference::Sigmoid<T>(), -50,
                       50));
  CHECK(check_range<T>([](T x) { return std::tanh(x); },
                       [](T x) { return 1 - std::tanh(x) * std::tanh(x); }, -30, 30));
  CHECK(check_range<T>([](T x) { return std::sin(50 * x); },
                       [](T x) { return 50 * std::cos(50 * x); }));
  CHECK(check_range<T>([](T x) { return std::floor(x); }, [](T) { return T{0}; }));
  CHECK(check_range<T>([](T x) { return std::sqrt(x); }, [](T x) { return 1 / (2 * std::sqrt(x)); },
                       0, 9));
}

TEST_CASE("a relative error of 1e-9 fails in double, and one of 1e-3 in float", "[verify]") {
  const auto check_scaled_derivatives_fail = [](auto factor) {
    using T = decltype(factor);
    for_each_function<T>([factor](const char* name, Function<T> f, Function<T> df) {
      if (name == std::string("Step")) return;  // No factor changes its derivative.
      INFO(name);
      CHECK_FALSE(check_range<T>(f, [&](T x) { return factor * df(x); }));
    });
  };
  check_scaled_derivatives_fail(1 + 1e-9);
  check_scaled_derivatives_fail(1 - 1e-3F);
}

TEMPLATE_TEST_CASE("common derivative errors fail", "[verify]", float, double) {
  using T = TestType;
  SECTION("a derivative given y for x") {
    const reference::Sigmoid<T> f;
    CHECK_FALSE(check_range<T>(f, [&](T x) { return f.derivative(f(x)); }));
    CHECK_FALSE(check_range<T>(f, [](T x) { return x * (1 - x); }));
  }
  SECTION("the derivative of the other GELU") {
    CHECK_FALSE(check_range<T>(reference::Gelu<T>(), make_derivative(reference::GeluTanh<T>())));
    CHECK_FALSE(check_range<T>(reference::GeluTanh<T>(), make_derivative(reference::Gelu<T>())));
  }
  SECTION("a constant with one digit dropped") {
    const auto check_cubic_coefficient = [](double c) {
      return check_range<T>(
          [c](T x) {
            return static_cast<T>(x / (1 + std::exp(-1.5957691216057308 * x * (1 + c * x * x))));
          },
          make_derivative(reference::GeluTanh<T>()));
    };
    CHECK(check_cubic_coefficient(0.044715));
    CHECK_FALSE(check_cubic_coefficient(0.04715));
    if (sizeof(T) == 8) CHECK_FALSE(check_cubic_coefficient(0.04471));
  }
  SECTION("a wrong sign on SPTLU's falling edge, however wide the range") {
    const reference::Sptlu<T> f;
    const Verdict verdict = check_range<T>(
        f, [&](T x) { return std::abs(f.derivative(x)); }, -inf, inf);
    CHECK_FALSE(verdict);
    CHECK_THAT(verdict.message(), ContainsSubstring("at x = 2.") &&
                                      ContainsSubstring("actual 2, expected about -") &&
                                      ContainsSubstring("error 4 absolute"));
  }
  SECTION("a kink at the wrong input") {
    CHECK_FALSE(check_range<T>(reference::Relu6<T>(),
                               make_derivative(reference::HardTanh<T>(0, T{6} + T{1} / 32))));
  }
  SECTION("an error in a tail, once the range is narrowed to it") {
    CHECK_FALSE(check_range<T>(
        reference::Sigmoid<T>(), [](T) { return T{0}; }, -70, -50));
  }
  SECTION("an overflow to NaN or infinity") {
    const reference::Softplus<T> f;
    const Verdict verdict = check_range<T>(
        f, [](T x) { return std::exp(x) / (1 + std::exp(x)); }, -1000, 1000);
    CHECK_FALSE(verdict);
    CHECK_FAILS(verdict, "nan, where the secant is about 1");
    CHECK_FALSE(
        check_range<T>(f, [&](T x) { return x > 5 ? static_cast<T>(inf) : f.derivative(x); }));
    CHECK_FALSE(check_range<T>([](T x) { return std::sqrt(x); },
                               [](T x) { return 1 / (2 * std::sqrt(x)); }));
    CHECK_FALSE(check_range<T>([](T) { return static_cast<T>(inf); }, [](T) { return T{0}; }));
  }
}

TEST_CASE("functions may take buffers, and are called only inside the range", "[verify]") {
  bool inside = true;
  const auto square = [&inside](const float* x, float* y, int n) {
    for (int i = 0; i < n; ++i) {
      inside = inside && x[i] >= 0.5F && x[i] <= 3;
      y[i] = x[i] * x[i];
    }
  };
  CHECK(check_derivative<float>(
      square, [](float x) { return 2 * x; }, 0.5, 3));
  CHECK_FALSE(check_derivative<float>(square, square, 0.5, 3));
  CHECK(inside);
}

TEST_CASE("a correct derivative fails if it writes past its buffer", "[verify]") {
  const auto ones = [](const float*, float* y, std::size_t n) { std::fill_n(y, n + 1, 1.0F); };
  CHECK_FAILS(check_derivative<float>(reference::Identity<float>(), ones, 1, 2),
              "the derivative writes y[");
}

TEST_CASE("an approximate kernel passes once its error is declared", "[verify]") {
  const auto f = [](double x) { return std::round(std::tanh(x) * 1e4) / 1e4; };
  const auto df = make_derivative(reference::Tanh<double>());
  const auto wrong = make_derivative(reference::Softsign<double>());
  CHECK_FALSE(check_derivative<double>(f, df, -8, 8));
  CHECK(check_derivative<double>(f, df, -8, 8, {16, 1e-4}));
  CHECK_FALSE(check_derivative<double>(f, wrong, -8, 8, {16, 1e-4}));
}

TEST_CASE("check_derivative rejects invalid ranges and tolerances", "[verify]") {
  const reference::Exp<float> f;
  CHECK_INVALID_ARGUMENT(check_range<float>(f, f, 8, -8),
                         "check_derivative: the range is empty or reversed");
  CHECK_INVALID_ARGUMENT(check_range<float>(f, f, 1, 1), "empty");
  CHECK_INVALID_ARGUMENT(check_range<float>(f, f, 0, nan), "empty");
  CHECK_INVALID_ARGUMENT(check_range<float>(f, f, 1, 1.0001), "too narrow");
  CHECK_INVALID_ARGUMENT(check_derivative<float>(f, f, 0, 1, {inf, 0}), "tolerance");
}

TEST_CASE("check_derivative detects outputs that only a long call skips", "[verify]") {
  const auto ones = [](const float*, float* y, std::size_t n) {
    std::fill_n(y, std::min<std::size_t>(n, 512), 1.0F);
  };
  CHECK_FAILS(check_derivative<float>(reference::Identity<float>(), ones, 1, 2),
              "the derivative skips or accumulates into y[512]");
}

TEST_CASE("check_derivative takes a relative noise, and rejects swapped members", "[verify]") {
  const auto f = [](double x) { return std::exp(x); };
  const reference::Exp<double> df;
  const auto scaled_df = [&](double x) { return df(x) * (1 + 1e-6); };
  CHECK_FALSE(check_derivative<double>(f, scaled_df, 1, 2));
  CHECK(check_derivative<double>(f, scaled_df, 1, 2, {0, 0, 1e-6}));
  CHECK_FALSE(
      check_derivative<double>(f, [&](double x) { return df(x) * 1.01; }, 1, 2, {0, 0, 1e-6}));
  CHECK_INVALID_ARGUMENT(check_derivative<double>(f, df, 1, 2, {1e-6, 16}), "at least 0.5");
}

}  // namespace
}  // namespace oracle
