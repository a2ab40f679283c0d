// The headers that every test includes. CMake precompiles this one.
#pragma once

#include <actfn/actfn.hpp>
#include <actfn/reference.hpp>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include "support/comparison.hpp"
#include "support/instrumentation.hpp"
#include "support/values.hpp"

namespace test {

/// Skips a test of double's bounds if the references are no more precise than double: where long
/// double is double or, as with Emscripten, its functions are evaluated in double.
template <class S>
void skip_unless_reference_is_wider() {
  const Wide e = std::exp(std::stold("1"));
  if (sizeof(S) == 8 && e == static_cast<Wide>(static_cast<double>(e)))
    SKIP("long double is no more precise than double on this platform");
}

}  // namespace test
