#include "support/functors/instantiate.hpp"

namespace test {

template const std::vector<FunctorUnderTest<half>>& get_functors<half>();

}  // namespace test
