set(ACTFN_BENCH_SOURCES "" CACHE STRING "Your own source files, which add kernels to the benchmark")
set(ACTFN_BENCH_FUNCTIONS "" CACHE STRING "Compile only these functions, such as Sigmoid,Softmax")
set(ACTFN_BENCH_ARGS "" CACHE STRING "The flags that the target run_bench passes")

actfn_require(benchmark CLI11)
find_package(OpenMP QUIET COMPONENTS CXX)

# bench_part(<name> <source>... [TYPES <type>...] [DEFINE <macro>...] [LINK <library>...])
# compiles the sources, once for each of TYPES if given, and appends the targets to `parts`.
function(bench_part name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "TYPES;DEFINE;LINK")
  if(NOT arg_TYPES)
    set(arg_TYPES void)
  endif()
  foreach(type IN LISTS arg_TYPES)
    string(REGEX REPLACE "_void$|Eigen::" "" target bench_${name}_${type})
    add_library(${target} OBJECT EXCLUDE_FROM_ALL ${arg_UNPARSED_ARGUMENTS})
    actfn_configure_target(${target})
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/bench
                                                 ${PROJECT_SOURCE_DIR}/tests)
    target_compile_definitions(${target} PRIVATE BENCH_TYPE=${type} ${arg_DEFINE})
    target_link_libraries(${target} PRIVATE ${arg_LINK})
    list(APPEND parts ${target})
  endforeach()
  set(parts ${parts} PARENT_SCOPE)
endfunction()

cmake_host_system_information(RESULT cpu QUERY PROCESSOR_DESCRIPTION)
foreach(configuration IN ITEMS "${CMAKE_BUILD_TYPE}" ${CMAKE_CONFIGURATION_TYPES})
  string(TOUPPER "${configuration}" suffix)
  string(JOIN " " flags ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${suffix}} ${ACTFN_FLAGS_${ACTFN_ARCH}})
  configure_file(harness/build.hpp.in generated/${configuration}/build.hpp)
endforeach()

bench_part(harness harness/check.cpp harness/data.cpp harness/main.cpp harness/operations.cpp
           harness/registry.cpp harness/select.cpp harness/steps.cpp harness/suites.cpp
           harness/table.cpp
           LINK benchmark::benchmark CLI11::CLI11)
target_include_directories(bench_harness PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated/$<CONFIG>)
# These only set up, and take most of the harness's time to compile.
set_source_files_properties(harness/select.cpp harness/steps.cpp harness/suites.cpp PROPERTIES
                            COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O1>)

set(types float double Eigen::bfloat16 Eigen::half)
set(functions "ACTFN_BENCH_FUNCTIONS=\"${ACTFN_BENCH_FUNCTIONS}\"")
bench_part(ours ours/elementwise.cpp ours/softmax.cpp TYPES ${types} DEFINE ${functions})
bench_part(ours ours/forms.cpp ours/fused.cpp ours/interfaces.cpp ours/two_input.cpp
           DEFINE ${functions})
if(NOT ACTFN_BENCH_FUNCTIONS OR ACTFN_BENCH_FUNCTIONS MATCHES steps)
  bench_part(steps ours/steps.cpp peers/eigen_steps.cpp)
endif()
if(NOT ACTFN_BENCH_FUNCTIONS OR ACTFN_BENCH_FUNCTIONS MATCHES hosted)
  bench_part(hosted ours/hosted.cpp)
endif()
if(OpenMP_CXX_FOUND)
  bench_part(threads ours/threads.cpp DEFINE ${functions})
  actfn_use_openmp(bench_threads)
  actfn_use_openmp(bench_harness)
endif()

bench_part(eigen peers/eigen.cpp TYPES ${types})
bench_part(plain peers/eigen_softmax.cpp peers/plain.cpp)
bench_part(second ours/second.cpp peers/eigen_second.cpp DEFINE ${functions})
if(ACTFN_BENCH_PEERS)
  include(peers/peers.cmake)
endif()

actfn_add_program(actfn_bench ${ACTFN_BENCH_SOURCES} LINK ${parts})
target_include_directories(actfn_bench PRIVATE .)
set_target_properties(actfn_bench PROPERTIES EXCLUDE_FROM_ALL ON)

separate_arguments(arguments NATIVE_COMMAND "${ACTFN_BENCH_ARGS}")
add_custom_target(run_bench actfn_bench --benchmark_out=${CMAKE_BINARY_DIR}/bench.json ${arguments}
                  USES_TERMINAL VERBATIM)

add_subdirectory(tests)
