# A user's project. ROUTE says how it gets actfn, and FROM gives the directory, URL or version.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)
enable_testing()

# With -DOWN_EIGEN=<directory> -DOWN_XSIMD=<directory>, it has its own copies of the dependencies.
if(OWN_EIGEN)
  add_library(eigen INTERFACE)
  add_library(Eigen3::Eigen ALIAS eigen)
  target_include_directories(eigen INTERFACE ${OWN_EIGEN})
  add_library(xsimd INTERFACE)
  target_include_directories(xsimd INTERFACE ${OWN_XSIMD})
endif()

if(ROUTE STREQUAL "package")
  find_package(actfn ${FROM} REQUIRED)
  find_package(actfn REQUIRED)  # Larger projects look more than once.
elseif(ROUTE STREQUAL "subdirectory")
  add_subdirectory(${FROM} actfn)
elseif(ROUTE STREQUAL "fetch")
  include(FetchContent)
  FetchContent_Declare(actfn GIT_REPOSITORY ${FROM} GIT_TAG v0.1.0)
  FetchContent_MakeAvailable(actfn)
endif()

if(ACTFN_NO_EIGEN)
  add_executable(app no_eigen.cpp)
else()
  add_executable(app main.cpp)
endif()
target_link_libraries(app PRIVATE actfn::actfn)

add_executable(dispatched EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(dispatched PRIVATE actfn::dispatch)

add_library(layers STATIC EXCLUDE_FROM_ALL layers.cpp)
actfn_dispatch(layers FUNCTORS "Sigmoid<float>" "Silu<Bfloat16>")
actfn_dispatch(layers FUNCTORS "my::Activation" "Transform<my::Cell<>, float, 2, 2>" HEADERS layers.hpp)
# An optimiser must not assume that a loop which is not listed is there.
target_compile_options(layers PRIVATE -O2)
add_executable(listed EXCLUDE_FROM_ALL listed.cpp)
target_link_libraries(listed layers)

# `speed` compares the three builds. It asserts nothing, so it is not one of the tests.
add_executable(speed_plain EXCLUDE_FROM_ALL speed.cpp)
target_link_libraries(speed_plain PRIVATE actfn::actfn)
add_executable(speed_dispatch EXCLUDE_FROM_ALL speed.cpp)
actfn_dispatch(speed_dispatch FUNCTORS "Sigmoid<float>" "Sigmoid<double>" "Tanh<float>" "Relu<float>"
               "Sptlu<float>" "Gelu<float>" "Softmax<float>")
add_executable(speed_native EXCLUDE_FROM_ALL speed.cpp)
target_link_libraries(speed_native PRIVATE actfn::actfn)
target_compile_options(speed_native PRIVATE -march=native)
add_custom_target(speed COMMAND speed_plain COMMAND speed_dispatch COMMAND speed_native USES_TERMINAL)
