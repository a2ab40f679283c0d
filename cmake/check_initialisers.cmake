# Fails if an object that actfn_dispatch compiled for AVX has a dynamic initialiser.
# Usage: cmake -DNM=<nm> -DOBJECTS=<objects> -P check_initialisers.cmake
foreach(object IN LISTS OBJECTS)
  execute_process(COMMAND "${NM}" "${object}" OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
  # Instrumentation keeps empty initialisers, such as those of Eigen 3.4, from being removed.
  if(symbols MATCHES "__[amt]san_|__gcov|__llvm_gcov|__profc_|__cyg_profile|mcount\n|__fentry__")
    continue()
  endif()
  if(symbols MATCHES "_GLOBAL__sub_I_|__cxx_global_var_init")
    message(FATAL_ERROR
      "actfn_dispatch: a header in HEADERS defines a global with a dynamic initialiser, such as a "
      "const std::vector. It would run AVX code before main on every CPU. Make it constexpr, or "
      "define it in a source file. The initialiser is in ${object}")
  endif()
endforeach()
