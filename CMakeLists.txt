cmake_minimum_required(VERSION 3.25)

set(version_header ${CMAKE_CURRENT_SOURCE_DIR}/include/actfn/core/version.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${version_header})
file(STRINGS ${version_header} version REGEX "^#define ACTFN_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM version REPLACE ".* " "")
list(JOIN version . version)
project(actfn VERSION ${version} LANGUAGES CXX
        DESCRIPTION "Activation functions and their derivatives on xsimd and Eigen")

include(cmake/dependencies.cmake)
actfn_require(Eigen3 xsimd)

add_library(actfn INTERFACE)
add_library(actfn::actfn ALIAS actfn)
target_compile_features(actfn INTERFACE cxx_std_17)
target_include_directories(actfn INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# The installed package finds these two for itself, in cmake/actfnConfig.cmake.in.
target_link_libraries(actfn INTERFACE $<BUILD_INTERFACE:Eigen3::Eigen> $<BUILD_INTERFACE:xsimd>)

include(cmake/dispatch.cmake)
actfn_add_dispatch(${PROJECT_SOURCE_DIR}/include)

if(PROJECT_IS_TOP_LEVEL OR ACTFN_INSTALL)
  include(cmake/install.cmake)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(actfn PROPERTIES SYSTEM ON)
  return()
endif()

option(ACTFN_BUILD_EXAMPLES "Build the demo and the examples" OFF)
option(ACTFN_BUILD_BENCH "Build the benchmark" OFF)
option(ACTFN_BENCH_PEERS "Add oneDNN, PyTorch, XNNPACK and SLEEF to the benchmark" OFF)
option(ACTFN_BUILD_TOOLS "Build the proof of the error bounds and the other tools" OFF)
option(ACTFN_BUILD_TESTS "Build the library's tests" OFF)
option(ACTFN_BUILD_ORACLE_TESTS "Also test the references against Boost.Multiprecision" OFF)
option(ACTFN_TEST_PACKAGING "Test each way of using actfn from another project" OFF)

include(cmake/programs.cmake)
enable_testing()
foreach(folder IN ITEMS examples bench tools tests)
  string(TOUPPER ${folder} part)
  if(ACTFN_BUILD_${part})
    add_subdirectory(${folder})
  endif()
endforeach()
if(ACTFN_TEST_PACKAGING)
  add_subdirectory(tests/packaging)
endif()
