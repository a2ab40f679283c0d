# Run-time dispatch: the target actfn::dispatch and the function actfn_dispatch. Both compile loops
# for wider CPUs in the user's build. Installed with actfn.

# Sets ACTFN_FLAGS_<set>, and ACTFN_X86_64: whether the target is x86-64 alone.
# simd/cpu.hpp asks the CPU for the same features.
macro(actfn_describe_sets)
  set(ACTFN_FLAGS_sse2 -msse2)
  set(ACTFN_FLAGS_avx2 -mavx2 -mfma -mf16c)
  set(ACTFN_FLAGS_avx512 ${ACTFN_FLAGS_avx2} -mavx512f -mavx512cd -mavx512dq -mavx512bw -mavx512vl)
  set(ACTFN_DISPATCH_DEFINITION ACTFN_DISPATCH)
  if(MSVC)
    set(ACTFN_FLAGS_sse2 "")
    set(ACTFN_FLAGS_avx2 /arch:AVX2)
    set(ACTFN_FLAGS_avx512 /arch:AVX512)
    # The run-time checks of Debug forbid the optimisation that the loops need.
    set(ACTFN_DISPATCH_DEFINITION "$<$<NOT:$<CONFIG:Debug>>:ACTFN_DISPATCH>")
  endif()
  set(ACTFN_X86_64 OFF)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$" AND CMAKE_SIZEOF_VOID_P EQUAL 8
     AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm"
     AND NOT CMAKE_CXX_COMPILER_ARCHITECTURE_ID MATCHES "ARM")
    set(ACTFN_X86_64 ON)
  endif()
endmacro()

# _actfn_add_kernels(<target> <sets> <includes> <kernel list>...) adds one source to <target> for
# each of <sets> and each <kernel list>, which is a C++ type. <sets> holds Avx2, Avx512 or Compiled,
# which stands for the target's own flags. <includes> is empty, or a block of #include lines.
function(_actfn_add_kernels target sets includes)
  actfn_describe_sets()
  # An inline function that stays out of line, or moves between objects, could be shared with code
  # that must run on a narrower CPU. So: always optimised, no LTO and no unity build.
  if(MSVC)
    set(flags /O2 /Ob2 /GL-)
  else()
    set(flags -O3 -fno-lto -fvisibility=hidden -ffunction-sections -fdata-sections)
    # The user's own -march may be wider than the set that an object is for.
    list(APPEND ACTFN_FLAGS_avx2 -mno-avx512f)
  endif()
  if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # It does not align the stack for wide vectors (GCC bug 54412).
    list(APPEND flags -Wa,-muse-unaligned-vector-move,-mbig-obj)
  endif()
  if(NOT includes)
    set(includes "#ifndef ACTFN_NO_EIGEN\n#define ACTFN_NO_EIGEN\n#endif\n")
  endif()
  get_property(count TARGET ${target} PROPERTY ACTFN_LOOP_FILES)
  get_property(binary_directory TARGET ${target} PROPERTY BINARY_DIR)
  get_property(type TARGET ${target} PROPERTY TYPE)
  # A shared library's users call its kernels too, and an object library may become part of one.
  set(export "")
  if(type MATCHES "^(SHARED|OBJECT)_LIBRARY$")
    set(export "#define ACTFN_EXPORT_KERNELS")
  endif()
  set(keep "")
  foreach(Set IN LISTS sets)
    string(TOLOWER ${Set} set)
    set(options ${flags} ${ACTFN_FLAGS_${set}})
    if(MSVC)
      list(TRANSFORM options REPLACE ".+" "$<$<NOT:$<CONFIG:Debug>>:\\0>")
      list(APPEND options /bigobj)
    endif()
    foreach(loops IN LISTS ARGN)
      math(EXPR count "${count} + 1")
      string(MAKE_C_IDENTIFIER "${target}_${set}_${count}" name)
      set(source "${binary_directory}/actfn_dispatch/${name}.cpp")
      file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#undef ACTFN_DISPATCH
#undef ACTFN_USE_OPENMP
@export@
@includes@
#include <actfn/dispatch/provide.hpp>

namespace actfn {
struct dispatch::Listed : @loops@ {};
}  // namespace actfn

namespace actfn::dispatch {
ACTFN_PROVIDE_KERNELS(core::InstructionSet::@Set@);
}  // namespace actfn::dispatch

extern "C" const char actfn_keep_@name@ = 0;
]])
      target_sources(${target} PRIVATE "${source}")
      set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES
        COMPILE_OPTIONS "${options}" SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
      if(MSVC)
        list(APPEND keep "-INCLUDE:actfn_keep_${name}")
      else()
        list(APPEND keep "-Wl,-u,$<$<PLATFORM_ID:Darwin>:_>actfn_keep_${name}")
      endif()
    endforeach()
  endforeach()
  set_property(TARGET ${target} PROPERTY ACTFN_LOOP_FILES ${count})

  # Calls refer to their loops weakly, which alone would take no object out of an archive.
  if(type STREQUAL "STATIC_LIBRARY")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "${keep}")
  elseif(type STREQUAL "SHARED_LIBRARY" AND CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    # Nor would they keep a shared library under --as-needed.
    set(library "$<TARGET_LINKER_FILE:$<TARGET_NAME:${target}>>")
    target_link_options(${target} INTERFACE "LINKER:--push-state,--no-as-needed,${library},--pop-state")
  endif()
endfunction()

# Fails the build if an AVX object of <target> has a static initialiser, which every CPU would run.
function(_actfn_check_initialisers target)
  get_property(is_checked TARGET ${target} PROPERTY ACTFN_CHECKS_INITIALISERS)
  if(is_checked OR MSVC OR NOT CMAKE_NM)
    return()
  endif()
  set_property(TARGET ${target} PROPERTY ACTFN_CHECKS_INITIALISERS ON)
  string(MAKE_C_IDENTIFIER "${target}" prefix)
  set(objects "$<FILTER:$<TARGET_OBJECTS:${target}>,INCLUDE,${prefix}_avx[0-9]+_[0-9]+[.]>")
  set(command "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" "-DOBJECTS=${objects}"
              -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_initialisers.cmake")
  get_property(type TARGET ${target} PROPERTY TYPE)
  get_property(binary_directory TARGET ${target} PROPERTY BINARY_DIR)
  # CMake has no build event for an object library, or for a target of another directory.
  if(type STREQUAL "OBJECT_LIBRARY" OR NOT binary_directory STREQUAL CMAKE_CURRENT_BINARY_DIR)
    add_custom_target(${prefix}_check_initialisers ALL COMMAND ${command} VERBATIM)
    add_dependencies(${prefix}_check_initialisers ${target})
  else()
    add_custom_command(TARGET ${target} PRE_LINK COMMAND ${command} VERBATIM)
  endif()
endfunction()

# actfn_dispatch(<target> FUNCTORS <type>... [HEADERS <header>...])
# links actfn to <target>, with run-time dispatch for just those functors.
function(actfn_dispatch target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FUNCTORS;HEADERS")
  if(NOT TARGET "${target}" OR NOT arg_FUNCTORS OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: actfn_dispatch(<existing target> FUNCTORS \"Sigmoid<float>\"... "
                        "[HEADERS <header>...]); got: ${ARGV}")
  endif()
  # As a property, since target_link_libraries would fix which of its forms the user may call.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES actfn::actfn)
  actfn_describe_sets()
  if(NOT ACTFN_X86_64)
    return()
  endif()

  set(includes "")
  if(arg_HEADERS)
    _actfn_check_initialisers(${target})
    # This turns the initialiser of libstdc++'s <iostream> into the declaration of a function. The
    # files that use the listed types include the same headers, and initialise the streams.
    set(includes "#define __ioinit __ioinit()\n")
  endif()
  foreach(header IN LISTS arg_HEADERS)
    cmake_path(ABSOLUTE_PATH header OUTPUT_VARIABLE absolute_path)
    if(EXISTS "${absolute_path}")
      set(header "${absolute_path}")
    endif()
    string(APPEND includes "#include \"${header}\"\n")
  endforeach()
  list(JOIN arg_FUNCTORS ", " functors)
  _actfn_add_kernels(${target} "Avx2;Avx512" "${includes}" "dispatch::LoopsOf<${functors}>")
  # The types of functors depend on it, and a library's headers may name them.
  target_compile_definitions(${target} PUBLIC ${ACTFN_DISPATCH_DEFINITION})
endfunction()

# Defines actfn::dispatch, which is compiled only if something links it.
function(_actfn_add_dispatch_library)
  actfn_describe_sets()
  if(ACTFN_X86_64)
    add_library(actfn_dispatch STATIC EXCLUDE_FROM_ALL)
    set_target_properties(actfn_dispatch PROPERTIES POSITION_INDEPENDENT_CODE ON
                          INTERPROCEDURAL_OPTIMIZATION OFF)
    target_compile_definitions(actfn_dispatch INTERFACE ${ACTFN_DISPATCH_DEFINITION})
    target_link_libraries(actfn_dispatch PUBLIC actfn::actfn)
    set(shards 0 1 2 3 4 5)
    list(TRANSFORM shards REPLACE ".+" "dispatch::Shard<\\0, 6>::Loops")
    _actfn_add_kernels(actfn_dispatch "Avx2;Avx512" "" ${shards})
  else()
    add_library(actfn_dispatch INTERFACE)
    target_link_libraries(actfn_dispatch INTERFACE actfn::actfn)
  endif()
  add_library(actfn::dispatch ALIAS actfn_dispatch)
endfunction()
