actfn_require(CLI11)

actfn_add_program(actfn_prove prove/main.cpp ARCH default LINK CLI11::CLI11)
target_include_directories(actfn_prove PRIVATE . ${PROJECT_SOURCE_DIR}/tests)
foreach(set IN LISTS ACTFN_HOST_SETS)
  add_library(actfn_prove_${set} OBJECT prove/functions.cpp)
  actfn_configure_target(actfn_prove_${set} ARCH ${set})
  target_include_directories(actfn_prove_${set} PRIVATE . ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(actfn_prove PRIVATE actfn_prove_${set})
endforeach()

add_custom_target(prove COMMAND actfn_prove USES_TERMINAL)
add_test(NAME prove_strided COMMAND actfn_prove --stride 1021 --samples 120000)
add_test(NAME prove_refuses_an_empty_filter COMMAND actfn_prove --filter Nothing)
set_tests_properties(prove_refuses_an_empty_filter PROPERTIES PASS_REGULAR_EXPRESSION "matches nothing")
# Rounding makes tanh non-monotonic, ReLU is exact, and GELU is omitted because it is not monotonic.
add_test(NAME prove_reports_monotonicity_violations
         COMMAND actfn_prove --stride 1021 --filter "^(Tanh|Relu|Gelu) value float")
set_tests_properties(prove_reports_monotonicity_violations PROPERTIES
  PASS_REGULAR_EXPRESSION "largest monotonicity violation.*Tanh value float . [0-9.]+ at .*Relu value float . 0 [|]"
  FAIL_REGULAR_EXPRESSION "largest monotonicity violation.*Gelu")

actfn_add_program(actfn_tabulate tabulate.cpp ARCH default)
target_include_directories(actfn_tabulate PRIVATE . ${PROJECT_SOURCE_DIR}/tests)
set_target_properties(actfn_tabulate PROPERTIES EXCLUDE_FROM_ALL ON)
find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  add_custom_target(figures USES_TERMINAL
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/figures.py
            $<TARGET_FILE:actfn_tabulate> ${PROJECT_SOURCE_DIR}/docs)
endif()
