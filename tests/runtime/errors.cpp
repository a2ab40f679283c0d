// Invalid shapes and labels throw before anything is written.
#include "support/common.hpp"

namespace test::runtime_errors {

using namespace actfn;
using Eigen::MatrixXf;
using Eigen::VectorXf;

TEST_CASE("a container of the wrong size throws, and is neither written nor resized") {
  const Floats x(6, 1);
  Floats y(5), full_size(6), empty_output;
  CHECK(throws_with_message([&] { Relu<>().forward(x, y); }, {"Relu", "output", "6, got 5"}));
  CHECK(throws_with_message([&] { Relu<>().forward(x, empty_output); }, {"6, got 0"}));
  CHECK(throws_with_message([&] { Relu<>().backward(x, y, full_size); }, {"input", "6, got 5"}));
  CHECK(throws_with_message(
      [&] {
        Softmax<>().forward(x, full_size, Extents{1, 5, 1});
      },
      {"Softmax", "5, got 6"}));
  CHECK(throws_with_message(
      [&] {
        Softmax<>().forward(x, full_size, Rows{2, 3, 4});
      },
      {"at least 7, got 6"}));
  CHECK(throws_with_message(
      [&] {
        LogSumExp<>().forward(x, y, Extents{2, 3, 1});
      },
      {"2, one for each slice"}));
  CHECK((y == Floats(5) && full_size == Floats(6) && empty_output.empty()));
}

TEST_CASE("a negative or overflowing shape throws") {
  CHECK(
      throws_with_message([] { Extents::of(1, -3, 1); }, {"Extents", "length", "negative", "-3"}));
  CHECK(throws_with_message([] { Rows::of(1, 3, -1L); }, {"Rows", "stride", "negative"}));
  constexpr std::size_t huge_extent = std::size_t{1} << 4 * sizeof(std::size_t);
  float x[4] = {};
  const Prelu<> prelu(Floats{1}, Per::Row);
  CHECK(throws_with_message(
      [&] {
        Softmax<>().forward(x, x, Extents{huge_extent, huge_extent, 1});
      },
      {"Softmax", "too large"}));
  CHECK(throws_with_message(
      [&] {
        Softmax<>().forward(x, x, Extents{huge_extent, 1, huge_extent});
      },
      {"too large"}));
  CHECK(throws_with_message(
      [&] {
        LogSumExp<>().forward(x, x, Extents{huge_extent, 0, huge_extent});
      },
      {"too large"}));
  CHECK(throws_with_message(
      [&] {
        Softmax<>().forward(x, x, Rows{huge_extent, 1, huge_extent});
      },
      {"too large"}));
  CHECK(throws_with_message(
      [&] {
        prelu.forward(x, x, {huge_extent, 1, huge_extent});
      },
      {"Prelu", "too large"}));
  CHECK(throws_with_message(
      [&] {
        prelu.parameter_gradients(x, x, {huge_extent, 1, huge_extent});
      },
      {"too large"}));
  CHECK(throws_with_message([&] { Softmax<>().derivative(x, x, huge_extent); }, {"too large"}));
  CHECK(throws_with_message([&] { Relu<>().forward(x, x, SIZE_MAX); }, {"Relu", "too large"}));
}

TEST_CASE("mismatched shapes and overlapping outputs throw before anything is written") {
  const Relu<> f;
  const MatrixXf x = MatrixXf::Ones(3, 4);
  MatrixXf y = MatrixXf::Zero(2, 2);
  MatrixXf d = MatrixXf::Zero(9, 9);
  VectorXf v;
  CHECK(throws_with_message([&] { y = f.backward(x, d); },
                            {"Relu", "same shape", "3 x 4 and 9 x 9"}));
  CHECK(throws_with_message([&] { d.topRows(3) = f(x); }, {"Relu", "3 x 4", "3 x 9"}));
  CHECK(throws_with_message([&] { v = f(x); }, {"Relu", "3 x 4"}));
  CHECK(throws_with_message([&] { f.forward_with_derivative(x, y, d.topRows(3)); }, {"3 x 9"}));
  CHECK(throws_with_message([&] { f.forward_with_derivative(x, y, y); }, {"Relu", "overlap"}));
  CHECK(throws_with_message(
      [&] { f.forward_with_derivative(x, d.block(0, 0, 3, 4), d.block(2, 3, 3, 4)); },
      {"overlap"}));
  CHECK(throws_with_message(
      [&] { f.forward_with_derivative(x.data(), d.data(), d.data() + 11, 12); }, {"overlap"}));
  CHECK(throws_with_message([&] { Sptlu<>().parameter_gradients(x, d); }, {"Sptlu", "same shape"}));
  CHECK(throws_with_message([&] { Gated<Relu<>>()(x, d); }, {"Gated", "same shape"}));
  CHECK(same_bits(y, MatrixXf::Zero(2, 2)));
  CHECK(d.isZero(0));
}

TEST_CASE("a missing or inconsistent softmax axis throws") {
  const MatrixXf column = MatrixXf::Ones(3, 1);
  const VectorXf v = column;
  CHECK(throws_with_message([&] { Softmax<>()(column); }, {"Softmax", "Each::Row", "3 x 1"}));
  CHECK(throws_with_message([&] { Softmax<>{Each::Row}(v); },
                            {"Softmax", "Each::Row", "column vector", "Use Each::Column"}));
  CHECK(throws_with_message([&] { Softmax<>{Each::Column}(v.transpose()); }, {"Each::Column"}));
  CHECK(throws_with_message([&] { Softmax<>{Each::Row}.derivative(column); },
                            {"Jacobian", "one vector"}));
  CHECK(throws_with_message([&] { Softmax<>().backward(v, VectorXf(4)); },
                            {"Softmax", "same shape"}));
}

TEST_CASE("invalid Rows and labels throw before anything is written") {
  const MatrixXf x = MatrixXf::Ones(3, 2);
  MatrixXf d = MatrixXf::Zero(3, 2);
  VectorXf loss = VectorXf::Zero(2);
  const std::size_t valid[] = {1, 4};
  const int labels[] = {0, -1};
  const SoftmaxCrossEntropy<> entropy(Each::Column);
  const auto compute_loss = [&](const Eigen::VectorXi& classes) {
    entropy.forward_with_derivative(x, classes, loss, d);
  };
  CHECK(throws_with_message(
      [&] {
        Softmax<>().forward(x.data(), d.data(), Rows{2, 3, 2});
      },
      {"stride", "2 and 3"}));
  CHECK(throws_with_message(
      [&] {
        Softmax<>().forward(x.data(), d.data(), Rows{2, 3, 3, valid});
      },
      {"valid[1]", "got 4"}));
  CHECK(throws_with_message([&] { compute_loss(Eigen::Vector2i(0, 3)); },
                            {"SoftmaxCrossEntropy", "[0, 3)", "got 3", "slice 1"}));
  CHECK(throws_with_message([&] { compute_loss(Eigen::Vector3i(0, 0, 0)); },
                            {"labels", "2 slices", "3 x 1"}));
  CHECK(throws_with_message(
      [&] {
        entropy.forward_with_derivative(x.data(), labels, loss.data(), d.data(), Extents{2, 3, 1});
      },
      {"got -1"}));
  CHECK(throws_with_message(
      [&] { entropy.forward_with_derivative(x, Eigen::Vector2i(0, 0), d.row(0), d); },
      {"overlap"}));
  CHECK(throws_with_message([&] { LogSumExp<>(Each::Row).backward(x, loss); },
                            {"LogSumExp", "dy", "3 slices"}));
  CHECK(d.isZero(0));
  CHECK(loss.isZero(0));
}

TEST_CASE("Each with containers and no shape throws, for every slice functor") {
  const Floats x(6, 1);
  const std::vector<int> label = {0};
  Floats y(6, 7), result(1, 7);
  for (const Each each : {Each::Row, Each::Column}) {
    const auto is_rejected = [&](const std::function<void()>& call) {
      return throws_with_message(call,
                                 {each == Each::Row ? "Each::Row" : "Each::Column", "Extents"});
    };
    CHECK(is_rejected([&] { Softmax<>(each).forward(x, y); }));
    CHECK(is_rejected([&] { Softmax<>(each).backward(x, x, y); }));
    CHECK(is_rejected([&] { LogSoftmax<>(each, 2).backward_from_output(x, x, y); }));
    CHECK(is_rejected([&] { LogSumExp<>(each).forward(x, result); }));
    CHECK(is_rejected([&] { LogSumExp<>(each).backward(x, result, y); }));
    CHECK(is_rejected([&] { Hardmax<>(each).forward(x, y); }));
    CHECK(is_rejected([&] { SoftmaxCrossEntropy<>(each).forward(x, label, result); }));
    CHECK(is_rejected([&] { SoftmaxCrossEntropy(each, LossOptions<>()).mean(x, x); }));
  }
  CHECK((y == Floats(6, 7) && result[0] == 7));
  Softmax<>(Each::Row).forward(x, y, Extents{3, 2, 1});
  CHECK(y == Floats(6, 0.5));
}

}  // namespace test::runtime_errors
