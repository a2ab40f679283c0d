// Random compositions of actfn's functors and Eigen's nodes, assigned to their own input. It is a
// separate program, built once for each default storage order.
#include "support/common.hpp"

namespace test::eigen_nested {

using namespace actfn;
using Eigen::Index;
using Eigen::MatrixXf;
using Eigen::VectorXf;

const Sigmoid<float> sigmoid;
const Softmax<float> softmax(Each::Column);
const Softmax<float> row_softmax(Each::Row);

constexpr unsigned node_kinds = 12;

/// One node over the square expression e. It may read x again.
template <unsigned Kind, class E>
auto make_node(const E& e, const MatrixXf& x) {
  if constexpr (Kind == 0) return softmax(e);
  if constexpr (Kind == 1) return sigmoid(e);
  if constexpr (Kind == 2) return e.transpose();
  if constexpr (Kind == 3) return e * x;
  if constexpr (Kind == 4) return e.lazyProduct(x);
  if constexpr (Kind == 5) return e.rowwise().sum().replicate(1, x.cols());
  if constexpr (Kind == 6) return e.rowwise() - x.row(0);
  if constexpr (Kind == 7) return e.reverse();
  if constexpr (Kind == 8) return row_softmax(x) + e;
  // Selecting on a bare comparison, Eigen 5.0 leaves a reshaped argument with a dangling reference.
  if constexpr (Kind == 9) return (!(x.array() > 0)).select(x, e);
  if constexpr (Kind == 10) return e.reshaped(x.rows(), x.cols());
  if constexpr (Kind == 11) return e.block(0, 0, x.rows(), x.cols());
}

/// A hash of the seed and the nesting level, which selects a node.
constexpr unsigned hash_choice(unsigned seed, unsigned level) {
  unsigned state = seed * 2654435761U + level * 40503U;
  for (int round = 0; round < 3; ++round) state = (state ^ state >> 15) * 2246822519U;
  return state >> 8;
}

/// Adds an offset that depends on the number of previous calls.
auto make_stateful_functor(int& call_count) {
  return [&call_count](float v) { return v + 0.001F * static_cast<float>(call_count++ % 997); };
}

template <unsigned Seed>
void check_expression() {
  constexpr unsigned inner = Seed % node_kinds;
  constexpr unsigned middle = hash_choice(Seed, 1) % node_kinds;
  constexpr unsigned outer = hash_choice(Seed, 2) % node_kinds;
  // The last node is a reduction, a stateful functor or a broadcast.
  const auto apply_last_node = [](const auto& e, int& call_count) {
    if constexpr (Seed % 3 == 0) return e.rowwise().sum();
    if constexpr (Seed % 3 == 1) return e.unaryExpr(make_stateful_functor(call_count));
    if constexpr (Seed % 3 == 2) return e.colwise() - e.col(0);
  };
  const auto apply = [](const auto& e) {
    if constexpr (hash_choice(Seed, 3) % 2 == 0) return sigmoid(e);
    if constexpr (hash_choice(Seed, 3) % 2 == 1) return softmax(e);
  };
  std::mt19937 random(Seed);
  for (const Index max_size : {4, 20, 60}) {
    const Index n = 1 + static_cast<Index>(random() % static_cast<unsigned>(max_size));
    INFO("nodes " << inner << ", " << middle << ", " << outer << " of seed " << Seed
                  << ", n = " << n);
    MatrixXf x = make_normal_matrix<MatrixXf>(n, n, Seed) / static_cast<float>(n);
    const MatrixXf copy = x;
    int call_count = 0;
    int expected_call_count = 0;
    MatrixXf intermediate = make_node<inner>(copy, copy);
    intermediate = MatrixXf(make_node<middle>(intermediate, copy));
    intermediate = MatrixXf(make_node<outer>(intermediate, copy));
    intermediate = MatrixXf(apply_last_node(intermediate, expected_call_count));
    const MatrixXf expected = apply(intermediate);

    x = apply(apply_last_node(make_node<outer>(make_node<middle>(make_node<inner>(x, x), x), x),
                              call_count));
    REQUIRE((x.rows() == expected.rows() && x.cols() == expected.cols()));
    CHECK((x - expected).cwiseAbs().maxCoeff() < 2e-4F);
    CHECK(call_count == expected_call_count);
  }
}

template <unsigned... Seed>
void check_expressions(std::integer_sequence<unsigned, Seed...> /*seeds*/) {
  (check_expression<Seed>(), ...);
}

TEST_CASE("any expression may be assigned to one of its own inputs") {
  check_expressions(std::make_integer_sequence<unsigned, 14>());
}

TEST_CASE("a nested softmax is evaluated once, before the output is written") {
  const auto original = make_normal_matrix<MatrixXf>(37, 37, 1);
  const MatrixXf p = softmax(original);
  MatrixXf x = original;
  x = sigmoid(softmax(x).rowwise().sum());
  CHECK(x.isApprox(sigmoid(p.rowwise().sum()).eval()));
  x = original;
  x = sigmoid(softmax(x).lazyProduct(original));
  CHECK(x.isApprox(sigmoid(p * original).eval()));
  x = original;
  x = sigmoid((original.colwise() + softmax(x).col(0)).colwise().sum());
  CHECK(x.isApprox(sigmoid((original.colwise() + p.col(0)).colwise().sum()).eval()));

  const VectorXf v = original.col(0);
  VectorXf product(37);
  CHECK(count_allocations([&] { product.noalias() = softmax(original) * v; }) == 1);
  CHECK(product.isApprox(p * v));
}

TEST_CASE("a stateful argument is evaluated once, in Eigen's order") {
  for (const auto& size : {std::pair<Index, Index>{1, 7}, {9, 5}, {3, 1500}, {1500, 3}}) {
    const Index rows = size.first;
    const Index cols = size.second;
    INFO(rows << " x " << cols);
    int call_count = 0;
    const auto stateful = MatrixXf::Zero(rows, cols).unaryExpr(make_stateful_functor(call_count));
    const MatrixXf values = stateful;
    MatrixXf y(rows, cols), padded(2 * rows, 2 * cols);
    auto strided = padded(Eigen::seqN(0, rows, 2), Eigen::seqN(0, cols, 2));
    const auto matches = [&](auto&& out, const auto& result, const MatrixXf& expected) {
      call_count = 0;
      out = result;
      return call_count == rows * cols && MatrixXf(out).isApprox(expected);
    };
    CHECK(matches(y, sigmoid(stateful), sigmoid(values)));
    for (const auto& f : {softmax, row_softmax}) {
      CHECK(matches(y, f(stateful), f(values)));
      CHECK(matches(strided, f(stateful), f(values)));
      y = values;
      CHECK(
          matches(y, f.backward_from_output(y, stateful), f.backward_from_output(values, values)));
    }
  }

  float count = 0;
  const auto counter = [&count] { return count++; };
  CHECK(VectorXf(Relu<>()(VectorXf::NullaryExpr(7, counter))) == VectorXf::LinSpaced(7, 0, 6));
  CHECK(count == 7);
  // A nullary functor with one index receives the linear index in storage order.
  const auto numbered = MatrixXf::NullaryExpr(3, 4, [](Index i) { return static_cast<float>(i); });
  CHECK(MatrixXf(Relu<>()(numbered)) == MatrixXf(numbered));
}

TEST_CASE("Gumbel sampling through a lambda selects one class") {
  std::mt19937 random(1);
  const auto add_noise = [&](float v) {
    return v + std::extreme_value_distribution<float>()(random);
  };
  for (const Index classes : {10, 3000}) {
    const Eigen::RowVectorXf logits = make_normal_matrix<VectorXf>(classes, 1, 2);
    Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::ColMajor> y(2, classes);
    y.row(0) = Hardmax<>()(logits.unaryExpr(add_noise));
    y.row(1) = Softmax<>()(logits.unaryExpr(add_noise));
    CHECK((y.row(0).array() == 1).count() == 1);
    CHECK(std::abs(y.row(1).sum() - 1) < 1e-5F);
  }
}

TEST_CASE("labels may alias the output, and may be stateful") {
  const SoftmaxCrossEntropy<float> entropy(Each::Column);
  const auto logits = make_normal_matrix<MatrixXf>(5, 37, 1);
  VectorXf v = VectorXf::NullaryExpr(46, [](Index i) { return static_cast<float>(i % 5); });
  const Eigen::VectorXi labels = v.head(37).cast<int>();
  const VectorXf expected = entropy(logits, labels);
  v.tail(37) = entropy(logits, v.head(37).cast<int>());
  CHECK(v.tail(37) == expected);

  int next = 0;
  const VectorXf actual =
      entropy(logits, Eigen::VectorXi::NullaryExpr(37, [&] { return next++ % 5; }));
  CHECK((actual == expected && next == 37));
}

TEST_CASE("a Jacobian is the same in both default storage orders") {
  const Eigen::Matrix3f jacobian = LogSoftmax<>().derivative(Eigen::Vector3f(0, 1, 2));
  CHECK(std::abs(jacobian(0, 2) + 0.66524096F) < 1e-6F);
  CHECK(std::abs(jacobian(2, 0) + 0.09003057F) < 1e-6F);
}

}  // namespace test::eigen_nested
