# One program whose files have different -m flags. Unoptimised, every inline function is a symbol
# that the linker may share, and the link order decides whose copy wins.
foreach(set IN ITEMS sse2 avx2 avx512)
  add_library(mixed_${set} OBJECT part.cpp)
  actfn_configure_target(mixed_${set} ARCH ${set})
  target_compile_options(mixed_${set} PRIVATE -O0)
  target_compile_definitions(mixed_${set} PRIVATE PART=run_${set})
  list(APPEND narrow_first $<TARGET_OBJECTS:mixed_${set}>)
  list(PREPEND wide_first $<TARGET_OBJECTS:mixed_${set}>)
endforeach()

find_program(ACTFN_QEMU_X86_64 qemu-x86_64)
foreach(order IN ITEMS narrow_first wide_first)
  actfn_add_program(mixed_${order} main.cpp ARCH sse2 LINK ${${order}})
  add_dependencies(mixed_${order} mixed_sse2 mixed_avx2 mixed_avx512)
  add_test(NAME mixed_flags_${order} COMMAND mixed_${order} ${ACTFN_HOST_SETS})
  if(ACTFN_QEMU_X86_64)
    add_test(NAME mixed_flags_${order}_without_avx
             COMMAND ${ACTFN_QEMU_X86_64} -cpu Nehalem $<TARGET_FILE:mixed_${order}> sse2)
  endif()
endforeach()
