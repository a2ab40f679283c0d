// SLEEF's functions for this build's instruction set, at their loosest bound, in xsimd loops.
#include "peers/loops.hpp"

#include <sleef.h>

#if defined(__AVX512F__)
#define BENCH_SLEEF_FLOAT(name, bound) Sleef_##name##f16_##bound##avx512f
#define BENCH_SLEEF_DOUBLE(name, bound) Sleef_##name##d8_##bound##avx512f
#elif defined(__AVX2__)
#define BENCH_SLEEF_FLOAT(name, bound) Sleef_##name##f8_##bound##avx2
#define BENCH_SLEEF_DOUBLE(name, bound) Sleef_##name##d4_##bound##avx2
#else
#error "The peers are compared on AVX2 and AVX-512 only."
#endif

#define BENCH_SLEEF(name, bound)                                             \
  static Floats name(Floats x) { return BENCH_SLEEF_FLOAT(name, bound)(x); } \
  static Doubles name(Doubles x) { return BENCH_SLEEF_DOUBLE(name, bound)(x); }

namespace bench {
namespace {

using Floats = xsimd::batch<float>;
using Doubles = xsimd::batch<double>;

template <class T>
struct SleefMath : XsimdMathBase<SleefMath<T>, T> {
  BENCH_SLEEF(erf, u10)
  BENCH_SLEEF(exp, u10)
  BENCH_SLEEF(log, u35)
  BENCH_SLEEF(tanh, u35)
};

template <class T>
void add_sleef() {
  smooth_formulas(elementwise_loops<SleefMath<T>, xsimd::batch<T>, T>("SLEEF"));
  add_loops_by_exp<SleefMath<T>, T>("SLEEF");
  add_softmax_loops<SleefMath<T>, xsimd::batch<T>, T>("SLEEF");
}

const Registrar registrar([] {
  add_sleef<float>();
  add_sleef<double>();
  describe("peer SLEEF",
           std::to_string(SLEEF_VERSION_MAJOR) + '.' + std::to_string(SLEEF_VERSION_MINOR));
});

}  // namespace
}  // namespace bench
