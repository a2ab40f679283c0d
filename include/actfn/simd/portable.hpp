// Includes every primitive: those of the target, and the portable fallback of each.
#pragma once

#include "actfn/simd/portable_arithmetic.hpp"
#include "actfn/simd/portable_float16.hpp"
#include "actfn/simd/portable_memory.hpp"
#include "actfn/simd/portable_shuffle.hpp"
