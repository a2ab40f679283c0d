// The slice operation that docs/architecture.md shows.
#include <actfn/softmax/slice_functor.hpp>
#include <catch2/catch_test_macros.hpp>
#include <vector>

ACTFN_BEGIN
namespace detail {

template <class T>
struct CenterForward : SliceOperation<T, /*InputCount=*/1, Role::Element, Role::Element> {
  static constexpr const char* get_name() { return "Center"; }
  static constexpr const char* operand_names = "x y";

  void run(SliceBlock& block) const {
    Accumulator<T> sums[2];
    read_chunks(block, [&] {
      const Array<const T> x = get_array<const T>(block, 0);
      run_sum_pass(block, sums, [=](const auto& cursor) {
        const auto element = cursor.load(x);
        return simd::make_pack_array(element, decltype(element)(1));
      });
    });
    Statistic<T> mean;
    for_each_slice_batch<T>(block, [&](std::size_t slice) {
      mean.store(slice, sums[0].load(slice) / max_propagate_nan(sums[1].load(slice), 1));
    });
    write_chunks(block, [&] {
      const Array<const T> x = get_array<const T>(block, 0);
      const Array<T> y = get_array<T>(block, 1);
      const auto body = [=](const auto& cursor, const auto& slice_mean) {
        cursor.store(y, cursor.load(x) - slice_mean);
      };
      run_pass<T>(block, body, mean);
      fill_masked(block, y, /*status=*/mean, /*value=*/T{0});
    });
  }
};

}  // namespace detail

template <class T>
struct Center : detail::SliceFunctor<T, detail::CenterForward<RealOf<T>>, detail::PlainFunctor> {
  using Center::SliceFunctor::SliceFunctor;
  using Operations = core::List<detail::CenterForward<RealOf<T>>>;
};

ACTFN_END

TEST_CASE("the slice operation of the architecture page runs in every layout") {
  const actfn::Extents shapes[] = {{1, 5, 1}, {40, 7, 1}, {300, 51, 1}, {2, 9, 21}, {1, 3001, 2}};
  for (const actfn::Extents& shape : shapes) {
    CAPTURE(shape.outer, shape.length, shape.inner);
    // Each slice has consecutive integers, whose mean is the middle one.
    const std::size_t middle_index = shape.length / 2;
    std::vector<float> x(shape.outer * shape.length * shape.inner);
    std::vector<float> expected(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) {
      const std::size_t index = i / shape.inner % shape.length;
      const std::size_t offset = i / shape.inner / shape.length + i % shape.inner;
      x[i] = static_cast<float>(index + offset);
      expected[i] = static_cast<float>(index) - static_cast<float>(middle_index);
    }
    actfn::Center<float>().forward(x, x, shape);
    CHECK(x == expected);
  }

  const std::size_t valid[] = {2, 0};
  std::vector<float> x = {1, 3, 9, 4, 5, 6};
  actfn::Center<float>().forward(x, x, actfn::Rows{2, 3, 3, valid});
  CHECK(x == std::vector<float>{-1, 1, 0, 0, 0, 0});
}
