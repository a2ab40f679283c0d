// Under -mlong-double-64 the C library still expects its own long double. These stand in for the
// functions that the tests call, so that the suite can run where long double is only a double.
#include <cmath>
#include <cstdlib>

#if __LDBL_MANT_DIG__ == __DBL_MANT_DIG__

#define UNARY(name) \
  extern "C" long double name##l(long double x) noexcept { return name(static_cast<double>(x)); }
#define BINARY(name)                                                      \
  extern "C" long double name##l(long double x, long double y) noexcept { \
    return name(static_cast<double>(x), static_cast<double>(y));          \
  }

UNARY(acos)
UNARY(ceil)
UNARY(cosh)
UNARY(erfc)
UNARY(exp)
UNARY(exp2)
UNARY(expm1)
UNARY(floor)
UNARY(log)
UNARY(log1p)
UNARY(log2)
UNARY(sqrt)
UNARY(tanh)
UNARY(trunc)
BINARY(nextafter)
BINARY(pow)

extern "C" int ilogbl(long double x) noexcept { return ilogb(static_cast<double>(x)); }
extern "C" long double ldexpl(long double x, int exponent) noexcept {
  return ldexp(static_cast<double>(x), exponent);
}
extern "C" long double frexpl(long double x, int* exponent) noexcept {
  return frexp(static_cast<double>(x), exponent);
}
extern "C" long double strtold(const char* text, char** end) noexcept { return strtod(text, end); }

#endif
