# Finding an installed package by its lowest usable version. Installed with actfn.

set(ACTFN_MINIMUM_Eigen3 3.4)
set(ACTFN_MINIMUM_xsimd 13.2)

# actfn_find(<package> <target> <problem>)
# Loads the first <package> on the search path that has ACTFN_MINIMUM_<package> or any later
# version, unless <target> exists or ACTFN_HEADERS_<package> names a directory to take instead.
# <problem> is set to "" on success, else to a sentence.
#
# find_package(Eigen3 3.4) refuses Eigen 5 and a version range refuses Eigen 3.4; xsimd does the
# same. So this lists the candidates, by asking for a version that none has, and then chooses.
function(actfn_find package target problem)
  set(minimum ${ACTFN_MINIMUM_${package}})
  set(${problem} "" PARENT_SCOPE)
  if(TARGET ${target})
    if(NOT ${package}_VERSION OR ${package}_VERSION VERSION_GREATER_EQUAL minimum)
      return()
    endif()
    set(seen "this project uses ${${package}_VERSION}")
  elseif(ACTFN_HEADERS_${package})
    _actfn_take_headers(${package} ${target} "${ACTFN_HEADERS_${package}}")
    return()
  else()
    set(chosen "${${package}_DIR}")
    find_package(${package} 0.0.0 EXACT CONFIG QUIET)
    if(TARGET ${target})  # A dependency provider answered, whatever the version asked for.
      return()
    endif()
    set_property(CACHE ${package}_DIR PROPERTY VALUE "${chosen}")
    set(seen "none was found")
    foreach(version config IN ZIP_LISTS ${package}_CONSIDERED_VERSIONS ${package}_CONSIDERED_CONFIGS)
      cmake_path(GET config PARENT_PATH directory)
      if(version VERSION_GREATER_EQUAL minimum)
        set(${package}_DIR "${directory}")
        set_property(CACHE ${package}_DIR PROPERTY VALUE "${directory}")
        find_package(${package} CONFIG REQUIRED)
        return()
      elseif(seen STREQUAL "none was found")
        set(seen "found ${version} in ${directory}")
      endif()
    endforeach()
  endif()
  set(${problem} "actfn needs ${package} ${minimum} or later: ${seen}." PARENT_SCOPE)
endfunction()

function(_actfn_import_headers target directory)
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE "${directory}")
endfunction()

# A wrong directory is an error, since to go on searching would bring in a second copy.
function(_actfn_take_headers package target directory)
  set(Eigen3 Eigen/Core)
  set(xsimd xsimd/xsimd.hpp)
  if(NOT IS_ABSOLUTE "${directory}" OR NOT EXISTS "${directory}/${${package}}")
    message(FATAL_ERROR "ACTFN_HEADERS_${package} must be the full path of the directory that holds "
                        "${${package}}; got ${directory}.")
  endif()
  _actfn_import_headers(${target} "${directory}")
endfunction()
