# Obtains LibTorch, and the example's ImageMagick and libzip: from CMAKE_PREFIX_PATH, else conda-forge.

set(ACTFN_CONDA_Torch "libtorch=2.9=cpu*" CACHE STRING "The LibTorch to install if none is found")

# What is installed here is found as any other prefix is, but only by the search that follows.
block()
  find_package(Torch QUIET)
  if(NOT Torch_FOUND)
    actfn_conda_install(Torch prefix ${ACTFN_CONDA_Torch})
    list(PREPEND CMAKE_PREFIX_PATH "${prefix}")
    find_package(Torch REQUIRED)
  endif()
  # From conda it needs the C++ runtime beside it, which may be newer than the compiler's.
  target_link_directories(torch INTERFACE "${TORCH_INSTALL_PREFIX}/lib")
  # Later releases need C++20, and do not pass that on to what links them.
  get_target_property(standard torch CXX_STANDARD)
  target_compile_features(torch INTERFACE cxx_std_${standard})
endblock()

block()
  find_package(PkgConfig REQUIRED)
  set(modules "Magick++>=7.1" libzip)
  pkg_check_modules(ACTFN_DEEP_LIBRARIES QUIET IMPORTED_TARGET ${modules})
  if(NOT ACTFN_DEEP_LIBRARIES_FOUND)
    actfn_conda_install(ImageMagick prefix imagemagick=7 libzip=1)
    list(PREPEND CMAKE_PREFIX_PATH "${prefix}")
    pkg_check_modules(ACTFN_DEEP_LIBRARIES REQUIRED IMPORTED_TARGET ${modules})
  endif()
endblock()
