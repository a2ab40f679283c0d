# Installs and adds the peers that are not headers. PyTorch is pinned because later builds of
# libtorch no longer export XNNPACK.

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT ACTFN_X86_64 OR ACTFN_ARCH MATCHES "sse2|default")
  message(FATAL_ERROR "ACTFN_BENCH_PEERS needs Linux on x86-64, built for AVX2 or AVX-512.")
endif()
if(NOT OpenMP_CXX_FOUND)
  message(FATAL_ERROR "ACTFN_BENCH_PEERS needs OpenMP, through which oneDNN is held to one thread.")
endif()
actfn_conda_install(peers prefix onednn sleef pytorch-cpu=2.9)

add_library(bench_libraries INTERFACE IMPORTED)
file(GLOB torch_headers ${prefix}/lib/python3.??/site-packages/torch/include)
target_include_directories(bench_libraries INTERFACE ${prefix}/include
                           ${prefix}/include/torch/csrc/api/include ${torch_headers})
# The prefix's own C++ and OpenMP runtimes, which its libraries need.
foreach(library IN ITEMS torch_cpu c10 dnnl sleef omp stdc++)
  target_link_libraries(bench_libraries INTERFACE ${prefix}/lib/lib${library}.so)
endforeach()

bench_part(peers peers/aten.cpp peers/aten_steps.cpp peers/environment.cpp peers/onednn.cpp
           peers/sleef.cpp peers/xnnpack.cpp LINK bench_libraries)
