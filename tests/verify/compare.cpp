// compare on ranges, Eigen objects and tensors.
#include <Eigen/Core>
#include <actfn/verify/compare.hpp>
#include <array>
#include <cmath>
#include <list>
#include <unsupported/Eigen/CXX11/Tensor>
#include <vector>

#include "../reference/support.hpp"
#include "minimal_float16.hpp"

namespace oracle {
namespace {

using actfn::verify::compare;
using Floats = std::vector<float>;
using Doubles = std::vector<double>;

TEST_CASE("compare measures ULP in the type of actual", "[verify]") {
  const Floats floats{1 + 0x1p-23F};
  const Doubles doubles{1};
  CHECK(compare(floats, doubles, {1}));
  CHECK_FALSE(compare(floats, doubles, {0.5}));
  CHECK_FAILS(compare(doubles, floats, {1}), "error 5.37e+08 ULP");
  CHECK(compare(std::array{Half(1)}, {1 + 0x1p-10}, {1}));
  CHECK_FALSE(compare(std::array{Half(1)}, {1 + 0x1p-9}, {1}));
  const long double c_array[] = {1, 2};
  CHECK(compare(c_array, std::list{Bfloat(1), Bfloat(2)}, {0}));
}

TEST_CASE("compare passes an element that satisfies any one bound", "[verify]") {
  const Floats actual{1 + 0x1p-23F, 1e-9F, 1001};
  const Doubles expected{1, 0, 1000};
  CHECK_PASSES(compare(actual, expected, {1, 1e-8, 1e-3}), "only the relative bound holds");
  CHECK_FAILS(compare(actual, expected, {1, 0, 1e-3}), "at index 1:");
  CHECK_FAILS(compare(actual, expected, {1, 1e-8, 9e-4}), "at index 2:");
  CHECK(compare(actual, expected, {0, 1e-8}).message() ==
        "failed: 2 of 3 elements exceed 0 ULP or 1e-08 absolute\n"
        "largest absolute error: 1 at index 2: actual 1001, expected 1000 "
        "(error 1.64e+04 ULP, 1 absolute, 0.001 relative)");
  CHECK_INVALID_ARGUMENT(compare(actual, expected, {1e-6, 4}), "compare: a tolerance's ulp");
}

TEST_CASE("compare requires NaN and infinities to match, and accepts a flushed zero", "[verify]") {
  const actfn::verify::Tolerance loose{1e30, 1e30, 1e30};
  CHECK(compare(Doubles{nan, inf, -inf}, Doubles{nan, inf, -inf}, {0}));
  CHECK_FAILS(compare(Doubles{0, nan}, {0, 1}, loose), "index 1: actual nan, expected 1");
  CHECK_FALSE(compare(Doubles{1}, {nan}, loose));
  CHECK_FALSE(compare(Doubles{inf}, {-inf}, loose));
  CHECK_FALSE(compare(Doubles{1}, {inf}, loose));
  CHECK(compare(Floats{0}, {1e-40}, {0}));
  CHECK_FALSE(compare(Floats{0}, {1e-37}, {4}));
}

TEST_CASE("compare fails unequal sizes and shapes", "[verify]") {
  CHECK_FAILS(compare(Floats(3), Doubles(2), {1}), "actual has 3 elements, expected has 2");
  CHECK_FALSE(compare(Floats(), Doubles(1), {1}));
  CHECK(compare(Floats(), Doubles(), {1}));
  CHECK_FAILS(compare(Eigen::MatrixXf::Zero(2, 3), Eigen::MatrixXf::Zero(3, 2), {1}),
              "actual has 2 x 3 elements, expected has 3 x 2");
  CHECK(compare(Eigen::VectorXf::Ones(3), Eigen::RowVector3d::Ones(), {0}));
}

TEST_CASE("compare matches Eigen elements by index, whatever the storage order", "[verify]") {
  Eigen::MatrixXf column_major(2, 3);
  column_major << 1, 2, 3, 4, 5, 6;
  Eigen::Array<double, 2, 3, Eigen::RowMajor> row_major;
  row_major << 1, 2, 3, 4, 5, 6;
  CHECK(compare(column_major, row_major, {0}));
  CHECK(compare(row_major.transpose() * 2, (column_major + column_major).transpose(), {0}));
  CHECK(compare(column_major.row(1).cast<Eigen::half>(), {4, 5, 6}, {0}));
  CHECK(compare(column_major, {1, 4, 2, 5, 3, 6}, {0}));
  row_major(0, 2) = 7;
  CHECK_FAILS(compare(column_major, row_major, {4}), "at index (0, 2): actual 3, expected 7");
  CHECK_FAILS(compare(Floats{1, 2, 3, 4, 5, 6}, row_major, {4}), "at index (0, 2)");
}

TEST_CASE("compare matches tensor elements by index, whatever the layout", "[verify]") {
  Eigen::Tensor<float, 3> column_major(2, 3, 4);
  Eigen::Tensor<double, 3, Eigen::RowMajor> row_major(2, 3, 4);
  for (int i = 0; i < 24; ++i) {
    row_major(i / 12, i / 4 % 3, i % 4) = column_major(i / 12, i / 4 % 3, i % 4) =
        static_cast<float>(i);
  }
  CHECK(compare(column_major, row_major, {0}));
  row_major(1, 0, 2) = 0;
  const Eigen::TensorMap<const Eigen::Tensor<float, 3>> view(column_major.data(), 2, 3, 4);
  CHECK_FAILS(compare(view, row_major, {4}), "at index (1, 0, 2): actual 14, expected 0");
}

}  // namespace
}  // namespace oracle
