#include "support/functors/instantiate.hpp"

namespace test {

template const std::vector<FunctorUnderTest<double>>& get_functors<double>();

}  // namespace test
