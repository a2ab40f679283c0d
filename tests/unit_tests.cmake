# The unit tests, as two programs:
#   actfn_tests             most files. They are compiled with -O0, and call actfn_test_kernels.
#   actfn_optimised_tests   the files that compile their own kernels, with the build type's flags.
# In one program, the linker could replace an optimised inline function with an unoptimised copy.

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ACTFN_TEST_FILES})
list(REMOVE_ITEM sources eigen/nested.cpp)
if(NOT sources)
  message(FATAL_ERROR "ACTFN_TEST_FILES matches no unit test in tests/, got '${ACTFN_TEST_FILES}'.")
endif()
set(optimised_pattern "^(transform|user_kernels|kernels/inlined_.*|kernels/slice_operation|runtime/stack)[.]cpp$")
set(optimised_sources ${sources})
list(FILTER optimised_sources INCLUDE REGEX ${optimised_pattern})
list(FILTER sources EXCLUDE REGEX ${optimised_pattern})

function(add_unit_tests target)
  actfn_add_catch_tests(${target} ${ARGN} LINK actfn_test_support)
  target_compile_definitions(${target} PRIVATE ACTFN_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  if(ACTFN_TEST_OPENMP)
    actfn_use_openmp(${target})
  endif()
  if(ACTFN_TEST_DISPATCH)
    target_link_libraries(${target} PRIVATE actfn::dispatch)
  endif()
endfunction()

if(optimised_sources)
  add_unit_tests(actfn_optimised_tests ${optimised_sources})
  # Without Eigen it has an inline namespace of its own, so it need not be optimised.
  set_source_files_properties(kernels/slice_operation.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
    COMPILE_DEFINITIONS ACTFN_NO_EIGEN COMPILE_OPTIONS $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
  # By default they stay separate, since each takes as long to rebuild as five other files.
  if(ACTFN_TEST_UNITY_SIZE GREATER 5)
    use_unity_build(actfn_optimised_tests)
  endif()
endif()
if(sources)
  file(GLOB functor_sources support/functors/*.cpp)
  # In one translation unit with the sanitizers, these would need over 5 GB.
  set_source_files_properties(${functor_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  add_unit_tests(actfn_tests ${functor_sources} support/functor_under_test.cpp ${sources})
  use_unity_build(actfn_tests)
  if(ACTFN_TEST_DISPATCH AND ACTFN_X86_64)
    add_subdirectory(runtime/dispatch)
  elseif(ACTFN_TEST_PRECOMPILED_KERNELS)
    add_subdirectory(precompiled)
    target_link_libraries(actfn_tests PRIVATE actfn_test_kernels)
    actfn_set_optimisation_level(0 actfn_tests)
    # The other two optimised files keep the build type's -O3.
    if(NOT MSVC)
      set_source_files_properties(transform.cpp user_kernels.cpp kernels/inlined_expressions.cpp
                                  PROPERTIES COMPILE_OPTIONS -O2)
    endif()
    # Unoptimised, clang negates a NaN in fnma, so scalar calls would not have the kernels' bits.
    if(CMAKE_CXX_COMPILER_ID MATCHES "Clang" AND NOT MSVC)
      set_source_files_properties(support/functors/bfloat16.cpp PROPERTIES
                                  COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
    endif()
    # Not for optimised files: g++ 12 drops the diagnostic pragmas of a precompiled header.
    target_precompile_headers(actfn_tests PRIVATE support/common.hpp)
  endif()
endif()
