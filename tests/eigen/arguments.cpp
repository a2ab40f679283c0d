// How each kind of Eigen argument is evaluated: when, how often, and with how many allocations.
#include "support/common.hpp"

namespace test::eigen_arguments {

using namespace actfn;
using Eigen::ArrayXf;
using Eigen::Index;
using Eigen::MatrixXf;
using Eigen::VectorXf;

const Relu<> relu;

TEST_CASE("a lambda may read the output, at any size") {
  for (const Index n : {100, 5000}) {
    const VectorXf original = VectorXf::LinSpaced(n, 1, 2);
    VectorXf x = original, expected;
    const auto subtract_first = [&](float value) { return value - x(0); };
    const auto shifted = x.unaryExpr(subtract_first);
    x = relu(shifted);
    CHECK(x(n - 1) == 1);
    x = original;
    x += relu(shifted);
    CHECK(x(n - 1) == 3);
    x = original;
    expected = shifted;
    expected = LogSoftmax<>()(expected);
    x = LogSoftmax<>()(shifted);
    CHECK(same_bits(x, expected));
  }
}

TEST_CASE("a compound assignment may overlap its arguments in any way") {
  MatrixXf small(2, 2);
  small << 1, 2, 3, 4;
  small += relu(small.transpose());
  CHECK(get_elements(small) == Floats{2, 5, 5, 8});

  const Index n = 70;
  const Eigen::ArrayXXf original = make_normal_matrix<Eigen::ArrayXXf>(n, n, 1);
  Eigen::ArrayXXf m, expected, result;
  const auto matches = [&](const auto& lazy, const auto& update) {
    m = expected = original;
    result = lazy;
    update(expected, result);
    update(m, lazy);
    return forms_agree(m, expected);
  };
  m = original;
  const auto add = [](auto& out, const auto& x) { out += x; };
  const auto transposed = Sigmoid<>()(m.transpose());
  CHECK(matches(transposed, [](auto& out, const auto& x) { out -= x; }));
  CHECK(matches(transposed, [](auto& out, const auto& x) { out *= x; }));
  CHECK(matches(transposed, [](auto& out, const auto& x) { out /= x; }));
  CHECK(matches(relu.backward(m, m.transpose()), add));
  CHECK(matches(relu(m.colwise() + m.col(0)), add));
  CHECK(matches(Prelu<>(Floats(n, 0.5), Per::Row)(m.transpose()), add));
  CHECK(matches(Softmax<>(Each::Row)(m.reverse()), add));

  ArrayXf v = ArrayXf::Ones(3000);
  CHECK(count_allocations([&] { v += relu(v); }) == 0);
  CHECK(count_allocations([&] { v.tail(2999) += relu(v.head(2999)); }) == 1);
  CHECK((v(0) == 2 && v(1) == 4 && v(2999) == 4));
}

int call_count = 0;
half count_calls(half /*x*/) { return half(static_cast<float>(call_count++ % 2048)); }

TEST_CASE("a function pointer in an argument is called once for each element, in order") {
  const Index n = 5001;
  Eigen::ArrayX<half> x = Eigen::ArrayX<half>::Zero(n);
  call_count = 0;
  x = Relu<half>()(x.unaryExpr(&count_calls));
  CHECK(call_count == n);
  for (Index i = 0; i < n; ++i) {
    if (static_cast<float>(x(i)) != static_cast<float>(i % 2048)) FAIL("element " << i);
  }
}

TEST_CASE("only an argument or an output with no strides allocates, and only once") {
  const Index n = 6000;
  const ArrayXf a = make_normal_matrix<ArrayXf>(n, 1, 1);
  const MatrixXf pairs = MatrixXf::Ones(2, n);
  Eigen::ArrayXi order = Eigen::ArrayXi::LinSpaced(n, n - 1, 0);
  const Eigen::Map<Eigen::ArrayXi> indices(order.data(), n);
  ArrayXf y(n);
  const auto count = [&](const auto& x) {
    return std::pair(count_allocations([&] { y = relu(x); }),
                     count_allocations([&] { y = Softmax<>()(x); }));
  };
  const std::pair<std::size_t, std::size_t> none = {0, 0}, once = {1, 1};
  CHECK(count(pairs.row(1).transpose().array()) == none);
  CHECK(count(2 * Sigmoid<>()(a.reverse()) + y) == none);
  CHECK(count(a.unaryExpr([](float value) { return value; })) == once);
  CHECK(count(pairs.colwise().sum().transpose().array()) == once);
  CHECK(count(a(indices)) == once);
  CHECK(count_allocations([&] { y(indices) = relu(a); }) == 1);
  CHECK(y(0) == relu(a(n - 1)));
}

TEST_CASE("every elementwise call writes to an Eigen output as it does to a buffer") {
  const auto x = make_normal_matrix<MatrixXf>(9, 7, 1);
  const MatrixXf t = MatrixXf::Constant(9, 7, 0.25);
  MatrixXf expected(9, 7), y;
  const float* const x_data = x.data();
  const float* const t_data = t.data();
  float* const out = expected.data();
  const std::size_t n = 63;
  const auto matches = [&] {
    const bool is_equal = forms_agree(y, expected);
    y.resize(0, 0);
    return is_equal;
  };
  const Elu<> f;
  CHECK((f.forward(x, y), f.forward(x_data, out, n), matches()));
  CHECK((f.derivative(x, y), f.derivative(x_data, out, n), matches()));
  CHECK((f.second_derivative(x, y), f.second_derivative(x_data, out, n), matches()));
  CHECK((f.backward(x, t, y), f.backward(x_data, t_data, out, n), matches()));
  CHECK(
      (f.backward_from_output(t, x, y), f.backward_from_output(t_data, x_data, out, n), matches()));
  const Gated<Silu<>> gated;
  CHECK((gated.forward(x, t, y), gated.forward(x_data, t_data, out, n), matches()));
  const SigmoidCrossEntropy<> loss;
  CHECK((loss.forward(x, t, y), loss.forward(x_data, t_data, out, n), matches()));
  CHECK((loss.backward(x, t, x, y), loss.backward(x_data, t_data, x_data, out, n), matches()));
  const Prelu<> prelu(Floats{1, 2, 3, 4, 5, 6, 7}, Per::Column);
  const Extents shape{1, 7, 9};
  CHECK((prelu.forward(x, y), prelu.forward(x_data, out, shape), matches()));
  CHECK((prelu.derivative(x, y), prelu.derivative(x_data, out, shape), matches()));
  CHECK((prelu.second_derivative(x, y), prelu.second_derivative(x_data, out, shape), matches()));
  CHECK((prelu.backward(x, t, y), prelu.backward(x_data, t_data, out, shape), matches()));
  CHECK((prelu.backward_from_output(x, t, y), matches()));

  // The output may be a temporary view, and may overlap the input.
  y = x;
  f.forward(x_data, out, n);
  f.forward(y.leftCols(6), y.rightCols(6));
  CHECK(forms_agree(&y(0, 1), out, 54));
}

}  // namespace test::eigen_arguments
