// Activation with user-defined kernels. This file is optimised, because it compiles its own
// kernels.
#include <memory>

#include "support/common.hpp"
#include "support/stack_limit.hpp"

namespace test::user_kernels_tests {

using namespace actfn;
using Eigen::ArrayXf;
using Eigen::ArrayXXf;

/// scale * x^2 for x > 0, with every optional member.
struct SquaredKernel {
  static constexpr const char* name = "Squared";
  float scale = 1;

  template <class Batch>
  Batch value(Batch x) const {
    return parameter_derivatives(x)[0] * scale;
  }
  template <class Batch>
  Batch derivative(Batch x) const {
    return xsimd::max(x, Batch(0)) * (2 * scale);
  }
  template <class Batch>
  Batch second_derivative(Batch x) const {
    return xsimd::select(x > Batch(0), Batch(2 * scale), Batch(0));
  }
  template <class Batch>
  Batch derivative_from_output(Batch y) const {
    return xsimd::sqrt(y * scale) * 2;
  }
  template <class Batch>
  static std::array<Batch, 1> parameter_derivatives(Batch x) {
    return {xsimd::select(x > Batch(0), x * x, Batch(0))};
  }
  std::array<float, 1> parameters() const { return {scale}; }
};

/// For x < 0, returns a NaN with every payload bit set, as xsimd's functions do outside their
/// domain.
struct NanKernel {
  template <class Batch>
  static Batch value(Batch x) {
    const Batch nan = xsimd::bitwise_cast<float>(xsimd::batch<std::uint32_t>(0xffffffff));
    return xsimd::select(x < Batch(0), xsimd::select(x < Batch(-1), nan, xsimd::abs(nan)), x);
  }
  template <class Batch>
  static Batch derivative(Batch x) {
    return value(x);
  }
};

/// Inherits a name, a backward pass and a rounding mode that do not apply to its own formula.
struct ThirdKernel : Relu<float>::KernelType {
  template <class Batch>
  static Batch value(Batch x) {
    return x / 3;
  }
  template <class Batch>
  static Batch derivative(Batch /*x*/) {
    return Batch(0.25);
  }
};

/// Neither kernel may use the second derivative of its base class.
struct InheritedTanhKernel : Tanh<float>::KernelType {};
struct CubicKernel : Tanh<float, Accuracy::Fast>::KernelType {
  template <class Batch>
  static Batch value(Batch x) {
    return x * x * x;
  }
  template <class Batch>
  static Batch second_derivative(Batch x) {
    return x * 6;
  }
};

template <class F>
using SecondDerivativeResult = decltype(std::declval<const F&>().second_derivative(0.F));
static_assert(core::has<SecondDerivativeResult, SinglePeaked<Activation<SquaredKernel>>>);
static_assert(!core::has<SecondDerivativeResult, Activation<NanKernel>> &&
              !core::has<SecondDerivativeResult, Activation<ThirdKernel>> &&
              !core::has<SecondDerivativeResult, Activation<InheritedTanhKernel>> &&
              !core::has<SecondDerivativeResult, SinglePeaked<Activation<ThirdKernel>>>);

/// Move-only, and too large to copy.
struct MoveOnlyKernel {
  const char* name = "Table";
  std::unique_ptr<float> slope = std::make_unique<float>(2);
  std::array<float, 4096> unused{};

  template <class Batch>
  Batch value(Batch x) const {
    return x * Batch(*slope);
  }
  template <class Batch>
  Batch derivative(Batch /*x*/) const {
    return Batch(*slope);
  }
};

/// Copyable, but not trivially, so a call does not copy it.
struct VectorKernel {
  Floats slopes = {3};

  template <class Batch>
  Batch value(Batch x) const {
    return x * Batch(slopes.at(0));
  }
};

#ifndef __FAST_MATH__
TEST_CASE("any NaN from a user-defined kernel stays NaN in bfloat16") {
  const SinglePeaked<Activation<NanKernel, bfloat16>> f;
  std::vector<bfloat16> x(100, bfloat16(-0.5F));
  std::fill_n(x.begin() + 20, 70, bfloat16(-2.F));
  f.forward(x.data(), x.data(), x.size());
  CHECK(std::all_of(x.begin(), x.end(), [](bfloat16 y) { return std::isnan(widen<float>(y)); }));
}
#endif

TEST_CASE("a user-defined kernel supports every call, layout and type") {
  const Activation<SquaredKernel> f(SquaredKernel{4});
  const ArrayXf x = ArrayXf::LinSpaced(301, -150, 150).round();
  const ArrayXf ramp = x.max(0);
  ArrayXf y, d;
  f.forward_with_derivative(x, y, d);
  CHECK((y == 4 * ramp * ramp).all());
  CHECK((d == 8 * ramp).all());
  CHECK((f.second_derivative(x) == 8 * ramp.sign()).all());
  CHECK((x.unaryExpr(f) + f(x.reverse()).reverse() == 2 * y).all());
  CHECK(f.backward_from_output(y, x).isApprox(d * x));
  CHECK(f.parameter_gradients(x, ArrayXf::Ones(301))[0] == 1136275);
  CHECK(f.parameters()[0] == 4);
  CHECK(Activation<SquaredKernel, double>()(3.0) == 9);
  CHECK(Activation<SquaredKernel, half>()(half(3.F)) == half(9.F));
  CHECK(SinglePeaked(f, 1, 2, 3)(2.5F) == 0.5F);
  CHECK((Gated(f)(x, x) == y * x).all());
  CHECK(throws_with_message([&] { f.backward(x, x.head(3)); }, {"Squared"}));
  if (!fast_math) CHECK(f.backward(-1.F, infinity<float>()) == 0);
}

TEST_CASE("a kernel derived from a built-in kernel uses its own formulas") {
  Floats x(300, -3), y(300);
  Activation<ThirdKernel>().forward(x, y);
  CHECK(y == Floats(300, -1));
  Activation<ThirdKernel>().backward(x, x, y);
  CHECK(y == Floats(300, -0.75));
  CHECK(Activation<CubicKernel>().second_derivative(2.F) == 12);
  CHECK(SinglePeaked<Activation<CubicKernel>>().second_derivative(-2.F) == -12);
  CHECK(widen<float>(Activation<ThirdKernel, bfloat16>()(bfloat16(1.F))) ==
        widen<float>(bfloat16(1.F / 3)));
}

TEST_CASE("a large kernel is never copied, and a temporary kernel is kept alive") {
  const Activation<MoveOnlyKernel> f;
  const ArrayXXf x = ArrayXXf::Ones(70, 90);
  const ArrayXf b = x.col(0);
  ArrayXXf y = x, d = x;
  const auto call = [&] {
    y = f(x.colwise() + b);
    d = f.backward(x.abs(), y) + 1;
  };
  CHECK(count_allocations(call) == 0);
  CHECK(measure_stack_usage(call) < stack_limit);
  CHECK(((y == 4).all() && (d == 9).all()));
  const auto kept = Activation<MoveOnlyKernel>()(x);
  const auto gated = Gated(Activation<MoveOnlyKernel>())(x, y);
  CHECK(((kept == 2).all() && (gated == 8).all()));
  CHECK(throws_with_message([&] { f.backward(x, x.topRows(3)); }, {"Table"}));
}

TEST_CASE("the kernel of a const temporary functor is kept alive") {
  const ArrayXf x = ArrayXf::Ones(3);
  Activation<VectorKernel> f;
  Gated<Activation<VectorKernel>> gated;
  const auto plain = static_cast<const Activation<VectorKernel>&&>(f)(x);
  const auto product = static_cast<const Gated<Activation<VectorKernel>>&&>(gated)(x, x);
  f = Activation<VectorKernel>({{5}});
  gated = Gated(f);
  CHECK(((plain == 3).all() && (product == 3).all()));
}

TEST_CASE("a functor derived from a built-in functor may be stateful") {
  struct CountingRelu : Relu<float> {
    float operator()(float /*x*/) const { return (*count)++; }
    float* count;
  };
  float count = 0;
  const ArrayXf x = ArrayXf::Zero(37);
  ArrayXf y = x;
  y = Relu<>()(x.unaryExpr(CountingRelu{{}, &count}));
  CHECK((count == 37 && (y == ArrayXf::LinSpaced(37, 0, 36).round()).all()));
}

/// Adds the last of `Size` offsets.
template <std::size_t Size>
struct OffsetKernel {
  std::array<float, Size> offsets;

  template <class Batch>
  Batch value(Batch x) const {
    return x + offsets.back();
  }
};

template <std::size_t Size>
void check_result_outlives_functor() {
  using Functor = Activation<OffsetKernel<Size>>;
  const ArrayXf x = ArrayXf::Ones(3);
  OffsetKernel<Size> kernel{};
  kernel.offsets.back() = 2;
  std::optional<Functor> f(std::in_place, kernel);
  const auto lazy = (*f)(x);
  // This destroys the first functor, and overwrites its memory.
  f.emplace(OffsetKernel<Size>{});
  CHECK(((lazy == 3).all() && (*f)(1.F) == 1));
}

TEST_CASE("a lazy result outlives a named functor, whatever the size of its kernel") {
  check_result_outlives_functor<32>();
  check_result_outlives_functor<33>();
}

struct CountingKernel {
  static inline std::size_t element_count = 0;

  template <class Batch>
  static Batch value(Batch x) {
    element_count += Batch::size;
    return x;
  }
};

TEST_CASE("a user-defined kernel in the argument of a slice call is evaluated once") {
  const ArrayXf x = ArrayXf::Zero(8192);
  CountingKernel::element_count = 0;
  CHECK(std::abs(LogSumExp<>()(Activation<CountingKernel>()(x)) - std::log(8192.F)) < 1e-5F);
  // A remainder may add a few padded batches.
  CHECK((CountingKernel::element_count >= 8192 && CountingKernel::element_count < 8192 + 256));
}

}  // namespace test::user_kernels_tests
