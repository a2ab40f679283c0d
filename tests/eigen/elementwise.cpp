// Elementwise calls on every kind of Eigen argument and output.
#include "support/eigen_assignment.hpp"

namespace test::eigen_elementwise {

using namespace actfn;
using namespace Eigen;

const Sigmoid<float> sigmoid;

static_assert(std::is_same_v<decltype(sigmoid(Array33f()))::PlainObject, Array33f>);
static_assert(std::is_same_v<decltype(sigmoid(RowVectorXf()))::PlainObject, RowVectorXf>);

TEST_CASE("every Eigen layout and expression matches the buffer call, and does not allocate") {
  for (const Index rows : {0, 1, 3, 47, 130, 1100}) {
    for (const Index cols : {1, 9}) {
      INFO(rows << " x " << cols);
      const auto original = make_normal_matrix<MatrixXf>(rows + 2, cols + 2, 1);
      const MatrixXf x = original.topLeftCorner(rows, cols);
      const VectorXf b = x.col(0);
      const RowMatrix row_major = x;
      MatrixXf y(rows, cols), padded = original;
      RowMatrix z;
      CHECK(overwrites_correctly(y, x));
      CHECK(overwrites_correctly(y, original.block(1, 1, rows, cols)));
      CHECK(overwrites_correctly(y, row_major));
      CHECK(overwrites_correctly(z, x));
      CHECK(overwrites_correctly(y, x.colwise() + b));
      CHECK(overwrites_correctly(y, x.array().abs() * 2));
      CHECK(overwrites_correctly(y.reverse(), x));
      CHECK(overwrites_correctly(padded.block(1, 1, rows, cols), x));
      padded.block(1, 1, rows, cols) = original.block(1, 1, rows, cols);
      CHECK(same_bits(padded, original));
      CHECK(count_allocations([&] {
              y = sigmoid(x.colwise() + b);
              y = sigmoid(y.array().abs() * 2);
              y = sigmoid.backward(y, row_major);
              z = sigmoid(x);
            }) == 0);
    }
  }
}

TEST_CASE("a bias or a residual is added as Eigen adds it, for any inner size") {
  for (const Index rows : {1, 7, 16, 100, 511, 512, 513, 1500}) {
    const Index cols = 5000 / rows;
    INFO(rows << " x " << cols);
    auto x = make_normal_matrix<MatrixXf>(rows, cols, 1);
    const auto other = make_normal_matrix<MatrixXf>(rows, cols, 2);
    const RowMatrix row_major = other;
    const VectorXf b = other.col(0);
    MatrixXf y, d;
    RowMatrix z;
    CHECK(overwrites_correctly(y, x.colwise() + b));
    CHECK(overwrites_correctly(y, x.array().colwise() + row_major.col(1).array()));
    CHECK(overwrites_correctly(y, x.rowwise() + other.row(0)));
    CHECK(overwrites_correctly(z, row_major.rowwise() + x.row(0)));
    CHECK(overwrites_correctly(z, x.colwise() + b));
    CHECK(overwrites_correctly(y, x + other));
    CHECK(overwrites_correctly(y, x + row_major));
    CHECK(overwrites_correctly(y, b.replicate(1, cols)));
    CHECK(overwrites_correctly(y, b.rowwise().replicate(cols)));
    const MatrixXf sum = x.colwise() + b;
    CHECK(forms_agree(y = sigmoid.backward(x.colwise() + b, other),
                      sigmoid.backward(sum, other).eval()));
    sigmoid.forward_with_derivative(x.colwise() + b, y, d);
    CHECK(forms_agree(d, sigmoid.derivative(sum).eval()));
    using NarrowArray = Array<bfloat16, Dynamic, Dynamic>;
    const NarrowArray narrow_x = x.array().cast<bfloat16>();
    const Array<bfloat16, Dynamic, 1> narrow_b = narrow_x.col(1);
    const Sigmoid<bfloat16> narrow_sigmoid;
    CHECK(forms_agree(NarrowArray(narrow_sigmoid(narrow_x.colwise() + narrow_b)),
                      NarrowArray(narrow_sigmoid(NarrowArray(narrow_x.colwise() + narrow_b)))));
    CHECK(assigns_correctly(x, x.colwise() + b));
    CHECK(assigns_correctly(x, x.colwise() + x.col(1)));
    CHECK(assigns_correctly(x, x.topRows(1) + x.bottomRows(1)));
  }
}

TEST_CASE("a lazy result owns a temporary argument, and refers to an lvalue") {
  auto x = make_normal_matrix<MatrixXf>(30, 20, 1);
  const auto owning = sigmoid(MatrixXf(x));
  const auto fixed = sigmoid(Matrix3f(x.topLeftCorner<3, 3>()));
  const auto referring = sigmoid(x);
  const MatrixXf before = apply_sigmoid_to_copy(x);
  x.setZero();
  CHECK(forms_agree(owning, before));
  CHECK(forms_agree(owning * 2, before * 2));
  CHECK(forms_agree(fixed, before.topLeftCorner(3, 3)));
  CHECK(forms_agree(referring, apply_sigmoid_to_copy(x)));
  MatrixXf y = x;
  CHECK(count_allocations([&] { y = sigmoid(std::move(x)); }) == 1);
}

TEST_CASE("outputs are resized, and a row may be written to a column") {
  const auto x = make_normal_matrix<RowVectorXf>(1, 50, 1);
  VectorXf y, d;
  y = sigmoid(x);
  CHECK(forms_agree(y.transpose(), apply_sigmoid_to_copy(x)));
  MatrixXf m;
  sigmoid.forward_with_derivative(x * 1, m, d);
  CHECK(forms_agree(m, apply_sigmoid_to_copy(x)));
  CHECK(forms_agree(d.transpose(), sigmoid.derivative(x)));
  y += sigmoid(d);
  CHECK(forms_agree(y, apply_sigmoid_to_copy(x).transpose() + apply_sigmoid_to_copy(d)));
}

TEST_CASE("parameter gradients have the same bits in any layout") {
  const auto x = make_normal_matrix<MatrixXf>(77, 90, 1);
  const MatrixXf block = x.topRows(70);
  const Sptlu<float> sptlu;
  CHECK(sptlu.parameter_gradients(x.topRows(70), RowMatrix(block)) ==
        sptlu.parameter_gradients(block.data(), block.data(), 6300));
}

}  // namespace test::eigen_elementwise
