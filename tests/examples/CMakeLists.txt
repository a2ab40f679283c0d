actfn_require(ZLIB)
actfn_add_catch_tests(actfn_examples_tests dataset.cpp gradients.cpp choice.cpp
                      LINK actfn_examples_lenet ZLIB::ZLIB)

add_test(NAME examples_command_lines
         COMMAND ${CMAKE_COMMAND} -DDEMO=$<TARGET_FILE:actfn_demo> -DLENET=$<TARGET_FILE:lenet>
                 -DDEEP=$<TARGET_FILE:deep_perceptron>
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/command_lines.cmake)

# The complete tests of docs/testing.md. Each file also has a failing test, which must print why.
set(failure_message "largest absolute error: 0\\.000473")
actfn_add_catch_tests(test_with_catch2 ${PROJECT_SOURCE_DIR}/examples/test_with_catch2.cpp)
actfn_set_optimisation_level(0 test_with_catch2)
add_test(NAME example.catch2_failure COMMAND test_with_catch2 "[failing]")
set_tests_properties(example.catch2_failure PROPERTIES PASS_REGULAR_EXPRESSION ${failure_message})

find_package(GTest QUIET)
if(TARGET GTest::gtest_main)
  actfn_add_program(test_with_googletest ${PROJECT_SOURCE_DIR}/examples/test_with_googletest.cpp
                    LINK GTest::gtest_main)
  actfn_set_optimisation_level(0 test_with_googletest)
  add_test(NAME example.googletest COMMAND test_with_googletest)
  add_test(NAME example.googletest_failure
           COMMAND test_with_googletest --gtest_also_run_disabled_tests)
  set_tests_properties(example.googletest_failure
                       PROPERTIES PASS_REGULAR_EXPRESSION ${failure_message})
else()
  message(STATUS "GoogleTest was not found: examples/test_with_googletest.cpp is not built")
endif()

find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
execute_process(COMMAND ${Python3_EXECUTABLE} -c "import matplotlib"
                RESULT_VARIABLE import_status OUTPUT_QUIET ERROR_QUIET)
if(import_status EQUAL 0)
  add_test(NAME examples_experiments
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_experiments.py)
else()
  message(STATUS "Python with matplotlib was not found: experiments.py is not tested")
endif()
