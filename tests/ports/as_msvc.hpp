// Included first, this makes actfn take MSVC's branches under clang -fms-extensions.
//
// The system's headers and the dependencies need the real compiler's macros, so they come first.
#pragma once

#include <bits/stdc++.h>
#include <intrin.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <xsimd/xsimd.hpp>

#ifndef ACTFN_NO_EIGEN
#include <Eigen/Dense>
#include <unsupported/Eigen/CXX11/Tensor>
#endif
#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#endif

#pragma clang diagnostic ignored "-Wlanguage-extension-token"
#pragma clang diagnostic ignored "-Wkeyword-macro"

#define _MSC_VER 1940
#define _MSVC_LANG 201703L
#define _M_X64 100
#define _CPPUNWIND 1
#ifdef __FAST_MATH__
#define _M_FP_FAST 1
#endif
#ifndef __OPTIMIZE__
#define _DEBUG 1
#define __forceinline inline  // Without optimisation MSVC inlines nothing.
#endif

#undef __GNUC__
#undef __clang__
#undef __x86_64__
#undef __OPTIMIZE__
#undef __FAST_MATH__
#undef __FINITE_MATH_ONLY__
#undef __FLT16_MAX__
#undef __SSE__
#undef __SSE2__
#undef __SSE3__
#undef __SSSE3__
#undef __SSE4_1__
#undef __SSE4_2__
#undef __FMA__
#undef __F16C__
#undef __BMI2__

// MSVC has none of these.
#pragma GCC poison asm __asm__ __attribute__ __builtin_prefetch __atomic_load_n
