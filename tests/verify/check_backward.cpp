// check_backward passes correct kernels and detects each kind of fault.
#include <actfn/verify/check_backward.hpp>
#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

#include "../reference/support.hpp"

namespace oracle {
namespace {

using actfn::verify::check_backward;
using actfn::verify::check_backward_in_place;
using actfn::verify::Verdict;

template <class T>
using Slice = std::vector<T>;
template <class T>
using Forward = std::function<Slice<T>(const Slice<T>&)>;
template <class T>
using Backward = std::function<Slice<T>(const Slice<T>&, const Slice<T>&)>;

template <class T>
Verdict check_vectors(const Forward<T>& forward, const Backward<T>& backward, const Slice<T>& x) {
  return check_backward<T>(forward, backward, x);
}

template <class F>
Verdict check_reference(const F& f, const Slice<typename F::Scalar>& x) {
  return check_vectors<typename F::Scalar>(
      f, [&f](const auto& input, const auto& dy) { return f.backward(input, dy); }, x);
}

template <class T>
Slice<T> make_logits(std::size_t n) {
  Slice<T> x(n);
  for (std::size_t i = 0; i < n; ++i) x[i] = 3 * std::sin(static_cast<T>(7 * i + 1));
  return x;
}

template <class T>
Slice<T> softmax(Slice<T> x) {
  const T maximum = *std::max_element(x.begin(), x.end());
  T sum = 0;
  for (T& element : x) sum += element = std::exp(element - maximum);
  for (T& element : x) element /= sum;
  return x;
}

template <class T>
Slice<T> softmax_backward(const Slice<T>& x, Slice<T> dy) {
  const Slice<T> y = softmax(x);
  const T mean = std::inner_product(y.begin(), y.end(), dy.begin(), T{0});
  for (std::size_t i = 0; i < y.size(); ++i) dy[i] = y[i] * (dy[i] - mean);
  return dy;
}

template <class T>
Slice<T> diagonal_backward(const Slice<T>& x, Slice<T> dy) {
  const Slice<T> y = softmax(x);
  for (std::size_t i = 0; i < y.size(); ++i) dy[i] *= y[i] * (1 - y[i]);
  return dy;
}

TEMPLATE_TEST_CASE("a correct backward passes, also when saturated, shifted or masked", "[verify]",
                   float, double) {
  using T = TestType;
  const T mask = -std::numeric_limits<T>::infinity();
  for (const Slice<T>& x : {Slice<T>{5}, Slice<T>{0, 0, 0}, Slice<T>{20, 0},
                            Slice<T>{1000, 1001, 1002}, Slice<T>{1, mask, 2, -1e30F},
                            Slice<T>{1, 2, std::numeric_limits<T>::lowest()}, make_logits<T>(37)}) {
    CAPTURE(x);
    CHECK(check_vectors<T>(softmax<T>, softmax_backward<T>, x));
    CHECK(check_reference(reference::Softmax<T>(T{1} / 64), x));
    CHECK(check_reference(reference::LogSoftmax<T>(), x));
  }
  CHECK(check_vectors<T>(softmax<T>, softmax_backward<T>, make_logits<T>(1000)));
}

TEMPLATE_TEST_CASE("a softmax backward that uses the diagonal alone fails", "[verify]", float,
                   double) {
  using T = TestType;
  for (const Slice<T>& x : {Slice<T>{0, 0}, Slice<T>{1000, 1001, 1002}, Slice<T>{1, 2, -1e30F},
                            make_logits<T>(10), make_logits<T>(1000)}) {
    CAPTURE(x.size());
    CHECK_FALSE(check_vectors<T>(softmax<T>, diagonal_backward<T>, x));
  }
}

TEMPLATE_TEST_CASE("an omitted temperature fails, even beside a huge output", "[verify]", float,
                   double) {
  using T = TestType;
  const auto backward = [](const auto& x, const auto& dy) {
    return reference::LogSoftmax<T>().backward(x, dy);
  };
  CHECK_FALSE(check_vectors<T>(reference::LogSoftmax<T>(T{9} / 8), backward, {1, -1e30F, 2}));
}

TEST_CASE("a failure names the incorrect element, both results and the error", "[verify]") {
  const auto triple = [](const double* x, double* y, std::size_t n) {
    for (std::size_t i = 0; i < n; ++i) y[i] = 3 * x[i];
  };
  const auto make_backward = [](double factor) {
    return [factor](const double*, const double* dy, double* dx, std::size_t n) {
      for (std::size_t i = 0; i < n; ++i) dx[i] = 3 * dy[i];
      dx[n - 1] *= factor;
    };
  };
  const Slice<double> x(101, 0.5);
  CHECK(check_backward<double>(triple, make_backward(1), x));
  const Verdict verdict = check_backward<double>(triple, make_backward(1 + 1e-6), x);
  CHECK_FALSE(verdict);
  CHECK_THAT(verdict.message(),
             ContainsSubstring("dx[100] at x[100] = 0.5") && ContainsSubstring("expected about") &&
                 ContainsSubstring(" 1e-06 relative") && ContainsSubstring("dy = {"));
  CHECK_FAILS(check_backward<double>(triple, make_backward(nan), x), "nan, which is not finite");
}

TEST_CASE("a forward that cancels is named as a cause, with the noise that passes", "[verify]") {
  const Forward<float> textbook = [](Slice<float> x) {
    for (float& v : x) v = v / 2 * (1 + std::tanh(0.79788456F * (v + 0.044715F * v * v * v)));
    return x;
  };
  const auto run_check = [&](float factor, const actfn::verify::Tolerance& noise) {
    const Backward<float> backward = [factor](const Slice<float>& x, const Slice<float>& dy) {
      return Slice<float>{factor * reference::GeluTanh<float>().backward(x[0], dy[0])};
    };
    return check_backward<float>(textbook, backward, {-4}, noise);
  };
  CHECK_FAILS(run_check(1, {16, 0}), "backward may be correct: a forward that cancels");
  CHECK_FAILS(run_check(1, {16, 0}), "passes with noise = {16, 1e-06}");
  CHECK_PASSES(run_check(1, {16, 1e-6}), "within a noise of 16 ULP or 1e-06 absolute");
  CHECK_FAILS(run_check(-10, {16, 0}), "dx[0]");
  CHECK(run_check(-10, {16, 0}).message().find("cancels") == std::string::npos);
}

TEST_CASE("a kernel that misuses a buffer fails even if its results are correct", "[verify]") {
  enum class Fault { None, ForwardOverruns, Overruns, ChangesDy, Accumulates };
  const auto run_check = [](Fault fault) {
    const auto forward = [fault](const double* x, double* y, std::size_t n) {
      std::copy_n(x, n + (fault == Fault::ForwardOverruns), y);
    };
    const auto backward = [fault](const double*, const double* dy, double* dx, std::size_t n) {
      const double previous = fault == Fault::Accumulates ? dx[1] : 0;
      std::copy_n(dy, n + (fault == Fault::Overruns), dx);
      dx[1] += previous;
      if (fault == Fault::ChangesDy) const_cast<double*>(dy)[2] = 7;
    };
    return check_backward<double>(forward, backward, {1, 2, 3});
  };
  CHECK(run_check(Fault::None));
  CHECK_FAILS(run_check(Fault::ForwardOverruns), "forward writes y[3], outside");
  CHECK_FAILS(run_check(Fault::Overruns), "backward writes dx[3], outside");
  CHECK_FAILS(run_check(Fault::ChangesDy), "backward changes its input dy[2]");
  CHECK_FAILS(run_check(Fault::Accumulates), "accumulates into dx[1]");
}

TEST_CASE("elements at a kink cause no false positive and no false negative", "[verify]") {
  const auto relu = [](Slice<float> x) {
    for (float& element : x) element = std::max(element, 0.0F);
    return x;
  };
  const auto make_leaky_backward = [](float slope) {
    return [slope](const Slice<float>& x, Slice<float> dy) {
      for (std::size_t i = 0; i < x.size(); ++i) dy[i] *= x[i] > 0 ? 1 : slope;
      return dy;
    };
  };
  const Slice<float> x{0, 1e-6F, -1e-3F, 0, 2, -1};
  CHECK(check_vectors<float>(relu, make_leaky_backward(0), x));
  CHECK_FALSE(check_vectors<float>(relu, make_leaky_backward(0.01F), x));
}

TEST_CASE("the output may be a scalar or have another length", "[verify]") {
  const reference::LogSumExp<double> reduce;
  const Slice<double> x{1, 2, 3};
  CHECK(check_backward<double>(
      reduce, [&](const Slice<double>& input, double dy) { return reduce.backward(input, dy); },
      x));
  CHECK_FALSE(check_backward<double>(
      reduce, [&](const Slice<double>& input, double) { return reduce.derivative(input); }, x));
  CHECK(check_vectors<double>(
      [](const auto& v) {
        return Slice<double>{v[0] * v[1], v[2]};
      },
      [](const auto& v, const auto& dy) {
        return Slice<double>{dy[0] * v[1], dy[0] * v[0], dy[1]};
      },
      x));
}

TEST_CASE("check_backward rejects inputs and output sizes that it cannot check", "[verify]") {
  const auto check_at = [](const Slice<double>& x) {
    return check_vectors<double>(softmax<double>, softmax_backward<double>, x);
  };
  CHECK_INVALID_ARGUMENT(check_at({}), "check_backward: x needs a finite element");
  CHECK_INVALID_ARGUMENT(check_at({-inf}), "finite element");
  CHECK_INVALID_ARGUMENT(check_at({1, nan}), "no NaN");
  CHECK_FALSE(check_at({1, inf}));  // This softmax gives NaN there.
  const auto too_short = [](const auto&, const auto&) { return Slice<double>{1}; };
  CHECK_INVALID_ARGUMENT(check_vectors<double>(softmax<double>, too_short, {1, 2}),
                         "backward has 1 elements, expected 2");
}

TEMPLATE_TEST_CASE("check_backward_in_place detects an input that is read after dx is written",
                   "[verify]", float, double) {
  using T = TestType;
  enum class Fault { None, RereadsDy, RereadsX, RepeatsLastBlock };
  const reference::Mish<T> mish;
  const auto forward = [&](const T* x, T* y, std::size_t n) { std::transform(x, x + n, y, mish); };
  const auto make_backward = [&](Fault fault) {
    return [&mish, fault](const T* x, const T* dy, T* dx, std::size_t n) {
      for (std::size_t i = 0; i < n; ++i) {
        const T saved_x = x[i];
        const T saved_dy = dy[i];
        dx[i] = 1;
        dx[i] = mish.backward(fault == Fault::RereadsX ? x[i] : saved_x,
                              fault == Fault::RereadsDy ? dy[i] : saved_dy);
      }
      if (fault != Fault::RepeatsLastBlock) return;
      for (std::size_t i = n - 4; i < n; ++i) dx[i] = mish.backward(x[i], dy[i]);
    };
  };
  const Slice<T> x = make_logits<T>(11);
  for (const Fault fault :
       {Fault::None, Fault::RereadsDy, Fault::RereadsX, Fault::RepeatsLastBlock}) {
    CHECK(check_backward<T>(forward, make_backward(fault), x));
  }
  const auto run_check = [&](Fault fault) {
    return check_backward_in_place<T>(forward, make_backward(fault), x);
  };
  CHECK_PASSES(run_check(Fault::None), "with dx == dy and with dx == x, backward matches");
  CHECK_FAILS(run_check(Fault::RereadsDy), "failed: with dx == dy, dx[0]");
  CHECK_FAILS(run_check(Fault::RereadsX), "failed: with dx == x, dx[0]");
  CHECK_FAILS(run_check(Fault::RepeatsLastBlock), "with dx == dy, dx[7]");
}

TEST_CASE("check_backward_in_place guards the buffers and validates its arguments", "[verify]") {
  const auto forward = [](const Slice<double>& x) { return x; };
  const auto run_check = [&](std::size_t extra_count, bool changes_x, const Slice<double>& at) {
    const auto backward = [=](const double* x, const double* dy, double* dx, std::size_t n) {
      for (std::size_t i = 0; i < n; ++i) dx[i] = dy[i];
      std::fill_n(dx + n, extra_count, 0.0);
      if (changes_x) const_cast<double*>(x)[1] = 7;
    };
    return check_backward_in_place<double>(forward, backward, at);
  };
  CHECK(run_check(0, false, {1, 2, 3}));
  CHECK_FAILS(run_check(1, false, {1, 2, 3}), "backward writes dx[3], outside");
  CHECK_FAILS(run_check(0, true, {1, 2, 3}), "backward changes its input x[1]");
  CHECK_INVALID_ARGUMENT(run_check(0, false, {}), "x needs a finite element");
}

}  // namespace
}  // namespace oracle
