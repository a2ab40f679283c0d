// Calls that are large enough for threads and streaming stores.
#include "support/eigen_assignment.hpp"
#include "support/functor_under_test.hpp"
#include "support/modes.hpp"
#include "support/slice_calls.hpp"

namespace test::runtime_threads {

using namespace actfn;
using Eigen::MatrixXf;
using Eigen::RowVectorXf;

TEMPLATE_TEST_CASE(
    "an elementwise call has the same bits with streaming stores and any thread count", "", float,
    bfloat16) {
  using S = TestType;
  const auto& f = get_functors<S>()[2];
  const auto pattern = make_normal_values<S>(1009, 1);
  std::vector<S> expected(pattern.size());
  f.backward(pattern.data(), pattern.data(), expected.data(), pattern.size());
  std::vector<S> x;
  while (3 * x.size() * sizeof(S) <= ACTFN_STREAMING_BYTES)
    x.insert(x.end(), pattern.begin(), pattern.end());
  for_each_thread_count([&](int thread_count) {
    std::vector<S> y(x.size() + 2);
    f.backward(x.data(), x.data(), y.data() + 1, x.size());
    for (std::size_t i = 0; i < x.size(); i += pattern.size()) {
      if (!same_bits(&y[i + 1], expected.data(), pattern.size()))
        FAIL("from element " << i << " with " << thread_count << " threads");
    }
    CHECK(widen<float>(y.front()) == 0);
    CHECK(widen<float>(y.back()) == 0);
  });
}

TEST_CASE("a slice call has the same bits with streaming stores and any thread count") {
  for (const std::size_t length : {70001U, 10U}) {
    const auto row = make_normal_values<float>(length, 1);
    const Floats expected = run_slice_call(get_slice_calls()[0], row, row, length);
    Floats x;
    while (2 * x.size() * sizeof(float) <= (length > 10 ? ACTFN_STREAMING_BYTES : 1000000))
      x.insert(x.end(), row.begin(), row.end());
    for_each_thread_count([&](int thread_count) {
      const Floats y =
          run_slice_call(get_slice_calls()[0], x, x, Extents{x.size() / length, length, 1});
      for (std::size_t i = 0; i < y.size(); i += length) {
        if (!same_bits(&y[i], expected.data(), length))
          FAIL("from element " << i << " with " << thread_count << " threads");
      }
    });
  }
  const Extents strided{3, 40, 1001};
  const auto x = make_normal_values<float>(count_elements(strided), 1);
  Floats single_threaded;
  for_each_thread_count([&](int thread_count) {
    const Floats y = run_slice_call(get_slice_calls()[0], x, x, strided);
    if (thread_count == 1) single_threaded = y;
    CHECK((same_bits(y, single_threaded) && *std::min_element(y.begin(), y.end()) > 0));
  });
}

TEST_CASE("a matrix with inner size 1 is split among threads correctly") {
  const auto x = make_normal_matrix<RowVectorXf>(1, 100000, 1);
  const MatrixXf dynamic_x = x;
  const Prelu<> prelu(x, Per::Column);
  for_each_thread_count([&](int /*thread_count*/) {
    MatrixXf y;
    CHECK(overwrites_correctly(y, x));
    y = prelu(dynamic_x);
    CHECK(same_bits(y, (x.array() < 0).select(x.cwiseAbs2(), x)));
  });
}

TEST_CASE("every thread uses the caller's floating-point mode, and only during the call") {
  const Floats x(200000, -1e-37F);
  Floats y(x.size());
  for_each_thread_count([&](int thread_count) {
    INFO(thread_count << " threads");
    const auto count_zeros = [&] {
      std::fill(y.begin(), y.end(), 1.F);
      LeakyRelu<>().forward(x, y);
      return std::count_if(y.begin(), y.end(), [](float element) {
        return Eigen::numext::bit_cast<std::uint32_t>(element) << 1 == 0;
      });
    };
    const auto before = count_zeros();
    run_with_flush_to_zero([&] { CHECK(count_zeros() == (can_flush_to_zero ? 200000 : before)); });
    CHECK((count_zeros() == before && before == (fast_math ? 200000 : 0)));
  });
}

}  // namespace test::runtime_threads
