// The softmax family on Eigen arguments.
#include "support/common.hpp"

namespace test::eigen_slices {

using namespace actfn;
using Eigen::Index;
using Eigen::MatrixXf;
using Eigen::VectorXf;

static_assert(std::is_same_v<decltype(Softmax(Each::Row)), Softmax<float>>);
static_assert(std::is_same_v<decltype(SoftmaxCrossEntropy(Each::Row, 2.F)), SoftmaxCrossEntropy<>>);
static_assert(std::is_same_v<decltype(Hardmax(Each::Row)), Hardmax<>>);
static_assert(Extents::of(2, 3L, 4U).inner == 4 && Rows::of(short{2}, 3).stride == 3);

Extents get_extents(const MatrixXf& x, Each each) {
  const auto rows = static_cast<std::size_t>(x.rows());
  const auto cols = static_cast<std::size_t>(x.cols());
  return each == Each::Column ? Extents{cols, rows, 1} : Extents{1, cols, rows};
}

/// Allows for the order of summation, which differs between contiguous and strided slices.
bool is_close(const MatrixXf& a, const MatrixXf& b) {
  return a.rows() == b.rows() && a.cols() == b.cols() &&
         ((a - b).array().abs() <= 1e-5F * (b.array().abs() + 0.1F)).all();
}

template <class Check>
void for_each_matrix(const Check& check) {
  for (const auto& size : {std::pair<Index, Index>{0, 3}, {1, 1}, {10, 70}, {600, 3}}) {
    for (const Each each : {Each::Column, Each::Row}) {
      INFO(size.first << " x " << size.second << (each == Each::Row ? " by rows" : " by columns"));
      check(make_normal_matrix<MatrixXf>(size.first, size.second, 1),
            make_normal_matrix<MatrixXf>(size.first, size.second, 2), each);
    }
  }
}

TEST_CASE("Softmax accepts every Eigen layout and expression, and does not allocate") {
  for_each_matrix([](const MatrixXf& x, const MatrixXf& dy, Each each) {
    const Softmax<> f(each);
    MatrixXf p = x, dx = x;
    f.forward(x.data(), p.data(), get_extents(x, each));
    f.backward_from_output(p.data(), dy.data(), dx.data(), get_extents(x, each));
    MatrixXf y = x, padded = MatrixXf::Zero(x.rows() + 2, x.cols());
    RowMatrix row_major = x;
    auto block = padded.middleRows(1, x.rows());
    const auto matches_in_place = [](const auto& out, const MatrixXf& expected,
                                     const std::function<void()>& call) {
      return count_allocations(call) == 0 && is_close(out, expected);
    };
    const auto matches = [&](auto& out, const MatrixXf& expected,
                             const std::function<void()>& call) {
      out.setConstant(-77);
      return matches_in_place(out, expected, call);
    };
    CHECK(same_bits(f(x), p));
    CHECK(matches_in_place(y, p, [&] { y = f(y); }));
    CHECK(matches(y, p, [&] { y = f(row_major); }));
    CHECK(matches(y, p, [&] { y = f(-(-x)); }));
    CHECK(matches(block, p, [&] { block = f(x); }));
    CHECK(same_bits(block, p));
    CHECK((padded.topRows(1).isZero(0) && padded.bottomRows(1).isZero(0)));
    CHECK(matches_in_place(row_major, p, [&] { row_major = f(row_major); }));
    CHECK(matches(y, dx, [&] { y = f.backward_from_output(p, -(-dy)); }));
    CHECK(matches(y, dx, [&] { y = f.backward_from_output(row_major, -(-dy)); }));
    y = p;
    CHECK(matches_in_place(y, dx, [&] { y = f.backward_from_output(y, -(-dy)); }));
    CHECK(same_bits(f(MatrixXf(x)) + x, p + x));
    y = x.transpose();
    y = f(y.transpose());
    CHECK(is_close(y, p));
  });
}

TEST_CASE("a vector needs no axis, for any orientation and stride") {
  auto m = make_normal_matrix<MatrixXf>(3, 700, 1);
  const VectorXf v = m.row(1);
  VectorXf p = v;
  const Softmax<> f;
  f.forward(v.data(), p.data(), 700);
  CHECK(same_bits(f(v), p));
  CHECK(same_bits(VectorXf(f(v.transpose())), p));
  CHECK(same_bits(Softmax<>(Each::Column)(v.array()), p));
  m.row(1) = f(m.row(1));
  CHECK(same_bits(m.row(1).transpose(), p));
  Eigen::Vector2f fixed(1, 1);
  CHECK(count_allocations([&] { fixed = 2 * f(fixed); }) == 0);
  CHECK(fixed == Eigen::Vector2f(1, 1));
  CHECK(std::abs(f(VectorXf::Random(50)).sum() - 1) < 1e-6F);
  m.row(1) = f(Eigen::RowVectorXf::Random(700));
  CHECK(std::abs(m.row(1).sum() - 1) < 1e-5F);
  CHECK(Hardmax<>()(Eigen::Vector3f(1, 4, 4)) == Eigen::Vector3f(0, 1, 0));
}

TEST_CASE("LogSumExp and SoftmaxCrossEntropy return one value for each slice") {
  for_each_matrix([](const MatrixXf& x, const MatrixXf& dy, Each each) {
    if (x.size() == 0) return;
    const Extents shape = get_extents(x, each);
    const Index count = each == Each::Row ? x.rows() : x.cols();
    const auto reshape_like_result = [&](const VectorXf& v) {
      return each == Each::Row ? MatrixXf(v) : MatrixXf(v.transpose());
    };
    VectorXf expected(count), actual;
    MatrixXf gradient = x, d = x;

    const LogSumExp<> sum(each);
    sum.forward(x.data(), expected.data(), shape);
    CHECK(same_bits(sum(x), reshape_like_result(expected)));
    actual.resize(0);
    actual = sum(-(-x));
    CHECK(is_close(actual, expected));
    sum.backward(x.data(), expected.data(), gradient.data(), shape);
    CHECK(same_bits(sum.backward(x, reshape_like_result(expected)), gradient));

    const SoftmaxCrossEntropy<> entropy(each);
    const Eigen::VectorXi labels =
        Eigen::VectorXi::LinSpaced(count, 0, static_cast<int>(shape.length) - 1);
    entropy.forward_with_derivative(x.data(), labels.data(), expected.data(), gradient.data(),
                                    shape);
    CHECK(same_bits(entropy(x, labels), reshape_like_result(expected)));
    CHECK(count_allocations([&] { entropy.forward_with_derivative(d, labels, actual, d); }) == 0);
    CHECK((same_bits(actual, expected) && same_bits(d, gradient)));

    d = dy.cwiseAbs();
    entropy.forward_with_derivative(x.data(), d.data(), expected.data(), gradient.data(), shape);
    entropy.forward_with_derivative(x, d, actual, d);
    CHECK((same_bits(actual, expected) && same_bits(d, gradient)));
  });
}

TEST_CASE("long slices in any layout do not allocate") {
  for (const Each each : {Each::Column, Each::Row}) {
    for (const auto& size : {std::pair<Index, Index>{5000, 3}, {20, 300}, {300, 20}}) {
      const auto x = make_normal_matrix<MatrixXf>(size.first, size.second, 1);
      const RowMatrix dy = make_normal_matrix<MatrixXf>(size.first, size.second, 2);
      const Softmax<> f(each);
      MatrixXf padded = MatrixXf::Zero(2 * x.rows(), x.cols());
      Eigen::Map<MatrixXf, 0, Eigen::Stride<Eigen::Dynamic, 2>> strided(
          padded.data(), x.rows(), x.cols(), {padded.rows(), 2});
      const auto call = [&] { strided = f.backward_from_output(x.cwiseAbs() / 1000, dy); };
      CHECK(count_allocations(call) == 0);

      CHECK(is_close(strided, f.backward_from_output(MatrixXf(x.cwiseAbs() / 1000), MatrixXf(dy))));
      strided.setZero();
      CHECK(padded.isZero(0));
    }
  }
  const Eigen::Matrix<float, 300, 8> w = make_normal_matrix<MatrixXf>(300, 8, 1);
  const Eigen::Matrix<float, 8, 1> v = w.row(0);
  float loss = 0;
  CHECK(count_allocations([&] { loss = SoftmaxCrossEntropy<>()(w * v, 3); }) == 0);
  CHECK(loss == SoftmaxCrossEntropy<>()((w * v).eval(), 3));
}

TEST_CASE("the bits of an expression's strided slice are independent of the slice count") {
  const auto x = make_normal_matrix<MatrixXf>(8, 300, 1);
  const MatrixXf two_rows = x.topRows(2);
  const Softmax<> f(Each::Row);
  CHECK(same_bits(MatrixXf(f(-two_rows)), MatrixXf(f(-x)).topRows(2)));
  const LogSumExp<> sum(Each::Row);
  CHECK(same_bits(MatrixXf(sum(-two_rows)), MatrixXf(sum(-x)).topRows(2)));
}

TEST_CASE("a stateful argument with strided slices is evaluated in order, for any shape") {
  for (const auto& size : {std::pair<Index, Index>{2, 300}, {300, 3}, {5, 5}, {90, 90}}) {
    INFO(size.first << " x " << size.second);
    const auto x = make_normal_matrix<MatrixXf>(size.first, size.second, 1);
    Index next = 0;
    const auto stateful = MatrixXf::NullaryExpr(x.rows(), x.cols(), [&] { return x(next++); });
    const Softmax<> f(Each::Row);
    CHECK(is_close(f(stateful), f(x)));
    next = 0;
    const SoftmaxCrossEntropy<> entropy(Each::Row);
    const Eigen::VectorXi labels = Eigen::VectorXi::Ones(x.rows());
    CHECK(is_close(entropy(stateful, labels), entropy(x, labels)));
  }
}

TEST_CASE("LogSumExp and SoftmaxCrossEntropy of a vector return a scalar") {
  const Eigen::Vector2f x(3, 3);
  const float ln2 = std::log(2.F);
  const float sum = LogSumExp<>()(x);
  CHECK(std::abs(sum - 3 - ln2) < 1e-6F);
  CHECK(LogSumExp<>().backward(x, 4.F) == Eigen::Vector2f(2, 2));
  float loss = 0;
  Eigen::Vector2f d;
  SoftmaxCrossEntropy<>().forward_with_derivative(x, 1, loss, d);
  CHECK(std::abs(loss - ln2) < 1e-6F);
  CHECK(SoftmaxCrossEntropy<>()(x, 1) == loss);
  CHECK(d == Eigen::Vector2f(0.5, -0.5));
}

}  // namespace test::eigen_slices
