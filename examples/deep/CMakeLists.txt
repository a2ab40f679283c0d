actfn_require(CLI11 ZLIB)

set(support_sources checkpoint.cpp decode.cpp files.cpp images.cpp train.cpp)
add_library(actfn_examples_deep STATIC networks.cpp ${support_sources})
actfn_configure_target(actfn_examples_deep)
target_link_libraries(actfn_examples_deep PUBLIC actfn_examples_common torch
                      PRIVATE PkgConfig::ACTFN_DEEP_LIBRARIES ZLIB::ZLIB)

actfn_add_program(deep main.cpp LINK actfn_examples_deep CLI11::CLI11)
set_source_files_properties(main.cpp ${support_sources} PROPERTIES
                            COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O1>)
