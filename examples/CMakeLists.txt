actfn_require(CLI11 ZLIB)

add_library(actfn_examples_common STATIC common/dataset.cpp common/program.cpp lenet/choice.cpp)
add_library(actfn_examples_lenet STATIC lenet/train.cpp)
foreach(library actfn_examples_common actfn_examples_lenet)
  actfn_configure_target(${library})
endforeach()
target_include_directories(actfn_examples_common PUBLIC .)
target_compile_definitions(actfn_examples_common
                           PRIVATE ACTFN_EMBEDDED_SLICE="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(actfn_examples_common PRIVATE CLI11::CLI11 ZLIB::ZLIB)
target_link_libraries(actfn_examples_lenet PUBLIC actfn_examples_common)

actfn_add_program(actfn_demo demo.cpp LINK actfn_examples_common)
actfn_add_program(deep_perceptron deep_perceptron.cpp LINK actfn_examples_common)
actfn_add_program(lenet lenet/main.cpp LINK actfn_examples_lenet CLI11::CLI11)
add_custom_target(demo COMMAND actfn_demo USES_TERMINAL)
add_dependencies(demo deep_perceptron lenet)

# These check their own results. tests/examples runs the three programs above.
foreach(file quickstart own_activation recipes test_your_kernel hosts/layer_hooks hosts/lstm_cell
             hosts/std_vector hosts/transformer_buffers)
  cmake_path(GET file FILENAME name)
  actfn_add_program(${name} ${file}.cpp)
  target_include_directories(${name} PRIVATE .)
  actfn_set_optimisation_level(1 ${name})
  add_test(NAME example.${name} COMMAND ${name})
endforeach()
