# How this repository's own programs are compiled. None of it reaches a user's build.

set(ACTFN_ARCH native CACHE STRING "Instruction set: native, sse2, avx2, avx512 or default")
option(ACTFN_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_CXX_STANDARD)
  set(CMAKE_CXX_STANDARD 17)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-march=native ACTFN_HAS_MARCH_NATIVE)
if(ACTFN_HAS_MARCH_NATIVE)
  set(ACTFN_FLAGS_native -march=native)
endif()

# The values of ARCH whose programs run on this machine, narrowest first.
set(ACTFN_HOST_SETS default)
if(ACTFN_X86_64)
  include(CheckCXXSourceRuns)
  if(MSVC)
    # 40 and 41 are PF_AVX2_INSTRUCTIONS_AVAILABLE and PF_AVX512F_INSTRUCTIONS_AVAILABLE.
    set(probe "#include <windows.h>\nint main() { return !IsProcessorFeaturePresent")
    check_cxx_source_runs("${probe}(40); }" ACTFN_HOST_AVX2)
    check_cxx_source_runs("${probe}(41); }" ACTFN_HOST_AVX512)
  else()
    set(probe "int main() { return !__builtin_cpu_supports")
    check_cxx_source_runs("${probe}(\"avx2\"); }" ACTFN_HOST_AVX2)
    check_cxx_source_runs("${probe}(\"avx512vl\"); }" ACTFN_HOST_AVX512)
  endif()
  set(ACTFN_HOST_SETS sse2)
  if(ACTFN_HOST_AVX2)
    list(APPEND ACTFN_HOST_SETS avx2)
  endif()
  if(ACTFN_HOST_AVX512)
    list(APPEND ACTFN_HOST_SETS avx512)
  endif()
  if(NOT ACTFN_HAS_MARCH_NATIVE)
    list(GET ACTFN_HOST_SETS -1 widest_set)
    set(ACTFN_FLAGS_native ${ACTFN_FLAGS_${widest_set}})
  endif()
endif()

# actfn_configure_target(<target> [ARCH <set>]) gives a compiled target actfn, the warnings and the
# flags of an instruction set (ACTFN_ARCH unless given).
function(actfn_configure_target target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" ARCH "")
  if(NOT arg_ARCH)
    set(arg_ARCH ${ACTFN_ARCH})
  endif()
  if(NOT arg_ARCH MATCHES "^(native|sse2|avx2|avx512|default)$")
    message(FATAL_ERROR "'${arg_ARCH}' is not one of native, sse2, avx2, avx512 and default.")
  endif()
  target_link_libraries(${target} PRIVATE actfn::actfn)
  target_compile_options(${target} PRIVATE ${ACTFN_FLAGS_${arg_ARCH}})
  if(MSVC)
    target_compile_options(${target} PRIVATE /bigobj)
  else()
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wconversion -Wshadow)
  endif()
  # g++ 12 reports the undefined registers in its own AVX-512 header, wherever Eigen uses them (GCC
  # bug 105593). The builds for other instruction sets keep these warnings.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13
     AND arg_ARCH MATCHES "native|avx512")
    target_compile_options(${target} PRIVATE -Wno-uninitialized -Wno-maybe-uninitialized)
  endif()
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${ACTFN_WERROR})
endfunction()

# actfn_set_optimisation_level(<level> <target>...) compiles with -O<level>, which takes less time,
# except in a Debug build. It is for code whose speed is not measured.
function(actfn_set_optimisation_level level)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE
      $<$<AND:$<CXX_COMPILER_ID:GNU,Clang,AppleClang>,$<NOT:$<CONFIG:Debug>>>:-O${level}>)
  endforeach()
endfunction()

# actfn_add_program(<target> <source>... [ARCH <set>] [LINK <library>...])
function(actfn_add_program target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" ARCH LINK)
  add_executable(${target} ${arg_UNPARSED_ARGUMENTS})
  if(NOT arg_ARCH)
    set(arg_ARCH ${ACTFN_ARCH})
  endif()
  actfn_configure_target(${target} ARCH ${arg_ARCH})
  target_link_libraries(${target} PRIVATE ${arg_LINK})
endfunction()

# actfn_add_catch_tests(<target> ...) is actfn_add_program with Catch2's main. CTest lists each case
# as "<target>/<name>".
function(actfn_add_catch_tests target)
  actfn_require(Catch2)
  actfn_add_program(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE Catch2::Catch2WithMain)
  if(NOT ACTFN_ARCH MATCHES "native|default" AND NOT ACTFN_ARCH IN_LIST ACTFN_HOST_SETS)
    message(STATUS "This CPU lacks ${ACTFN_ARCH}: ${target} will be built and not run")
    add_test(NAME ${target} COMMAND ${target})
    set_tests_properties(${target} PROPERTIES DISABLED ON)
    return()
  endif()
  if(NOT COMMAND catch_discover_tests)
    find_file(ACTFN_CATCH_MODULE Catch.cmake REQUIRED NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE
              PATHS "${Catch2_DIR}" "${Catch2_SOURCE_DIR}/extras")
    include("${ACTFN_CATCH_MODULE}")
  endif()
  # CTest runs cases in parallel, so idle OpenMP threads must not spin.
  catch_discover_tests(${target} TEST_PREFIX ${target}/ EXTRA_ARGS --rng-seed 1
                       PROPERTIES SKIP_RETURN_CODE 4 ENVIRONMENT OMP_WAIT_POLICY=passive)
endfunction()

# actfn_use_openmp(<target>) turns on the library's threads, if the compiler has OpenMP.
function(actfn_use_openmp target)
  find_package(OpenMP QUIET COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    target_compile_definitions(${target} PRIVATE ACTFN_USE_OPENMP)
    # OpenMP::OpenMP_CXX names the compiler's runtime by path, which conflicts with conda's copy.
    separate_arguments(flags NATIVE_COMMAND "${OpenMP_CXX_FLAGS}")
    target_compile_options(${target} PRIVATE ${flags})
    target_link_options(${target} PUBLIC ${flags})
    # This pass of clang 14 takes time quadratic in the number of functions: minutes, for the tests.
    target_compile_options(${target} PRIVATE
                           "$<$<CXX_COMPILER_ID:Clang>:SHELL:-mllvm --openmp-opt-disable>")
  else()
    message(STATUS "OpenMP was not found: ${target} is built without threads")
  endif()
endfunction()
