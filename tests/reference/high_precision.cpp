// The references against the mathematical definitions in 100 digits, differentiated numerically.
#include <actfn/verify.hpp>
#include <algorithm>
#include <boost/multiprecision/cpp_bin_float.hpp>
#include <catch2/catch_template_test_macros.hpp>
#include <functional>
#include <map>
#include <vector>

#include "support.hpp"

namespace oracle {
namespace {

using HighPrecision = boost::multiprecision::cpp_bin_float_100;
using HighPrecisionVector = std::vector<HighPrecision>;
using ScalarFunction = std::function<HighPrecision(const HighPrecision&)>;

HighPrecision clamp(const HighPrecision& x, const HighPrecision& low, const HighPrecision& high) {
  return std::clamp(x, low, high);
}
HighPrecision elu(const HighPrecision& x, const HighPrecision& alpha, const HighPrecision& beta) {
  return x > 0 ? x : alpha * (exp(beta * x) - 1);
}
HighPrecision trapezoid(const HighPrecision& x, const HighPrecisionVector& p) {
  return clamp(std::min<HighPrecision>(x, p[0] * (p[2] - x) / (p[2] - p[1])), 0, p[0]);
}
HighPrecision gelu_tanh_argument(const HighPrecision& x) {
  return sqrt(2 / boost::math::constants::pi<HighPrecision>()) *
         (x + HighPrecision("0.044715") * x * x * x);
}

/// The function called `name` with parameters p, without protection against cancellation.
HighPrecision evaluate_definition(const std::string& name, const HighPrecision& x,
                                  const HighPrecisionVector& p) {
  if (name == "Sigmoid") return 1 / (1 + exp(-x));
  if (name == "Tanh") return (exp(2 * x) - 1) / (exp(2 * x) + 1);
  if (name == "Softsign") return x / (1 + abs(x));
  if (name == "SoftCap") return p[0] * evaluate_definition("Tanh", x / p[0], {});
  if (name == "TanhShrink") return x - evaluate_definition("Tanh", x, {});
  if (name == "Softplus") return log(1 + exp(p[0] * x)) / p[0];
  if (name == "LogSigmoid") return log(1 / (1 + exp(-x)));
  if (name == "Silu") return x / (1 + exp(-x));
  if (name == "Swish") return x / (1 + exp(-p[0] * x));
  if (name == "Mish") return x * tanh(log(1 + exp(x)));
  if (name == "Gelu") return x * erfc(-x / sqrt(HighPrecision(2))) / 2;
  if (name == "GeluTanh") return x * (1 + tanh(gelu_tanh_argument(x))) / 2;
  if (name == "HardSwish") return x * clamp(x + 3, 0, 6) / 6;
  if (name == "Exp") return exp(x);
  if (name == "Elu") return elu(x, p[0], 1);
  if (name == "Celu") return elu(x, p[0], 1 / p[0]);
  if (name == "Mpelu") return elu(x, p[0], p[1]);
  if (name == "Selu") {
    return HighPrecision("1.0507009873554804934193349852946") *
           elu(x, HighPrecision("1.6732632423543772848170429916717"), 1);
  }
  if (name == "Identity") return x;
  if (name == "Step") return x < 0 ? 0 : 1;
  if (name == "Relu") return (x + abs(x)) / 2;
  if (name == "SquaredRelu") return x * (x + abs(x)) / 2;
  if (name == "Threshold") return x <= p[0] ? p[1] : x;
  if (name == "HardShrink") return clamp(x, -p[0], p[0]) == x ? HighPrecision(0) : x;
  if (name == "SoftShrink") return x - clamp(x, -p[0], p[0]);
  if (name == "LeakyRelu") return (x + abs(x)) / 2 + p[0] * (x - abs(x)) / 2;
  if (name == "HardTanh") return clamp(x, p[0], p[1]);
  if (name == "Relu6") return clamp(x, 0, 6);
  if (name == "HardSigmoid") return clamp(x / 6 + 0.5, 0, 1);
  if (name == "Srelu") {
    const HighPrecision middle = clamp(x, p[0], p[2]);
    return middle + (x < middle ? p[1] : p[3]) * (x - middle);
  }
  if (name == "Sptlu") return trapezoid(x, p);
  if (name == "SinglePeaked") return x > 0 ? trapezoid(x, p) : elu(x, 1, 1);
  throw std::logic_error("no definition of " + name);
}

/// f, f' and f'' at x, accurate to 40 digits or to 1e-50.
HighPrecisionVector differentiate(const ScalarFunction& f, const HighPrecision& x) {
  const HighPrecision h = ldexp(HighPrecision(1), -80);
  const HighPrecision below = f(x - h);
  const HighPrecision middle = f(x);
  const HighPrecision above = f(x + h);
  return {middle, (above - below) / (2 * h), (above - 2 * middle + below) / (h * h)};
}

/// The derivative of f with respect to each element of `point`.
HighPrecisionVector compute_gradient(
    const std::function<HighPrecision(const HighPrecisionVector&)>& f,
    const HighPrecisionVector& point) {
  HighPrecisionVector result;
  for (std::size_t i = 0; i < point.size(); ++i) {
    HighPrecisionVector perturbed = point;
    const ScalarFunction partial_function = [&](const HighPrecision& element) {
      perturbed[i] = element;
      return f(perturbed);
    };
    result.push_back(differentiate(partial_function, point[i])[1]);
  }
  return result;
}

template <class Values>
HighPrecisionVector to_high_precision(const Values& values) {
  return HighPrecisionVector(values.begin(), values.end());
}

/// Within `epsilons` of Real, relative to |expected| + `term`.
template <class Real>
void check_close(const HighPrecision& actual, const HighPrecision& expected, double epsilons,
                 const HighPrecision& term = 0) {
  const HighPrecision epsilon =
      std::max<HighPrecision>(std::numeric_limits<Real>::epsilon(), 1e-38);
  // Below this, a factor of the result is subnormal or the finite differences are inaccurate.
  const HighPrecision absolute_tolerance =
      std::max<HighPrecision>(HighPrecision(std::numeric_limits<Real>::min()), 1e-48);
  CAPTURE(actual, expected);
  CHECK(abs(actual - expected) <= epsilons * epsilon * (abs(expected) + term) + absolute_tolerance);
}

template <class Real>
void check_close(const HighPrecisionVector& actual, const HighPrecisionVector& expected,
                 double epsilons) {
  REQUIRE(actual.size() == expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i)
    check_close<Real>(actual[i], expected[i], epsilons);
}

/// Floats on both sides of zero, from 1e-9 to the far tails, none of them a kink.
std::vector<float> make_test_inputs() {
  std::vector<float> xs{1e-9F, 1e-4F, 0.03F};
  for (float x = 0.11F; x < 80; x *= 1.31F) xs.push_back(x);
  for (std::size_t i = xs.size(); i-- > 0;) xs.push_back(-xs[i]);
  return xs;
}

/// f, f' and f'' by the definition, cached across the real types.
const HighPrecisionVector& get_expected(const std::string& name, float x,
                                        const HighPrecisionVector& parameters) {
  static std::map<std::pair<std::string, float>, HighPrecisionVector> cache;
  HighPrecisionVector& element = cache[{name, x}];
  if (element.empty())
    element = differentiate(
        [&](const HighPrecision& t) { return evaluate_definition(name, t, parameters); }, x);
  return element;
}

template <class Real>
void check_point(const std::string& name, float x, const HighPrecisionVector& parameters,
                 const HighPrecisionVector& actual) {
  const HighPrecisionVector& expected = get_expected(name, x, parameters);
  const bool gated =
      name == "Silu" || name == "Swish" || name == "Mish" || name == "Gelu" || name == "GeluTanh";
  const bool near_root = gated && std::abs(x) > 0.5F && std::abs(x) < 3;
  const double epsilons =
      6 + (name == "GeluTanh" ? 4 * static_cast<double>(abs(gelu_tanh_argument(x))) : 0);
  for (std::size_t order = 0; order < 3; ++order) {
    CAPTURE(name, x, order);
    check_close<Real>(actual[order], expected[order], epsilons, near_root && order > 0 ? 0.25 : 0);
  }
}

TEMPLATE_TEST_CASE("elementwise references are accurate to the precision of their type",
                   "[reference]", float, double, long double, HighPrecision) {
  for_each_reference<TestType>([](const auto& f) {
    for (const float x : make_test_inputs()) {
      check_point<TestType>(f.name, x, to_high_precision(f.parameters()),
                            {f(x), f.derivative(x), f.second_derivative(x)});
    }
  });
}

TEST_CASE("the long double Gelu is accurate enough for double to the end of its tail",
          "[reference]") {
  const reference::Gelu<long double> gelu;
  for (double x = -37.4; x < -2; x += 1.37) {
    const HighPrecisionVector expected =
        differentiate([](const HighPrecision& t) { return evaluate_definition("Gelu", t, {}); }, x);
    CAPTURE(x);
    CHECK(actfn::verify::ulp_error(gelu(x), expected[0]) <= 8);
    CHECK(actfn::verify::ulp_error(gelu.derivative(x), expected[1]) <= 8);
  }
}

template <class F>
void check_parameter_derivatives(const F& f) {
  for (const float x : make_test_inputs()) {
    CAPTURE(F::name, x);
    const auto of_parameters = [x](const HighPrecisionVector& p) {
      return evaluate_definition(F::name, x, p);
    };
    check_close<double>(to_high_precision(f.parameter_derivatives(x)),
                        compute_gradient(of_parameters, to_high_precision(f.parameters())), 4);
  }
}

TEST_CASE("parameter derivatives are those of the definitions", "[reference]") {
  check_parameter_derivatives(reference::LeakyRelu<double>());
  check_parameter_derivatives(reference::Mpelu<double>(1.5, 0.25));
  check_parameter_derivatives(reference::Swish<double>(-0.5));
  check_parameter_derivatives(reference::Srelu<double>(-1, 0.25, 2, 0.75));
  check_parameter_derivatives(reference::Sptlu<double>(0.7, 2, 9));
  check_parameter_derivatives(reference::SinglePeaked(reference::Elu<double>(), 1, 2, 5));
}

HighPrecisionVector compute_naive_softmax(HighPrecisionVector x, const HighPrecision& temperature) {
  HighPrecision sum = 0;
  for (HighPrecision& element : x) sum += element = exp(element / temperature);
  for (HighPrecision& element : x) element /= sum;
  return x;
}

HighPrecisionVector compute_logarithms(HighPrecisionVector x) {
  for (HighPrecision& element : x) element = log(element);
  return x;
}

HighPrecision dot(const HighPrecisionVector& a, const HighPrecisionVector& b) {
  HighPrecision sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
  return sum;
}

TEMPLATE_TEST_CASE("the softmax family is accurate, also when one probability is near 1",
                   "[reference]", double, HighPrecision) {
  using Slice = std::vector<TestType>;
  const Slice dy{0.5, -2, 3, 0.25, -1};
  const Slice targets{0.125, 0, 0.5, 0.25, 0.125};
  const double t = 0.5;
  const auto softmax = [t](const HighPrecisionVector& x) { return compute_naive_softmax(x, t); };
  const auto log_softmax = [t](const HighPrecisionVector& x) {
    return compute_logarithms(compute_naive_softmax(x, t));
  };
  const auto log_sum_exp = [&](const HighPrecisionVector& x) {
    return HighPrecision(x[0] - t * log_softmax(x)[0]);
  };
  const auto check = [](const Slice& actual, const HighPrecisionVector& expected) {
    check_close<TestType>(to_high_precision(actual), expected, 64);
  };

  for (const Slice& x :
       {Slice{0.25, -1, 2, 0, 1.5}, Slice{-1, 0, 24, 2, -3}, Slice{700, 701, 699, 700, 690}}) {
    const HighPrecisionVector point = to_high_precision(x);
    const auto check_map =
        [&](const auto& f,
            const std::function<HighPrecisionVector(const HighPrecisionVector&)>& expected) {
          INFO(f.name);
          check(f(x), expected(point));
          const HighPrecisionVector dx = compute_gradient(
              [&](const HighPrecisionVector& v) { return dot(expected(v), to_high_precision(dy)); },
              point);
          check(f.backward(x, dy), dx);
          check(f.backward_from_output(f(x), dy), dx);
          for (std::size_t i = 0; i < x.size(); ++i) {
            check(f.derivative(x)[i],
                  compute_gradient([&](const HighPrecisionVector& v) { return expected(v)[i]; },
                                   point));
          }
        };
    check_map(reference::Softmax<TestType>(t), softmax);
    check_map(reference::LogSoftmax<TestType>(t), log_softmax);

    const reference::LogSumExp<TestType> reduce(t);
    check({reduce(x)}, {log_sum_exp(point)});
    check(
        reduce.backward(x, 3),
        compute_gradient([&](const HighPrecisionVector& v) { return 3 * log_sum_exp(v); }, point));

    const reference::SoftmaxCrossEntropy<TestType> loss(t);
    const auto of_class = [&](const HighPrecisionVector& v) {
      return HighPrecision(-log_softmax(v)[2]);
    };
    const auto of_targets = [&](const HighPrecisionVector& v) {
      return HighPrecision(-dot(log_softmax(v), to_high_precision(targets)));
    };
    check({loss(x, 2), loss(x, targets)}, {of_class(point), of_targets(point)});
    check(loss.derivative(x, 2), compute_gradient(of_class, point));
    check(loss.derivative(x, targets), compute_gradient(of_targets, point));
  }
}

TEST_CASE("a multiprecision reference has the same limits and NaN", "[reference]") {
  std::vector<double> limits;
  const auto collect = [&limits](const auto& f) {
    for (const double x : {-inf, -1e300, 1e300, inf, nan}) {
      limits.push_back(static_cast<double>(f(x)));
      limits.push_back(static_cast<double>(f.derivative(x)));
      limits.push_back(static_cast<double>(f.second_derivative(x)));
    }
  };
  for_each_reference<double>(collect);
  const std::size_t count = limits.size();
  for_each_reference<HighPrecision>(collect);
  for (std::size_t i = 0; i < count; ++i) {
    CAPTURE(i, limits[i], limits[count + i]);
    CHECK(actfn::verify::ulp_error(limits[i], limits[count + i]) <= 1);
  }
}

TEST_CASE("audit takes a multiprecision reference", "[verify]") {
  const auto report = actfn::verify::audit<double>(
      [](double x) { return x / 3; }, [](const HighPrecision& x) { return x / 3; }, 1, 2, 500);
  CHECK(report.max_ulp <= 0.34);
  CHECK(report.max_ulp > 0.33);
}

TEST_CASE("compare and the slice references take multiprecision ranges", "[verify]") {
  const HighPrecisionVector third{HighPrecision(1) / 3};
  const std::vector<long double> rounded{1.0L / 3};
  CHECK(actfn::verify::compare(rounded, third, {0.5}));
  CHECK_FALSE(actfn::verify::compare(rounded, third, {0}));
  CHECK_FALSE(actfn::verify::compare(third, rounded, {0, 1e-40}));
  CHECK(reference::LogSumExp<double>()(third) == 1.0 / 3);
}

}  // namespace
}  // namespace oracle
