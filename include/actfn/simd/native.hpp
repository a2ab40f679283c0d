// Selects the target's primitives.
//
// `simd::native` contains what the target's header defines, and falls back to `simd::portable` for
// every other name. So a new target starts as an empty header, and primitives call each other as
// `native::name`.
#pragma once

#include "actfn/simd/types.hpp"

#if XSIMD_WITH_EMULATED
#include "actfn/simd/emulated.hpp"
#elif XSIMD_WITH_WASM
#include "actfn/simd/wasm.hpp"
#elif defined(__AVX512F__)
#include "actfn/simd/avx512.hpp"
#elif defined(__AVX__)
#include "actfn/simd/avx.hpp"
#elif XSIMD_WITH_SSE2
#include "actfn/simd/sse2.hpp"
#elif XSIMD_WITH_SVE
#include "actfn/simd/sve.hpp"
#elif XSIMD_WITH_NEON64
#include "actfn/simd/neon.hpp"
#endif

ACTFN_BEGIN
namespace simd {
namespace portable {}
namespace native {
using namespace portable;  // NOLINT(google-build-using-namespace)
}
}  // namespace simd
ACTFN_END
