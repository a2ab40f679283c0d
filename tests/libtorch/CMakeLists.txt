actfn_add_catch_tests(actfn_libtorch_tests adapter.cpp deep.cpp
                      LINK actfn_examples_deep PkgConfig::ACTFN_DEEP_LIBRARIES)
target_compile_definitions(actfn_libtorch_tests
                           PRIVATE ACTFN_LIBTORCH_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
# Unoptimised, the many functors compile in a third of the time. `deep` runs the optimised loops.
target_compile_options(actfn_libtorch_tests PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O0>)

add_test(NAME actfn_libtorch_command_lines
         COMMAND ${CMAKE_COMMAND} -DDEEP=$<TARGET_FILE:deep>
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/command_lines.cmake)

# This target must fail to compile, with one static_assert for each of its three kernels. Their order
# depends on the compiler.
add_library(actfn_libtorch_invalid_kernels OBJECT EXCLUDE_FROM_ALL invalid_kernels.cpp)
target_link_libraries(actfn_libtorch_invalid_kernels PRIVATE actfn::actfn torch)
target_compile_definitions(actfn_libtorch_invalid_kernels PRIVATE ACTFN_EXPECT_COMPILE_ERRORS)
set_target_properties(actfn_libtorch_invalid_kernels PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test(NAME actfn_libtorch_invalid_kernels
         COMMAND ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR} --config $<CONFIG>
                 --target actfn_libtorch_invalid_kernels)
set(size_error "error:[^\n]*larger than its parameters[^\n]*with_parameters")
set(count_error "error:[^\n]*one element of parameter_derivatives")
set_tests_properties(actfn_libtorch_invalid_kernels PROPERTIES PASS_REGULAR_EXPRESSION
                     "${size_error}.*${size_error}.*${count_error};${count_error}.*${size_error}.*${size_error}")

find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
execute_process(COMMAND ${Python3_EXECUTABLE} -c "import PIL, scipy"
                RESULT_VARIABLE import_status OUTPUT_QUIET ERROR_QUIET)
if(import_status EQUAL 0)
  add_test(NAME actfn_libtorch_convert_svhn
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_convert_svhn.py)
  set_tests_properties(actfn_libtorch_convert_svhn
                       PROPERTIES ENVIRONMENT ACTFN_DEEP=$<TARGET_FILE:deep>)
else()
  message(STATUS "Python 3.10 with SciPy and Pillow was not found: convert_svhn.py is not tested")
endif()

add_custom_target(libtorch_programs)
add_dependencies(libtorch_programs actfn_libtorch_tests deep)
