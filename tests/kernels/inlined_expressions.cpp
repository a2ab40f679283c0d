// Kernels that are inlined into Eigen's loops, and expressions that are inlined into the kernel's.
// This file is optimised, because the optimiser must not change their bits.
#include "support/common.hpp"

namespace test::kernels_inlined_expressions {

using namespace actfn;
using namespace Eigen;

TEMPLATE_TEST_CASE("nested calls, unaryExpr and fixed sizes match a direct assignment", "", ArrayXf,
                   Array4f, (Array<float, 24, 1>), Array2d, (Array<double, 1, 19>),
                   (Array<half, 40, 1>), (Array<bfloat16, Dynamic, 1>)) {
  using A = TestType;
  using S = typename A::Scalar;
  const Index rows = A::RowsAtCompileTime == Dynamic ? 77 : A::RowsAtCompileTime;
  const auto a = make_normal_matrix<A>(rows, A::ColsAtCompileTime, 1);
  const auto c = make_normal_matrix<A>(rows, A::ColsAtCompileTime, 2);
  const Silu<S> silu;
  const A product = a * c;
  const A y = silu(product);
  const A dx = silu.backward(a, c);
  A nested = a;
  CHECK(count_allocations([&] { nested = silu(a * c) + c; }) == 0);
  CHECK(forms_agree(nested, y + c));
  CHECK(forms_agree(product.unaryExpr(silu), y));
  CHECK(forms_agree(silu.backward(a, c) - c, dx - c));
  CHECK(forms_agree(silu(product(1)), y(1)));
  static_assert(int{internal::functor_traits<Silu<S>>::PacketAccess} ==
                int{internal::packet_traits<S>::Vectorizable});
}

TEMPLATE_TEST_CASE("an expression matches its evaluated copy, with any overlap", "", float, double,
                   bfloat16) {
  using Vector = Eigen::ArrayX<TestType>;
  const Sigmoid<TestType> f;
  const auto three = narrow<TestType>(3);
  for (const Index n : {0, 1, 7, 16, 63, 64, 65, 127, 128, 200, 1031}) {
    const auto original = make_normal_matrix<Vector>(n + 2, 1, 1);
    const auto dy = make_normal_matrix<Vector>(n, 1, 2);
    const Vector x = original.segment(1, n) * three;
    const Vector scaled_dy = dy * three;
    const Vector y = f(x);
    const Vector dx = f.backward(x, scaled_dy);
    for (const Index output_offset : {0, 1, 2}) {
      INFO(n << " elements, written from " << output_offset);
      Vector buffer = original;
      buffer.segment(output_offset, n) = f(buffer.segment(1, n) * three);
      REQUIRE(forms_agree(buffer.segment(output_offset, n), y));
      buffer = original;
      buffer.segment(output_offset, n) = f.backward(buffer.segment(1, n) * three, dy * three);
      REQUIRE(forms_agree(buffer.segment(output_offset, n), dx));
    }
  }
}

}  // namespace test::kernels_inlined_expressions
