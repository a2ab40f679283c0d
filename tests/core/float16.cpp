// The 16-bit types, and calls that mix them with float.
#include "support/slices.hpp"

namespace test::core_float16 {

using namespace actfn;

static_assert(sizeof(Float16) == 2 && sizeof(Bfloat16) == 2);
static_assert(!std::is_convertible_v<float, Float16> && !std::is_convertible_v<Bfloat16, float>);

#ifndef __FAST_MATH__
TEMPLATE_TEST_CASE("Float16 and Bfloat16 convert as Eigen's types do", "", half, bfloat16) {
  using ActfnType = std::conditional_t<std::is_same_v<TestType, half>, Float16, Bfloat16>;
  const auto converts_alike = [](float x) {
    const TestType expected(x);
    if (std::isnan(x)) return std::isnan(static_cast<float>(ActfnType(x)));
    const ActfnType actual(x);
    const float wide[] = {static_cast<float>(actual), widen<float>(expected)};
    return same_bits(&actual, reinterpret_cast<const ActfnType*>(&expected), 1) &&
           same_bits(wide, wide + 1, 1);
  };
  std::size_t mismatch_count = 0;
  // Every value of either format, every tie between two, and the floats adjacent to those.
  for (std::uint32_t high = 0; high < 1U << 20; ++high) {
    for (const std::uint32_t bits : {(high << 12) - 1, high << 12, (high << 12) + 1}) {
      const auto x = Eigen::numext::bit_cast<float>(bits);
      mismatch_count += converts_alike(x) || std::fpclassify(x) == FP_SUBNORMAL ? 0U : 1U;
    }
  }
  CHECK(mismatch_count == 0);
}
#endif

TEST_CASE("all types with the same 16-bit format give the same bits") {
  const auto x = make_normal_values<half>(99, 1);
  std::vector<half> expected(99), actual(99);
  Sigmoid<half>().forward(x, expected);
  Sigmoid<Float16>().forward(reinterpret_cast<const Float16*>(x.data()),
                             reinterpret_cast<Float16*>(actual.data()), 99);
  CHECK(same_bits(actual, expected));
  CHECK(static_cast<float>(Sigmoid<Float16>()(Float16(0))) == 0.5F);
#ifdef __FLT16_MAX__
  auto native_values = convert_elements<simd::CompilersHalf>(x);
  Sigmoid<simd::CompilersHalf>().forward(native_values, native_values);
  CHECK(convert_elements<float>(native_values) == convert_elements<float>(expected));
#endif
  const Eigen::ArrayX<Bfloat16> low = Eigen::ArrayX<Bfloat16>::Constant(2, Bfloat16(-4));
  const Eigen::ArrayX<Bfloat16> scaled = Prelu<Bfloat16>(Floats{1, 0.5}, Per::Row)(low);
  CHECK(static_cast<float>(scaled[1]) == -2);
}

TEST_CASE("bfloat16 logits give float probabilities, and losses in either type") {
  for (const Extents& shape : get_slice_shapes()) {
    if (shape.length == 0) continue;
    INFO(shape.outer << " x " << shape.length << " x " << shape.inner);
    const auto x = convert_elements<Bfloat16>(make_logits<float>(shape, 1));
    Floats expected(x.size()), actual(x.size());
    Softmax<>().forward(convert_elements<float>(x), expected, shape);
    Softmax<Bfloat16>().forward(x, actual, shape);
    CHECK(same_bits(actual, expected));

    const std::vector<std::uint8_t> labels(shape.outer * shape.inner);
    Floats losses(labels.size()), wide(labels.size());
    std::vector<Bfloat16> narrowed(labels.size());
    SoftmaxCrossEntropy<>().forward(convert_elements<float>(x), labels, losses, shape);
    SoftmaxCrossEntropy<Bfloat16>().forward(x, labels, wide, shape);
    SoftmaxCrossEntropy<Bfloat16>().forward(x, labels, narrowed, shape);
    CHECK((same_bits(wide, losses) && same_bits(narrowed, convert_elements<Bfloat16>(losses))));
  }
}

TEST_CASE("16-bit losses are returned as float, so their mean is accurate") {
  using Matrix = Eigen::Matrix<bfloat16, Eigen::Dynamic, Eigen::Dynamic>;
  const Matrix x = Matrix::Zero(100, 20000);
  const Eigen::VectorXi labels = Eigen::VectorXi::Zero(20000);
  CHECK(std::abs(SoftmaxCrossEntropy<bfloat16>(Each::Column)(x, labels).mean() - 4.60517F) < 1e-3F);
  static_assert(
      std::is_same_v<decltype(LogSumExp<half>(Each::Row)(Eigen::MatrixX<half>()))::Scalar, float>);
}

}  // namespace test::core_float16
