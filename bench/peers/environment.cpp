// What the peers must find set before they are first called.
#include <cpuinfo.h>

#include <cstdlib>

namespace {

[[gnu::constructor]] void set_environment() {
  // Their OpenMP runtime would keep an idle thread spinning through the next 200 ms of rows.
  setenv("KMP_BLOCKTIME", "1", 1);

#ifndef __AVX512F__
  // They pick their kernels at run time, and must not use what this build cannot.
  setenv("ONEDNN_MAX_CPU_ISA", "AVX2", 1);  // also the copy of oneDNN inside PyTorch
  setenv("ATEN_CPU_CAPABILITY", "avx2", 1);
  setenv("MKL_ENABLE_INSTRUCTIONS", "AVX2", 1);  // PyTorch's tanh is MKL's
  // XNNPACK has no such setting. It asks cpuinfo, and takes no AVX-512 kernel without this flag.
  cpuinfo_initialize();
  cpuinfo_isa.avx512f = false;
#endif
}

}  // namespace
