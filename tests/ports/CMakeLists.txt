# The quick checks of one port. ACTFN_TEST_PORT is the instruction set that it must report.
actfn_add_program(smoke smoke.cpp)
target_compile_definitions(smoke PRIVATE EIGEN_DEFAULT_DENSE_INDEX_TYPE=int)
add_test(NAME smoke COMMAND smoke ${ACTFN_TEST_PORT})

if(WIN32 AND ACTFN_TEST_PORT STREQUAL "sse2")
  add_library(hostile_macros OBJECT hostile_macros.cpp)
  actfn_configure_target(hostile_macros)
endif()

# Dispatch where there are no weak references. The kernels are in a library, as a user's would be.
if((WIN32 AND ACTFN_TEST_PORT STREQUAL "sse2") OR ACTFN_TEST_AS_MSVC)
  add_library(listed_kernels STATIC)
  actfn_dispatch(listed_kernels FUNCTORS "Sigmoid<float>")
  actfn_add_program(widened widened.cpp ARCH sse2 LINK listed_kernels)
  list(GET ACTFN_HOST_SETS -1 widest)
  add_test(NAME widened COMMAND widened ${widest})
  find_program(ACTFN_QEMU_X86_64 qemu-x86_64)
  if(ACTFN_QEMU_X86_64 AND NOT WIN32)
    add_test(NAME widened_without_avx COMMAND ${ACTFN_QEMU_X86_64} -cpu qemu64 $<TARGET_FILE:widened> sse2)
  endif()
endif()

# A file for SVE of any width is linked first, and lends none of its code to a core without SVE.
if(ACTFN_TEST_PORT STREQUAL "sve")
  add_library(scalable OBJECT ../simd/mixed_flags/part.cpp)
  actfn_configure_target(scalable)
  target_compile_options(scalable PRIVATE -O3 -msve-vector-bits=scalable)
  add_library(plain OBJECT smoke.cpp)
  actfn_configure_target(plain)
  target_compile_options(plain PRIVATE -march=armv8-a -msve-vector-bits=scalable)
  actfn_add_program(mixed_arm $<TARGET_OBJECTS:scalable> $<TARGET_OBJECTS:plain>)
  add_test(NAME mixed_arm
           COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} -cpu cortex-a53 $<TARGET_FILE:mixed_arm> neon)
endif()
