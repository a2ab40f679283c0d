// The references for Prelu and Gated.
#include <array>
#include <type_traits>
#include <vector>

#include "support.hpp"

namespace oracle {
namespace {

using namespace reference;

TEST_CASE("Prelu picks the slope of the row or of the column", "[reference]") {
  const Prelu<double> rows({0.5, 0.25}, actfn::Per::Row);
  const Prelu<double> columns({0.5, 0.25}, actfn::Per::Column);
  STATIC_REQUIRE(
      std::is_same_v<decltype(Prelu(std::vector<float>(), actfn::Per::Row)), Prelu<float>>);
  CHECK(rows(-4, 0, 1) == -2);
  CHECK(columns(-4, 0, 1) == -1);
  CHECK(rows.derivative(-4, 1, 7) == 0.25);
  CHECK(rows.second_derivative(-4, 1, 7) == 0);
  CHECK(rows.backward(-4, 8, 1, 7) == 2);
  CHECK(rows.backward_from_output(-1, 8, 1, 7) == 2);
  CHECK_INVALID_ARGUMENT(Prelu<double>({1, -1}, actfn::Per::Row).backward_from_output(1, 1, 0, 0),
                         "Prelu: backward_from_output");
  CHECK(rows.parameter_derivatives(-4, 1, 7) == std::array{-4.0});
  CHECK_INVALID_ARGUMENT(columns(1, 0, 2), "Prelu: has 2 slopes, so none at index 2");
  CHECK_INVALID_ARGUMENT(Prelu<double>({1, nan}, actfn::Per::Row), "Prelu: each slope");
}

TEST_CASE("Gated follows the product rule", "[reference]") {
  const Gated<HardSwish<double>> gated;  // f(1.5) = 1.125, f' = 1, f'' = 1/3
  CHECK(gated(1.5, 6) == 6.75);
  CHECK(gated.derivative(1.5, 6) == std::array{6.0, 1.125});
  CHECK(gated.backward(1.5, 6, 2) == std::array{12.0, 2.25});
  CHECK(gated.second_derivative(1.5, 6)[0] == std::array{2.0, 1.0});
  CHECK(gated.second_derivative(1.5, 6)[1] == std::array{1.0, 0.0});
}

}  // namespace
}  // namespace oracle
