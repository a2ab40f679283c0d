// Prelu.
#include "support/common.hpp"
#include "support/modes.hpp"

namespace test::activations_prelu {

using namespace actfn;
using Eigen::ArrayXf;
using Eigen::ArrayXXf;
using Eigen::Index;

TEMPLATE_TEST_CASE("Prelu equals LeakyRelu with one slope for each row or column", "", float,
                   half) {
  using S = TestType;
  using Matrix = Eigen::Array<S, Eigen::Dynamic, Eigen::Dynamic>;
  for (const auto& [rows, cols] : {std::pair<Index, Index>{3, 700}, {100, 15}, {1, 1}}) {
    for (const Per per : {Per::Row, Per::Column}) {
      const auto x = make_normal_matrix<Matrix>(rows, cols, 1);
      const auto dy = make_normal_matrix<Matrix>(rows, cols, 2);
      const auto slopes = make_normal_matrix<ArrayXf>(per == Per::Row ? rows : cols, 1, 3);
      Matrix y = x, d = x, dx = x;
      Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(slopes.size());
      for (Index i = 0; i < x.size(); ++i) {
        const Index channel = per == Per::Row ? i % rows : i / rows;
        const LeakyRelu<S> leaky_relu(slopes[channel]);
        y(i) = leaky_relu(x(i));
        d(i) = leaky_relu.derivative(x(i));
        dx(i) = leaky_relu.backward(x(i), dy(i));
        sums[channel] += std::min(widen<double>(x(i)), 0.0) * widen<double>(dy(i));
      }
      const Prelu<S> f(slopes, per);
      Matrix a = x, b = x;
      CHECK(count_allocations([&] { a = f(a), b = f.backward(x, dy); }) == 0);
      CHECK((same_bits(a, y) && same_bits(b, dx)));
      CHECK(same_bits(f(x).abs(), y.abs()));
      f.forward_with_derivative(x, a, b);
      CHECK((same_bits(a, y) && same_bits(b, d)));
      CHECK(f.parameter_gradients(x, dy).isApprox(sums.matrix().cast<float>()));

      const auto to_size = [](Index n) { return static_cast<std::size_t>(n); };
      const Extents shape = per == Per::Row ? Extents{to_size(cols), to_size(rows), 1}
                                            : Extents{1, to_size(cols), to_size(rows)};
      a.setZero();
      f.backward(x.data(), dy.data(), a.data(), shape);
      CHECK(same_bits(a, dx));
      CHECK(
          f.parameter_gradients(x.data(), dy.data(), shape).isApprox(sums.matrix().cast<float>()));
    }
  }
}

TEST_CASE("Prelu on a buffer has one slope for each channel") {
  const Prelu<> f(Floats{0.5, 2}, Per::Row);
  Floats x = {-1, 1, -1, 1, -2, -4, -3, 3};
  CHECK(f.parameter_gradients(x.data(), x.data(), {2, 2, 2}) == Eigen::Vector2f(21, 10));
  f.forward(x.data(), x.data(), {2, 2, 2});
  CHECK(x == Floats{-0.5, 1, -2, 1, -1, -2, -6, 3});
  CHECK(throws_with_message(
      [&] {
        f.forward(x.data(), x.data(), {2, 4, 1});
      },
      {"Prelu", "2 slopes for 4"}));
  CHECK(throws_with_message([&] { f(ArrayXXf(3, 2)); }, {"Prelu", "each row", "2 slopes for 3"}));
  CHECK(throws_with_message([] { Prelu<>(ArrayXf::Constant(1, infinity<float>()), Per::Row); },
                            {"Prelu", "finite"}));
  const Prelu<> negative_slope(ArrayXf::Constant(1, -1), Per::Row);
  CHECK(throws_with_message(
      [&] {
        negative_slope.backward_from_output(x.data(), x.data(), x.data(), {1, 1, 1});
      },
      {"Prelu", "negative"}));
}

TEST_CASE("a lazy Prelu of a vector supports linear indexing") {
  const Eigen::RowVector3f x(-1, -1, -1);
  const Prelu<> f(Eigen::Vector3f(1, 2, 4), Per::Column);
  CHECK(f(x).dot(Eigen::Vector3f::Ones()) == -7);
  CHECK(f(x)(2) == -4);
  CHECK(Prelu<>(Floats{3}, Per::Row)(x)(2) == -3);
}

TEST_CASE("a lazy Prelu and its copies own the slopes of a temporary functor") {
  const Eigen::ArrayXf x = Eigen::ArrayXf::Constant(3, -2);
  const auto make_lazy = [&](float slope) { return Prelu<>(Floats(3, slope), Per::Row)(x); };
  const auto quarter = make_lazy(0.25F);
  const auto doubled_half = 2 * make_lazy(0.5F);
  const auto other = make_lazy(8);  // Would reuse the memory of any freed slopes.
  CHECK((Eigen::ArrayXf(quarter) == -0.5F).all());
  CHECK((Eigen::ArrayXf(doubled_half) == -2).all());
  CHECK((Eigen::ArrayXf(other) == -16).all());
}

TEST_CASE("the shared zero second derivative checks shapes, and names its functor in errors") {
  Floats x{-1, 0, 1, 2}, y(4, 7), three(3);
  CHECK(throws_with_message([&] { HardTanh<>().second_derivative(x, three); }, {"HardTanh"}));
  const Prelu<> f(Floats{0.5, 2}, Per::Row);
  CHECK(throws_with_message([&] { f.second_derivative(x, three, {1, 2, 2}); }, {"Prelu"}));
  CHECK(throws_with_message(
      [&] {
        f.second_derivative(x, y, {1, 4, 1});
      },
      {"Prelu", "2 slopes for 4"}));
  CHECK(throws_with_message([&] { f.second_derivative(Eigen::ArrayXf(3)); },
                            {"Prelu", "2 slopes for 3"}));
  f.second_derivative(x.data(), y.data(), {1, 2, 2});
  CHECK(y == Floats(4, 0));
  const Eigen::ArrayXf lazy = f.second_derivative(Eigen::ArrayXf::Ones(2).eval());
  CHECK(get_elements(lazy) == Floats(2, 0));
}

/// Shapes on both sides of the size thresholds for inlining, scratch space and threads.
constexpr Extents threshold_shapes[] = {{2, 2, 1},     {2, 3, 5},     {3, 4, 85},
                                        {3, 4, 86},    {3, 5, 4369},  {4, 16, 1024},
                                        {8, 16, 1024}, {8200, 16, 1}, {1, 16, 8200}};

/// Checks that call(x, output) fills the output with `expected_value` if x is all -8, and writes
/// nothing else. x starts at index 1, so the output overlaps it partly, exactly or not at all.
void check_fills_output(std::size_t size, float expected_value,
                        const std::function<void(const float*, float*)>& call) {
  for (const std::size_t output_offset :
       {std::size_t{0}, std::size_t{1}, std::size_t{2}, size + 1}) {
    CAPTURE(expected_value, output_offset);
    Floats expected(2 * size + 2, -8);
    std::fill_n(&expected[output_offset], size, expected_value);
    for_each_thread_count([&](int /*thread_count*/) {
      Floats actual(expected.size(), -8);
      call(&actual[1], &actual[output_offset]);
      CHECK(same_bits(actual, expected));
    });
  }
}

TEST_CASE("every call of Prelu writes every element, at any size and overlap") {
  for (const Extents& shape : threshold_shapes) {
    CAPTURE(shape.outer, shape.length, shape.inner);
    const std::size_t size = shape.outer * shape.length * shape.inner;
    const Prelu<> f(Floats(shape.length, 0.25F), Per::Row);
    const Floats dy(size, 12);
    Floats other_output(size, -8);
    check_fills_output(size, -2, [&](auto x, auto y) { f.forward(x, y, shape); });
    check_fills_output(size, 0.25F, [&](auto x, auto d) { f.derivative(x, d, shape); });
    check_fills_output(size, 0, [&](auto x, auto d) { f.second_derivative(x, d, shape); });
    check_fills_output(size, 3, [&](auto x, auto dx) { f.backward(x, dy.data(), dx, shape); });
    check_fills_output(size, 3,
                       [&](auto y, auto dx) { f.backward_from_output(y, dy.data(), dx, shape); });
    check_fills_output(size, -2, [&](auto x, auto y) {
      f.forward_with_derivative(x, y, other_output.data(), shape);
    });
    CHECK(same_bits(other_output, Floats(size, 0.25F)));
    f.second_derivative(dy, other_output, shape);
    CHECK(same_bits(other_output, Floats(size)));
  }
}

TEST_CASE("Prelu's gradient is finite wherever its exact value is, in any layout") {
  const Floats x(4, -1), dy = {-3e38F, -3e38F, 3e38F, 2e38F};
  const Prelu<> prelu(Floats{0.25}, Per::Row);
  for (const Extents& shape : {Extents{2, 1, 2}, Extents{4, 1, 1}, Extents{1, 1, 4}}) {
    CHECK(std::abs(prelu.parameter_gradients(x, dy, shape)[0] / 1e38 - 1) < 1e-6);
  }
}

TEST_CASE("Prelu's gradients allocate only their result") {
  const Prelu<> prelu(Floats(600, 0.25), Per::Row);
  for (const Extents& shape : {Extents{7, 600, 1}, Extents{3, 600, 5}, Extents{1, 600, 70}}) {
    const Floats x(shape.outer * shape.length * shape.inner, -1);
    CHECK(count_allocations([&] { prelu.parameter_gradients(x, x, shape); }) == 1);
  }
}

}  // namespace test::activations_prelu
