# Obtains each dependency: an installed package that fits, else conda-forge, else a pinned release.

include(${CMAKE_CURRENT_LIST_DIR}/find.cmake)

# actfn_require(<package>...) makes each package's target usable in the calling directory.
# -DACTFN_CONDA_<package>=<spec> and -DACTFN_URL_<package>=<archive> replace a pin below, and
# -DACTFN_IGNORE_INSTALLED=<packages> uses the pin whatever is installed. A pinned archive must
# have its SHA256; one that ACTFN_URL_<package> names is taken as it is.
function(actfn_require)
  set(ACTFN_MINIMUM_Catch2 3.4)
  set(ACTFN_MINIMUM_benchmark 1.9)
  set(ACTFN_MINIMUM_CLI11 2.1)
  # HEADERS marks a header-only release, whose own CMake project (tests, options) is not run.
  set(Eigen3 TARGET Eigen3::Eigen CONDA eigen=5.0 HEADERS .
      URL https://gitlab.com/libeigen/eigen/-/archive/5.0.1/eigen-5.0.1.tar.gz
      SHA256 e9c326dc8c05cd1e044c71f30f1b2e34a6161a3b6ecf445d56b53ff1669e3dec)
  set(xsimd TARGET xsimd CONDA xsimd=14.2 HEADERS include
      URL https://github.com/xtensor-stack/xsimd/archive/14.2.0.tar.gz
      SHA256 21e841ab684b05331e81e7f782431753a029ef7b7d9d6d3ddab837e7782a40ee)
  set(CLI11 TARGET CLI11::CLI11 CONDA cli11=2 HEADERS include
      URL https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.5.0.tar.gz
      SHA256 17e02b4cddc2fa348e5dbdbb582c59a3486fa2b2433e70a0c3bacb871334fd55)
  set(Boost TARGET Boost::headers CONDA libboost-headers HEADERS .
      URL https://archives.boost.io/release/1.86.0/source/boost_1_86_0.tar.bz2
      SHA256 1bed88e40401b2cb7a1f76d4bab499e352fa4d0c5f31c0dbae64e24d34d7513b)
  set(Catch2 TARGET Catch2::Catch2WithMain CONDA catch2=3.16
      URL https://github.com/catchorg/Catch2/archive/refs/tags/v3.7.1.tar.gz
      SHA256 c991b247a1a0d7bb9c39aa35faf0fe9e19764213f28ffba3109388e62ee0269c)
  set(benchmark TARGET benchmark::benchmark CONDA benchmark=1.9
      URL https://github.com/google/benchmark/archive/refs/tags/v1.9.5.tar.gz
      SHA256 9631341c82bac4a288bef951f8b26b41f69021794184ece969f8473977eaa340)
  set(ZLIB TARGET ZLIB::ZLIB CONDA zlib
      URL https://github.com/madler/zlib/archive/refs/tags/v1.3.1.tar.gz
      SHA256 17e88863f3600672ab49182f217281b6fc4d3c762bde361935e436a95214d05c)

  foreach(package IN LISTS ARGN)
    cmake_parse_arguments(pin "" "TARGET;CONDA;HEADERS;URL;SHA256" "" ${${package}})
    foreach(key IN ITEMS CONDA URL)
      if(ACTFN_${key}_${package})
        set(pin_${key} "${ACTFN_${key}_${package}}")
      endif()
    endforeach()
    if(ACTFN_URL_${package})
      set(pin_SHA256 "")
    endif()

    if(NOT actfn_IS_TOP_LEVEL AND NOT TARGET ${pin_TARGET} AND NOT ACTFN_HEADERS_${package})
      cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]]
                                CALL _actfn_warn_of_second_copy ${package} ${pin_TARGET})")
    endif()

    set(problem "ACTFN_IGNORE_INSTALLED names ${package}.")
    if(TARGET ${pin_TARGET} OR NOT package IN_LIST ACTFN_IGNORE_INSTALLED)
      _actfn_find_installed(${package} ${pin_TARGET} problem)
    endif()
    if(problem AND TARGET ${pin_TARGET})
      message(FATAL_ERROR "${problem}")
    endif()
    # conda's compiled libraries are for this machine, so a cross build can use only its headers.
    if(problem AND ACTFN_CONDA AND actfn_IS_TOP_LEVEL AND (pin_HEADERS OR NOT CMAKE_CROSSCOMPILING))
      actfn_conda_install(${package} prefix ${pin_CONDA})
      list(PREPEND CMAKE_PREFIX_PATH "${prefix}")
      _actfn_find_installed(${package} ${pin_TARGET} problem)
    endif()
    if(problem)
      _actfn_fetch(${package} ${pin_TARGET} "${pin_URL}" "${pin_SHA256}" "${pin_HEADERS}"
                   "${problem}")
    endif()

    # A library from conda needs the C++ runtime beside it, which may be newer than the compiler's.
    _actfn_get_conda_prefix(${package} prefix ${pin_CONDA})
    cmake_path(IS_PREFIX prefix "${${package}_DIR}" from_conda)
    if(from_conda AND NOT pin_HEADERS)
      target_link_directories(${pin_TARGET} INTERFACE "${prefix}/lib")
    endif()
  endforeach()
endfunction()

if(actfn_IS_TOP_LEVEL)
  find_program(ACTFN_CONDA NAMES micromamba mamba conda
               DOC "Installs missing dependencies into the build directory; OFF fetches their sources")
endif()

# Each list of specs has its own prefix, so build trees can share one ACTFN_CONDA_DIRECTORY.
function(_actfn_get_conda_prefix name result)
  if(NOT ACTFN_CONDA_DIRECTORY)
    set(ACTFN_CONDA_DIRECTORY "${actfn_BINARY_DIR}/_conda")
  endif()
  string(MD5 hash "${ARGN}")
  string(SUBSTRING ${hash} 0 8 hash)
  set(${result} "${ACTFN_CONDA_DIRECTORY}/${name}-${hash}" PARENT_SCOPE)
endfunction()

# actfn_conda_install(<name> <prefix> <spec>...) installs conda-forge packages, once, and sets
# <prefix> to their directory.
function(actfn_conda_install name prefix)
  _actfn_get_conda_prefix(${name} directory ${ARGN})
  set(${prefix} "${directory}" PARENT_SCOPE)
  file(LOCK "${directory}.lock" GUARD FUNCTION)  # Another build tree may be installing it.
  if(EXISTS "${directory}/actfn.done")
    return()
  endif()
  list(JOIN ARGN " " specs)
  if(NOT ACTFN_CONDA)
    message(FATAL_ERROR "Installing ${specs} needs micromamba, mamba or conda on the PATH.")
  endif()
  message(STATUS "Installing ${specs} from conda-forge into ${directory}")
  file(REMOVE_RECURSE "${directory}")
  execute_process(
    COMMAND "${ACTFN_CONDA}" create --yes --prefix "${directory}" --override-channels
            --channel conda-forge ${ARGN}
    RESULT_VARIABLE failed OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(failed)
    message(NOTICE "${log}")
    message(FATAL_ERROR "${ACTFN_CONDA} could not install ${specs} (its output is above). Install "
                        "${name} yourself and add its prefix to CMAKE_PREFIX_PATH, or configure "
                        "with -DACTFN_CONDA=OFF to download the sources.")
  endif()
  file(TOUCH "${directory}/actfn.done")
endfunction()

function(_actfn_find_installed package target result)
  set(problem "")
  # These two are often installed with no CMake package file.
  if(package STREQUAL "ZLIB")
    find_package(ZLIB QUIET)
  elseif(package STREQUAL "Boost")
    find_path(ACTFN_BOOST_HEADERS boost/multiprecision/cpp_bin_float.hpp)
    if(ACTFN_BOOST_HEADERS AND NOT TARGET ${target})
      _actfn_import_headers(${target} "${ACTFN_BOOST_HEADERS}")
    endif()
  else()
    actfn_find(${package} ${target} problem)
  endif()
  if(NOT problem AND NOT TARGET ${target})
    set(problem "actfn needs ${package}: none was found.")
  endif()
  set(${result} "${problem}" PARENT_SCOPE)
endfunction()

# Runs when the whole project has been read. <target> did not exist when actfn chose its own copy.
function(_actfn_warn_of_second_copy package target)
  if(TARGET ${target})
    get_target_property(imported ${target} IMPORTED)
    if(NOT imported)
      message(WARNING "This project defines ${target} after actfn has chosen another copy of "
                      "${package}, so a program may mix the two. Define it before you add actfn, "
                      "or set ACTFN_HEADERS_${package} to its include directory.")
    endif()
  endif()
endfunction()

function(_actfn_fetch package target url sha256 headers problem)
  # FetchContent's own download would fail without saying what to do about it.
  string(MD5 request "${url}${sha256}")
  cmake_path(GET url FILENAME file)
  set(archive "${actfn_BINARY_DIR}/_downloads/${request}-${file}")
  if(NOT EXISTS "${archive}")
    message(STATUS "${problem} Downloading ${url}")
    file(DOWNLOAD "${url}" "${archive}.part" STATUS status TLS_VERIFY ON INACTIVITY_TIMEOUT 60)
    list(POP_FRONT status failed)
    set(fault "")
    if(failed)
      set(fault "Downloading ${url} failed: ${status}.")
    elseif(NOT sha256 STREQUAL "")
      file(SHA256 "${archive}.part" found)
      if(NOT found STREQUAL sha256)
        set(fault "The download of ${url} has the wrong checksum, and was deleted: its SHA-256 is "
                  "${found}, not ${sha256}.")
      endif()
    endif()
    if(fault)
      file(REMOVE "${archive}.part")
      message(FATAL_ERROR "${problem} " ${fault} " Install ${package} and add its prefix to "
                          "CMAKE_PREFIX_PATH, or name a copy of that archive that you trust with "
                          "-DACTFN_URL_${package}=file:///path/to/${file}.")
    endif()
    file(RENAME "${archive}.part" "${archive}")
  endif()

  include(FetchContent)
  string(TOLOWER actfn_${package} name)
  # A SOURCE_SUBDIR that does not exist makes FetchContent unpack the release and no more.
  FetchContent_Declare(${name} URL "${archive}" SOURCE_SUBDIR no-project)
  FetchContent_MakeAvailable(${name})
  if(headers)
    _actfn_import_headers(${target} "${${name}_SOURCE_DIR}/${headers}")
    return()
  endif()
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  foreach(option IN ITEMS BENCHMARK_ENABLE_TESTING BENCHMARK_ENABLE_WERROR ZLIB_BUILD_EXAMPLES)
    set(${option} OFF)
  endforeach()
  add_subdirectory("${${name}_SOURCE_DIR}" "${${name}_BINARY_DIR}" EXCLUDE_FROM_ALL SYSTEM)
  if(package STREQUAL "ZLIB")
    add_library(${target} ALIAS zlibstatic)
  elseif(package STREQUAL "Catch2")
    # Its hundred files take minutes when compiled one by one.
    set_target_properties(Catch2 PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_compile_options(Catch2 PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O1>)
  endif()
endfunction()
