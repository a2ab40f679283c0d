# The whole benchmark takes minutes to compile, so the tests get one with two functions in float.
set(parts bench_harness)
bench_part(tested ../ours/elementwise.cpp ../ours/forms.cpp ../ours/fused.cpp ../ours/softmax.cpp
           ../peers/eigen.cpp ../peers/eigen_softmax.cpp ../peers/plain.cpp user_kernels.cpp
           TYPES float DEFINE "ACTFN_BENCH_FUNCTIONS=\"Sigmoid,Softmax\"")
actfn_set_optimisation_level(1 bench_tested_float)
actfn_add_program(actfn_bench_tested LINK ${parts})

find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME bench COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_bench.py)
  set_tests_properties(bench PROPERTIES ENVIRONMENT ACTFN_BENCH=$<TARGET_FILE:actfn_bench_tested>)
else()
  message(STATUS "Python 3.10 was not found: the benchmark's tests will not be run")
endif()
