#include "support/functors/instantiate.hpp"

namespace test {

template const std::vector<FunctorUnderTest<bfloat16>>& get_functors<bfloat16>();

}  // namespace test
