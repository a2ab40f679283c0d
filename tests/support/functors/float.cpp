#include "support/functors/instantiate.hpp"

namespace test {

template const std::vector<FunctorUnderTest<float>>& get_functors<float>();

}  // namespace test
