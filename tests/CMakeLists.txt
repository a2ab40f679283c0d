set(ACTFN_TEST_FILES "*.cpp;activations/*.cpp;core/*.cpp;eigen/*.cpp;kernels/*.cpp;runtime/*.cpp;softmax/*.cpp"
    CACHE STRING "Glob patterns, relative to tests/, of the unit tests to build")
option(ACTFN_TEST_PRECOMPILED_KERNELS "Build the unit tests with -O0, against optimised kernels" ON)
set(ACTFN_TEST_UNITY_SIZE 5 CACHE STRING "The most test files in one translation unit")
option(ACTFN_TEST_OPENMP "Test with ACTFN_USE_OPENMP" OFF)
option(ACTFN_TEST_DISPATCH "Link the tests with actfn::dispatch" OFF)
option(ACTFN_TEST_MIXED_FLAGS "Test a program whose files have different -m flags" OFF)
option(ACTFN_TEST_UNOPTIMISED_STACK "Also measure stack usage with -O0" OFF)
set(ACTFN_TEST_ORDERS "" CACHE STRING "Test nested expressions in these orders: ColMajor, RowMajor")
set(ACTFN_TEST_PORT "" CACHE STRING "Add a port's quick checks, which expect this instruction set")
option(ACTFN_TEST_AS_MSVC "With clang, take MSVC's branches and its narrow long double" OFF)

# Files in one translation unit share the instantiations of Eigen, Catch2 and actfn.
function(use_unity_build target)
  if(ACTFN_TEST_UNITY_SIZE GREATER 1)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON
                                               UNITY_BUILD_BATCH_SIZE ${ACTFN_TEST_UNITY_SIZE})
  endif()
endfunction()

# g++ collects garbage only above 768 MB, which saves a tenth of its time.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=786432>)

include_directories(.)
if(ACTFN_TEST_AS_MSVC)
  include_directories(SYSTEM ports/msvc)
  add_library(narrow_long_double OBJECT ports/narrow_long_double.cpp)
  target_compile_options(narrow_long_double PRIVATE -mlong-double-64 -fno-builtin)
  link_libraries(narrow_long_double)
  add_compile_options(-mlong-double-64 -fms-extensions
                      "SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/ports/as_msvc.hpp")
endif()
# At -O1, g++ reports every copy of an Eigen array whose initialisation it has not seen.
if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-O1")
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endif()
if(ACTFN_TEST_PORT)
  add_subdirectory(ports)
endif()

if(ACTFN_TEST_FILES OR ACTFN_TEST_ORDERS)
  add_subdirectory(support)
endif()
if(ACTFN_TEST_FILES)
  include(unit_tests.cmake)
endif()

if(ACTFN_TEST_UNOPTIMISED_STACK AND ACTFN_X86_64)
  actfn_add_catch_tests(actfn_unoptimised_tests runtime/stack.cpp LINK actfn_test_support)
  actfn_set_optimisation_level(0 actfn_unoptimised_tests)
endif()

foreach(order IN LISTS ACTFN_TEST_ORDERS)
  actfn_add_catch_tests(actfn_nested_${order} eigen/nested.cpp LINK actfn_test_support)
  actfn_set_optimisation_level(0 actfn_nested_${order})
  if(order STREQUAL "RowMajor")
    target_compile_definitions(actfn_nested_${order} PRIVATE EIGEN_DEFAULT_TO_ROW_MAJOR)
  endif()
endforeach()

if(ACTFN_BUILD_ORACLE_TESTS)
  file(GLOB sources CONFIGURE_DEPENDS reference/*.cpp verify/*.cpp)
  actfn_require(Boost)
  # These need no vector unit, and with AVX-512 g++ 12.2 miscompiles some lists of constants.
  actfn_add_catch_tests(actfn_oracle_tests ${sources} ARCH default LINK Boost::headers)
  actfn_set_optimisation_level(1 actfn_oracle_tests)
  use_unity_build(actfn_oracle_tests)
  set_source_files_properties(reference/high_precision.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()

if(ACTFN_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(ACTFN_TEST_MIXED_FLAGS AND ACTFN_X86_64)
  add_subdirectory(simd/mixed_flags)
endif()

add_test(NAME docs COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
                           -P ${PROJECT_SOURCE_DIR}/cmake/check_docs.cmake)
