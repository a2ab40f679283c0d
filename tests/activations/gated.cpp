// Gated.
#include "support/common.hpp"

namespace test::activations_gated {

using namespace actfn;
using Eigen::ArrayXXf;
using Eigen::Index;

TEMPLATE_TEST_CASE("Gated on expressions matches its reference", "", double, bfloat16) {
  using S = TestType;
  using Array = Eigen::Array<S, Eigen::Dynamic, Eigen::Dynamic>;
  const auto x = make_normal_matrix<Array>(50, 70, 1), v = make_normal_matrix<Array>(50, 70, 2),
             dy = make_normal_matrix<Array>(50, 70, 3);
  const Gated<Mish<S>> gated;
  const Array y = gated(x, v);
  Array d_gate = x, d_value = x;
  gated.backward(-(-x), -(-v), -(-dy), d_gate, d_value);
  const reference::Gated<reference::Mish<Wide>> exact;
  const auto is_close = [](S actual, Wide expected, Wide scale) {
    return std::abs(widen<Wide>(actual) - expected) <=
           (sizeof(S) == 2 ? 1 : 20) * epsilon<S>() * (std::abs(expected) + scale);
  };
  for (Index i = 0; i < x.size(); ++i) {
    const Wide gate = widen<Wide>(x(i)), value = widen<Wide>(v(i)), weight = widen<Wide>(dy(i));
    const auto gradients = exact.backward(gate, value, weight);
    const Wide root_tolerance = std::abs(gate + 1.2L) < 0.5L ? std::abs(value * weight) : 0;
    if (!is_close(y(i), exact(gate, value), 0) ||
        !is_close(d_gate(i), gradients[0], root_tolerance) ||
        !is_close(d_value(i), gradients[1], 0)) {
      FAIL("element " << i);
    }
  }
}

TEST_CASE("Gated matches its unfused form, including in place on the halves of one matrix") {
  const Silu<> f;
  const Gated<Silu<>> gated;
  auto stacked = make_normal_matrix<ArrayXXf>(120, 7, 1);
  const auto dy = make_normal_matrix<ArrayXXf>(60, 7, 2);
  const ArrayXXf gate = stacked.topRows(60), value = stacked.bottomRows(60);
  const ArrayXXf y = f(gate), d_gate = f.backward(gate, dy * value);
  CHECK(forms_agree(gated(stacked.topRows(60), stacked.bottomRows(60)), y * value));
  CHECK(count_allocations([&] {
          gated.backward(stacked.topRows(60), stacked.bottomRows(60), dy, stacked.topRows(60),
                         stacked.bottomRows(60));
        }) == 0);
  CHECK(forms_agree(stacked.topRows(60), d_gate));
  CHECK(forms_agree(stacked.bottomRows(60), y * dy));

  ArrayXXf a = gate, b = value;
  gated.backward(a.data(), b.data(), dy.data(), b.data(), a.data(), 420);
  CHECK((forms_agree(b, d_gate) && forms_agree(a, y * dy)));
  gated.forward(gate.data(), value.data(), a.data(), 420);
  CHECK(forms_agree(a, y * value));
}

}  // namespace test::activations_gated
