// The settings for targets without SIMD. portable_arithmetic.hpp documents each one.
#pragma once

#include "actfn/simd/types.hpp"

ACTFN_BEGIN
namespace simd::native {

// The lanes of one batch are already independent dependency chains. Unrolling would only spill.
inline constexpr std::size_t max_unroll_factor = 1;

}  // namespace simd::native
ACTFN_END
