// When an elementwise call allocates scratch space.
#include <cfenv>

#include "support/functor_under_test.hpp"

namespace test::runtime_scratch {

using namespace actfn;

TEST_CASE("only a partial overlap allocates, and no call changes the rounding mode") {
  auto x = make_normal_values<float>(5001, 1);
  Floats y(x.size()), d(x.size());
  for (const auto& f : get_functors<float>()) {
    INFO(f.name);
    CHECK(count_allocations([&] {
            f.forward(x.data(), y.data(), x.size());
            f.backward(y.data(), x.data(), y.data(), x.size());
            f.forward_with_derivative(x.data(), y.data(), d.data(), x.size());
          }) == 0);
  }
  CHECK(std::fegetround() == FE_TONEAREST);
  CHECK(count_allocations(
            [&] { get_functors<float>()[0].forward(x.data(), x.data() + 1, 5000); }) == 1);
}

}  // namespace test::runtime_scratch
