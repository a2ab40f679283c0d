// Helpers shared by the tests of actfn::reference and actfn::verify.
#pragma once

#include <actfn/reference.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cfloat>
#include <limits>
#include <stdexcept>
#include <string>
#include <tuple>

namespace oracle {

namespace reference = actfn::reference;
using Catch::Matchers::ContainsSubstring;

inline constexpr double inf = std::numeric_limits<double>::infinity();
inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();

/// The types that are less precise than long double. With MSVC and on Apple silicon it is only a
/// double.
#if LDBL_MANT_DIG > DBL_MANT_DIG
using AuditableTypes = std::tuple<float, double>;
#else
using AuditableTypes = std::tuple<float>;
#endif

/// Calls `visit` with every elementwise reference in `Real`. Each parameter is exact in float.
template <class Real, class Visit>
void for_each_reference(Visit visit) {
  using namespace reference;
  visit(Sigmoid<Real>());
  visit(Tanh<Real>());
  visit(Softsign<Real>());
  visit(SoftCap<Real>(4));
  visit(TanhShrink<Real>());
  visit(Softplus<Real>(4));
  visit(LogSigmoid<Real>());
  visit(Silu<Real>());
  visit(Swish<Real>(2));
  visit(Mish<Real>());
  visit(Gelu<Real>());
  visit(GeluTanh<Real>());
  visit(HardSwish<Real>());
  visit(Exp<Real>());
  visit(Elu<Real>(1.5));
  visit(Celu<Real>(0.5));
  visit(Mpelu<Real>(1.5, 0.25));
  visit(Selu<Real>());
  visit(Identity<Real>());
  visit(Step<Real>());
  visit(Relu<Real>());
  visit(SquaredRelu<Real>());
  visit(Threshold<Real>(1, -2));
  visit(HardShrink<Real>());
  visit(SoftShrink<Real>());
  visit(LeakyRelu<Real>(0.125));
  visit(HardTanh<Real>(-2, 0.5));
  visit(Relu6<Real>());
  visit(HardSigmoid<Real>());
  visit(Srelu<Real>(-1, 0.25, 2, 0.75));
  visit(Sptlu<Real>());
  visit(SinglePeaked(Elu<Real>(), 1, 2, 5));
}

/// The message of the `std::invalid_argument` that `call` throws.
template <class Call>
std::string get_error_message(Call call) {
  try {
    static_cast<void>(call());
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "no error";
}

/// One shared assertion, because each expansion of a Catch2 macro is slow to compile.
inline void check_message(const std::string& message, const char* prefix, const char* substring,
                          const Catch::SourceLineInfo& location) {
  CAPTURE(location);
  CHECK_THAT(message, Catch::Matchers::StartsWith(prefix) && ContainsSubstring(substring));
}

}  // namespace oracle

#define CHECK_INVALID_ARGUMENT(expression, substring)                          \
  oracle::check_message(oracle::get_error_message([&] { return expression; }), \
                        "actfn::", substring, {__FILE__, __LINE__})
#define CHECK_FAILS(verdict, substring) \
  oracle::check_message((verdict).message(), "failed: ", substring, {__FILE__, __LINE__})
#define CHECK_PASSES(verdict, substring) \
  oracle::check_message((verdict).message(), "passed: ", substring, {__FILE__, __LINE__})
