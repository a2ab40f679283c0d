// A thread's floating-point environment: its rounding mode and its flush-to-zero settings.
#pragma once

#include <cfenv>

#include "actfn/simd/target.hpp"

// MinGW's fesetenv does not restore the control register of SSE.
#if defined(__MINGW32__) && XSIMD_WITH_SSE2
#define ACTFN_SAVES_CSR
#endif

ACTFN_BEGIN
namespace simd {

class FloatEnvironment {
 public:
  /// Captures the environment of the calling thread.
  FloatEnvironment() { std::fegetenv(&environment_); }

  /// Installs the captured environment in the calling thread.
  void install() const {
    std::fesetenv(&environment_);
#ifdef ACTFN_SAVES_CSR
    _mm_setcsr(control_);
#endif
  }

 private:
  std::fenv_t environment_{};
#ifdef ACTFN_SAVES_CSR
  unsigned control_ = _mm_getcsr();
#endif
};

}  // namespace simd
ACTFN_END
