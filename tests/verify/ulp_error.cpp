// ulp_error on normal, subnormal and non-finite values.
#include <actfn/verify/ulp_error.hpp>
#include <limits>

#include "../reference/support.hpp"
#include "minimal_float16.hpp"

namespace oracle {
namespace {

using actfn::verify::ulp_error;

TEST_CASE("ulp_error counts in the spacing of the result's type at the exact value", "[verify]") {
  CHECK(ulp_error(1.0F, 1.0) == 0);
  CHECK(ulp_error(1.0F + 0x1p-22F, 1) == 2);
  CHECK(ulp_error(1.0 + 0x1p-52, 1.0L) == 1);
  CHECK(ulp_error(-1.0F, -1 - 0x1p-24) == 0.5);
  CHECK(ulp_error(1.0F, 1 - 0x1p-24) == 1);
  CHECK(ulp_error(0x1p-148F, 0.0) == 2);
  CHECK(ulp_error(0.0F, 0x1p-140) == 512);
  CHECK(ulp_error(-0.0, 0.0) == 0);
}

TEST_CASE("ulp_error handles NaN, infinities and overflow", "[verify]") {
  const float infinity = std::numeric_limits<float>::infinity();
  const float largest = std::numeric_limits<float>::max();
  CHECK(ulp_error(nan, nan) == 0);
  CHECK(ulp_error(nan, 1.0) == inf);
  CHECK(ulp_error(1.0, nan) == inf);
  CHECK(ulp_error(inf, inf) == 0);
  CHECK(ulp_error(-inf, inf) == inf);
  CHECK(ulp_error(1.0, inf) == inf);
  CHECK(ulp_error(infinity, 1e39) == 0);
  CHECK(ulp_error(infinity, -1e39) == inf);
  CHECK(ulp_error(infinity, double{largest}) == inf);
  CHECK(ulp_error(largest, 0x1p128) == 1);
}

TEST_CASE("ulp_error distinguishes half from bfloat16 by their conversions", "[verify]") {
  CHECK(ulp_error(Half(1), 1 + 0x1p-10) == 1);
  CHECK(ulp_error(Bfloat(1), 1 + 0x1p-7) == 1);
  CHECK(ulp_error(Half(0), 0x1p-24) == 1);
  CHECK(ulp_error(Bfloat(0), 0x1p-133) == 1);
  CHECK(ulp_error(Half(1e9F), 65520) == 0);
  CHECK(ulp_error(Half(1e9F), 65519) == inf);
  CHECK(ulp_error(Bfloat(3.4e38F), 0x1.ffp127) == 0);
  CHECK(ulp_error(Bfloat(3.4e38F), 0x1.fep127) == inf);
  CHECK_INVALID_ARGUMENT(ulp_error(MinimalFloat16<9>(1), 1), "must be IEEE half or bfloat16");
}

}  // namespace
}  // namespace oracle
