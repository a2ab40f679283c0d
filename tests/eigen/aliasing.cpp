// Elementwise calls whose Eigen arguments alias the output.
#include "support/eigen_assignment.hpp"

namespace test::eigen_aliasing {

using namespace actfn;
using namespace Eigen;

const Sigmoid<float> sigmoid;

using StridedMap = Map<MatrixXf, 0, Stride<Dynamic, Dynamic>>;

TEST_CASE("Eigen views with random strides and overlaps match separate buffers") {
  std::mt19937 random(5);
  const auto random_below = [&](unsigned limit) { return static_cast<Index>(random() % limit); };
  for (int trial = 0; trial < 1500; ++trial) {
    const Index rows = random_below(trial % 3 == 0 ? 70 : 6), cols = random_below(9);
    auto original = make_normal_values<float>(3000, static_cast<unsigned>(trial));
    auto memory = original, expected = original;
    struct Layout {
      Index start, outer, inner;
    };
    const auto make_layout = [&] {
      const Index inner_stride = 1 + random_below(2);
      return random_below(4) == 0
                 ? Layout{random_below(40), inner_stride, inner_stride * cols + random_below(2)}
                 : Layout{random_below(40), inner_stride * rows + random_below(2), inner_stride};
    };
    const auto make_view = [&](Floats& data, const Layout& layout) {
      return StridedMap(data.data() + layout.start, rows, cols, {layout.outer, layout.inner});
    };
    const Layout x = make_layout(), dy = make_layout(),
                 out = random_below(4) == 0 ? x : make_layout();
    make_view(memory, out) = sigmoid.backward(make_view(memory, x), make_view(memory, dy));
    MatrixXf result = make_view(original, x);
    const MatrixXf weights = make_view(original, dy);
    sigmoid.backward(result.data(), weights.data(), result.data(),
                     static_cast<std::size_t>(result.size()));
    make_view(expected, out) = result;
    INFO("trial " << trial);
    REQUIRE(forms_agree(memory, expected));
  }
}

TEST_CASE("an Eigen argument may alias the output in any way") {
  auto x = make_normal_matrix<MatrixXf>(40, 30, 1);
  auto v = make_normal_matrix<VectorXf>(2000, 1, 2);
  const auto w = make_normal_matrix<MatrixXf>(7, 30, 3);
  CHECK(assigns_correctly(x, x));
  CHECK(assigns_correctly(x, x.transpose()));
  CHECK(assigns_correctly(x, x.rowwise() - x.row(0)));
  CHECK(assigns_correctly(x, x.rowwise() - x.colwise().sum()));
  CHECK(assigns_correctly(x, (x.array() > 0.5F).select(x.reverse(), 2 * x)));
  CHECK(assigns_correctly(x, w * x));
  CHECK(assigns_correctly(v.tail(1900), v.head(1900)));
  CHECK(assigns_correctly(v, v.head(1000) * 2));
  const std::vector<int> order(1000, 0);
  CHECK(assigns_correctly(v, v(order)));
  x.resize(0, 5);
  x = sigmoid((x.array() + 1).colwise().sum());
  CHECK(same_bits(x, MatrixXf::Constant(1, 5, 0.5)));
}

TEST_CASE("views whose strides Eigen misreports are accessed element by element") {
  const auto original = make_normal_matrix<MatrixXf>(8, 8, 1);
  MatrixXf m = original, y;
  StridedMap sparse(m.data(), 4, 4, {16, 2});
  CHECK(overwrites_correctly(y, m(2, seq(0, 7, 2))));
  CHECK(overwrites_correctly(y, m.row(1).transpose().reshaped(2, 4)));
  CHECK(assigns_correctly(m(2, seq(0, 7, 2)), original.row(0).head(4)));
  CHECK(assigns_correctly(sparse.diagonal(), sparse.diagonal()));
  CHECK((m.array() != original.array()).count() == 7);

  Matrix<float, Dynamic, 3> tall = make_normal_matrix<MatrixXf>(1100, 3, 2);
  CHECK(assigns_correctly(tall, tall.col(0) * RowVector3f(1, 2, 3)));
}

TEST_CASE("disjoint blocks of one matrix are not copied") {
  auto m = make_normal_matrix<MatrixXf>(400, 300, 1);  // Too small for threads, which may allocate.
  CHECK(assigns_correctly(m.topRows(200), m.bottomRows(200)));
  CHECK(count_allocations([&] {
          m.topRows(200) = sigmoid(m.bottomRows(200));
          m.row(0) = sigmoid(m.row(1));
          m.topRows(200) = sigmoid(m.topRows(200).colwise() + m.col(2).tail(200));
          sigmoid.forward_with_derivative(m.topRows(130), m.middleRows(130, 130),
                                          m.bottomRows(130));
        }) == 0);
  CHECK(count_allocations([&] { m.topRows(200) = sigmoid(m.middleRows(1, 200)); }) == 1);
}

TEMPLATE_TEST_CASE("a few strided columns match a copy, with any overlap", "", float, double) {
  using Array2D = Eigen::ArrayXX<TestType>;
  using ColumnsMap = Eigen::Map<Array2D, 0, Eigen::OuterStride<>>;
  const Relu<TestType> f;
  std::mt19937 random(1);
  const auto random_below = [&](Index limit) {
    return static_cast<Index>(random() % 1000) % limit;
  };
  for (int trial = 0; trial < 400; ++trial) {
    const Index rows = 1 + random_below(50);
    const Index cols = 1 + random_below(18);
    auto memory = make_normal_matrix<Eigen::ArrayX<TestType>>(2500, 1, 2);
    const auto make_view = [&] {
      const Index offset = random_below(3) == 0 ? 1200 : random_below(3);
      return ColumnsMap(memory.data() + offset, rows, cols,
                        Eigen::OuterStride<>(rows + random_below(3)));
    };
    const ColumnsMap x = make_view();
    ColumnsMap y = make_view();
    const auto bias = memory.segment(random_below(2) * 2400 + random_below(3), rows);
    const bool is_biased = trial % 2 == 0;
    const Array2D expected =
        (is_biased ? Array2D(x.colwise() + bias) : Array2D(x)).max(TestType{0});
    is_biased ? y = f(x.colwise() + bias) : y = f(x);
    INFO("trial " << trial);
    REQUIRE(same_bits(y, expected));
  }
}

TEST_CASE("two outputs may be any views of one matrix that share no element") {
  const MatrixXf x = MatrixXf::Zero(3, 200);
  const Sigmoid<> f;
  MatrixXf m = MatrixXf::Zero(6, 200);
  const auto all_columns = Eigen::seqN(0, 200);
  const auto is_rejected = [&](auto&& y, auto&& d) {
    return throws_with_message([&] { f.forward_with_derivative(x, y, d); }, {"Sigmoid", "overlap"});
  };
  CHECK(is_rejected(m.topRows(3).reverse(), m.middleRows(2, 3)));
  CHECK(is_rejected(m.topRows(3), m(std::array{5, 2, 4}, all_columns)));
  CHECK(is_rejected(m(std::array{0, 2, 4}, all_columns), m(std::array{1, 4, 5}, all_columns)));
  CHECK(throws_with_message(
      [&] {
        SoftmaxCrossEntropy<>(Each::Column)
            .forward_with_derivative(x, Eigen::VectorXi::Zero(200), m.row(1).reverse(),
                                     m.topRows(3));
      },
      {"overlap"}));
  CHECK(m.isZero(0));
  CHECK(count_allocations([&] {
          f.forward_with_derivative(x, m.topRows(3), m.bottomRows(3).colwise().reverse());
        }) == 0);
  m.setZero();
  f.forward_with_derivative(x, m(std::array{0, 2, 4}, all_columns),
                            m(std::array{5, 3, 1}, all_columns));
  CHECK(m == Eigen::Vector2f(0.5, 0.25).replicate(3, 200));

  // Even and odd rows, with a column stride that is odd.
  using InterleavedMap = Eigen::Map<MatrixXf, 0, Eigen::Stride<7, 2>>;
  MatrixXf seven_rows = MatrixXf::Zero(7, 200);
  f.forward_with_derivative(x, InterleavedMap(seven_rows.data(), 3, 200),
                            InterleavedMap(seven_rows.data() + 1, 3, 200));
  CHECK(seven_rows.topRows(6) == m);
}

}  // namespace test::eigen_aliasing
