// Includes xsimd so that it has batches of float and of double on any target.
#pragma once

#include "actfn/core/compiler.hpp"

#include <xsimd/config/xsimd_config.hpp>

#if XSIMD_VERSION_MAJOR * 100 + XSIMD_VERSION_MINOR < 1302
#error "actfn needs xsimd 13.2 or later"
#include <actfn needs xsimd 13.2 or later>
#endif

// 32-bit NEON has no double vectors, and xsimd assumes that Emscripten always has SIMD.
#if defined(XSIMD_NO_SUPPORTED_ARCHITECTURE) || (XSIMD_WITH_NEON && !XSIMD_WITH_NEON64) || \
    (XSIMD_WITH_WASM && !defined(__wasm_simd128__))
#ifdef XSIMD_DEFAULT_ARCH
// The user has selected the architecture.
#elif defined(XSIMD_HPP)
#error "This target has no vectors that actfn can use: include actfn's headers before xsimd's"
#include <actfn must be included before xsimd on this target>
#else
#undef XSIMD_NO_SUPPORTED_ARCHITECTURE
#undef XSIMD_WITH_EMULATED
#define XSIMD_WITH_EMULATED 1
#define XSIMD_DEFAULT_ARCH xsimd::emulated<128>
#endif
#endif

// nvcc miscompiles one of xsimd's built-in shuffles, which xsimd omits if this macro is defined.
#if defined(__NVCC__) && !defined(XSIMD_WITH_EMULATED)
#define XSIMD_WITH_EMULATED 0
#endif

// <windows.h> defines `min` and `max` as macros.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max
#include <xsimd/xsimd.hpp>
#pragma pop_macro("max")
#pragma pop_macro("min")
