#include "support/functor_under_test.hpp"

namespace test {

template <class S>
void check_within_bound(const TestedFunction<S, Wide>& function, const std::vector<S>& x) {
  std::vector<S> actual(x.size());
  std::vector<Wide> expected(x.size());
  function.compute(x.data(), actual.data(), x.size());
  function.compute_reference(x.data(), expected.data(), x.size());
  ErrorStatistics<S, Wide> statistics;
  statistics.add(function, x.data(), actual.data(), expected.data(), x.size());
  char text[200];
  std::snprintf(text, sizeof text, " at %.17Lg: actual %.17Lg, expected %.17Lg",
                statistics.failing_input, statistics.failing_actual, statistics.failing_expected);
  INFO(function.get_name() << text);
  CHECK(statistics.failure_count == 0);
}

template void check_within_bound(const TestedFunction<float, Wide>&, const std::vector<float>&);
template void check_within_bound(const TestedFunction<double, Wide>&, const std::vector<double>&);
template void check_within_bound(const TestedFunction<half, Wide>&, const std::vector<half>&);
template void check_within_bound(const TestedFunction<bfloat16, Wide>&,
                                 const std::vector<bfloat16>&);

}  // namespace test
