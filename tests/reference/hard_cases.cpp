// The references on inputs of the kinds that have broken other libraries.
// The expected values come from 200-bit arithmetic.
#include <cmath>
#include <vector>

#include "support.hpp"

namespace oracle {
namespace {

using namespace reference;
using Real = double;
using Values = std::vector<Real>;

/// The derivative of the given order at each x; order 0 is the value.
template <class F>
Values evaluate(const F& f, int order, Values xs) {
  for (Real& x : xs) {
    if (order == 0) {
      x = f(x);
    } else {
      x = order == 1 ? f.derivative(x) : f.second_derivative(x);
    }
  }
  return xs;
}

/// An expected 0 stands for anything that underflows a float.
void check_digits(const Values& actual, const Values& expected, int digits) {
  CAPTURE(actual, expected);
  REQUIRE(actual.size() == expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (std::isfinite(expected[i])) {
      CHECK(std::abs(actual[i] - expected[i]) <=
            std::pow(10.0, -digits) * std::abs(expected[i]) + 1e-46);
    } else {
      CHECK((std::isnan(expected[i]) ? std::isnan(actual[i]) : actual[i] == expected[i]));
    }
  }
}

TEST_CASE("elementwise references are accurate on the hard cases", "[reference]") {
  check_digits(evaluate(Relu<Real>(), 0, {nan, inf, -inf}), {nan, inf, 0}, 9);
  check_digits(evaluate(Relu<Real>(), 1, {nan, 0, -0.0F}), {nan, 0, 0}, 9);
  check_digits(evaluate(Tanh<Real>(), 0, {nan, inf, -inf}), {nan, 1, -1}, 9);
  check_digits(evaluate(Sptlu<Real>(1.5, 2, 2.75), 0, {nan, inf, -inf}), {nan, 0, 0}, 9);
  check_digits(evaluate(Sptlu<Real>(1.5, 2, 2.75), 0, {-1, 0, 1, 1.5F, 2, 2.5F, 2.75F, 3}),
               {0, 0, 1, 1.5, 1.5, 0.5, 0, 0}, 9);
  check_digits(evaluate(Sptlu<Real>(1.5, 2, 2.75), 1, {-1, 0, 1, 1.5F, 2, 2.5F, 2.75F, 3}),
               {0, 0, 1, 0, 0, -2, 0, 0}, 9);
  check_digits(evaluate(Tanh<Real>(), 0, {8.5F, 8.85F, -8.9F, 1e-20F}),
               {0.9999999172, 0.9999999589, -0.9999999628, 9.999999683e-21}, 9);
  check_digits(evaluate(Tanh<Real>(), 0, {1e10, -1e+300}), {1, -1}, 15);
  check_digits(evaluate(Sigmoid<Real>(), 0, {-16.75F, -18, -80}),
               {5.315784972e-8, 1.522997951e-8, 1.804851388e-35}, 9);
  check_digits(evaluate(Sigmoid<Real>(), 0, {89, 3000, -3000}), {1, 1, 0}, 9);
  check_digits(evaluate(Sigmoid<Real>(), 1, {17, -74, -200}), {4.139937376e-8, 7.281290178e-33, 0},
               9);
  check_digits(evaluate(Sigmoid<Real>(), 1, {37}), {8.53304762574406434e-17}, 15);
  check_digits(evaluate(Tanh<Real>(), 1, {10, -30}), {8.244614456e-9, 3.502604305e-26}, 9);
  check_digits(evaluate(Tanh<Real>(), 1, {0.5, 20}), {0.78644773296592741, 1.69934170211663558e-17},
               15);
  check_digits(evaluate(Sigmoid<Real>(), 0, {-0.5, 0.63}),
               {0.377540668798145435, 0.652489462192744471}, 15);
  check_digits(evaluate(Tanh<Real>(), 0, {0.63F, -0.63F}), {0.5580522123, -0.5580522123}, 9);
  check_digits(evaluate(Gelu<Real>(), 0, {-5.5F, -6, -10}),
               {-1.044425936e-7, -5.91952587e-9, -7.619853024e-23}, 9);
  check_digits(evaluate(Gelu<Real>(), 0, {inf, -inf, 3.4028235e38F}), {inf, 0, 3.4028235e38F}, 9);
  check_digits(evaluate(GeluTanh<Real>(), 0, {-6, -13.25F}), {-8.439646701e-11, 0}, 9);
  check_digits(evaluate(Silu<Real>(), 0, {-inf, inf}), {0, inf}, 9);
  check_digits(evaluate(Silu<Real>(), 0, {-90}), {-7.374611362e-38}, 9);
  check_digits(evaluate(Silu<Real>(), 2, {40}), {-1.61437461701080379e-16}, 15);
  check_digits(evaluate(Mish<Real>(), 0, {-15, -90}), {-4.588534106e-6, -7.374611362e-38}, 9);
  check_digits(evaluate(Mish<Real>(), 1, {50, 5000}), {1, 1}, 9);
  check_digits(evaluate(Softplus<Real>(1), 0, {100, -30}), {100, 9.357622969e-14}, 9);
  check_digits(evaluate(Softplus<Real>(5), 1, {20}), {1}, 9);
  check_digits(evaluate(LogSigmoid<Real>(), 0, {20, -200}), {-2.06115362e-9, -200}, 9);
  check_digits(evaluate(Elu<Real>(1), 0, {-1e-08F}), {-9.999999889e-9}, 9);
  check_digits(evaluate(GeluTanh<Real>(), 1, {256}), {1}, 15);
  check_digits({Relu<Real>().backward(-1, inf), Relu<Real>().backward(-1, nan)}, {0, 0}, 15);
}

TEST_CASE("softmax references are accurate on the hard cases", "[reference]") {
  check_digits(Softmax<Real>()({-201, -200}), {0.2689414214, 0.7310585786}, 9);
  check_digits(Softmax<Real>()({-20000, -20000}), {0.5, 0.5}, 9);
  check_digits(Softmax<Real>()({1000, 1001, 1002}), {0.09003057317, 0.2447284711, 0.6652409558}, 9);
  check_digits(Softmax<Real>()({0, 0, -1e30F, -inf}), {0.5, 0.5, 0, 0}, 9);
  check_digits(Softmax<Real>()({3e38F, -3e38F}), {1, 0}, 9);
  check_digits(Softmax<Real>()({-inf, -inf, -inf}), {0, 0, 0}, 9);
  check_digits(Softmax<Real>()({-inf, nan, -inf}), {nan, nan, nan}, 9);
  check_digits(Softmax<Real>()({inf, 0, inf}), {0.5, 0, 0.5}, 9);
  check_digits(
      Softmax<Real>()({9.25F, 8.5F, 7.25F, 6.5F, 6, 5.75F}),
      {0.5745141099, 0.2713812496, 0.07775202979, 0.03672745828, 0.0222763295, 0.01734882286}, 9);
  check_digits(LogSoftmax<Real>()({1e8, 1e8}), {-0.6931471806, -0.6931471806}, 9);
  check_digits(LogSoftmax<Real>()({20, 0}), {-2.06115362e-9, -20}, 9);
  check_digits(LogSoftmax<Real>()({-inf, 0, 0}), {-inf, -0.6931471806, -0.6931471806}, 9);
  check_digits(LogSoftmax<Real>().backward({0.1, 0.9}, {1, 1}),
               {0.379948962255224892, -0.379948962255224892}, 15);
  check_digits(Softmax<Real>().backward({20, 0}, {1, 0}), {2.061153614e-9, -2.061153614e-9}, 9);
  check_digits(Softmax<Real>().backward({0, 0, -inf}, {1, 0, -inf}), {0.25, -0.25, 0}, 9);
  CHECK(Softmax<Real>()(Values(4096, 0)) == Values(4096, 0.000244140625));
}

}  // namespace
}  // namespace oracle
