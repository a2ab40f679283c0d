// No lane of a kernel raises a floating-point exception that a program may trap.
#include "support/functor_under_test.hpp"
#include "support/modes.hpp"
#include "support/slices.hpp"

namespace test::kernels_floating_point_exceptions {

using namespace actfn;

#ifndef __FAST_MATH__
/// The floating-point exceptions in `mask` that `call` raises.
int get_raised_exceptions(int mask, const std::function<void()>& call) {
  std::feclearexcept(FE_ALL_EXCEPT);
  call();
  return std::fetestexcept(mask);
}

TEMPLATE_TEST_CASE("finite inputs raise neither invalid nor divide-by-zero", "", float, double,
                   half, bfloat16) {
  using S = TestType;
  const Wide largest = widen<Wide>(std::numeric_limits<S>::max());
  std::vector<S> x = make_normal_values<S>(201, 1, 60);
  for (Wide value = largest; value > 1 / largest; value /= sizeof(S) == 8 ? 1e7L : 7) {
    x.insert(x.end(), {narrow<S>(value), narrow<S>(-value), narrow<S>(0)});
  }
  const std::vector<S> dy(x.size(), narrow<S>(0.5));
  std::vector<S> y(x.size()), d(x.size());
  for (const auto& f : get_functors<S>()) {
    INFO(f.name);
    constexpr int trapped = FE_INVALID | FE_DIVBYZERO;
    const std::size_t n = x.size();
    CHECK(get_raised_exceptions(trapped, [&] { f.forward(x.data(), y.data(), n); }) == 0);
    CHECK(get_raised_exceptions(trapped, [&] { f.derivative(x.data(), d.data(), n); }) == 0);
    CHECK(get_raised_exceptions(trapped, [&] { f.functions[2].compute(x.data(), d.data(), n); }) ==
          0);
    CHECK(get_raised_exceptions(trapped, [&] { f.backward(x.data(), dy.data(), d.data(), n); }) ==
          0);
    f.forward(x.data(), y.data(), 20);
    if (f.backward_from_output && f.name != "Exp") {
      CHECK(get_raised_exceptions(
                trapped, [&] { f.backward_from_output(y.data(), dy.data(), d.data(), 20); }) == 0);
    }
    if (!f.parameter_gradients) continue;
    CHECK(get_raised_exceptions(trapped,
                                [&] { f.parameter_gradients(x.data(), dy.data(), 201); }) == 0);
  }
}

TEST_CASE("finite logits raise no exception except underflow and inexact") {
  for (const Extents& shape : get_slice_shapes()) {
    for (const double standard_deviation : {1., 300., 1e20}) {
      if (shape.length == 0) continue;
      const auto x = make_normal_values<float>(count_elements(shape), 1, standard_deviation);
      const auto dy = make_normal_values<float>(x.size(), 2);
      const std::vector<int> labels(shape.outer * shape.inner);
      Floats y = x, dx = x, per_slice(labels.size());
      const std::function<void(float)> calls[] = {
          [&](float t) { Softmax<>(t).forward(x, y, shape); },
          [&](float t) { Softmax<>(t).backward_from_output(y, dy, dx, shape); },
          [&](float t) { Softmax<>(t).backward(x, dy, dx, shape); },
          [&](float t) { LogSoftmax<>(t).forward(x, y, shape); },
          [&](float t) { LogSoftmax<>(t).backward_from_output(y, dy, dx, shape); },
          [&](float t) { LogSoftmax<>(t).backward(x, dy, dx, shape); },
          [&](float t) { Softmax<float, Accuracy::Fast>(t).forward(x, y, shape); },
          [&](float) { Hardmax<>().forward(x, y, shape); },
          [&](float t) { LogSumExp<>(t).forward(x, per_slice, shape); },
          [&](float t) {
            SoftmaxCrossEntropy<>(t).forward_with_derivative(x, labels, per_slice, dx, shape);
          },
          [&](float t) {
            SoftmaxCrossEntropy<>(t).forward_with_derivative(x, dy, per_slice, dx, shape);
          }};
      for (const float temperature : {1.F, 0.7F}) {
        for (const auto& call : calls) {
          INFO("call " << &call - calls << " on " << shape.outer << " x " << shape.length << " x "
                       << shape.inner << ", standard deviation " << standard_deviation
                       << ", temperature " << temperature);
          REQUIRE(get_raised_exceptions(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW,
                                        [&] { call(temperature); }) == 0);
        }
      }
    }
  }
}
#endif

}  // namespace test::kernels_floating_point_exceptions
