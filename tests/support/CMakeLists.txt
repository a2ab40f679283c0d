# The helpers that do not call actfn. Every test program shares them.
find_package(Threads REQUIRED)
actfn_require(Catch2)
add_library(actfn_test_support OBJECT instrumentation.cpp values.cpp)
actfn_configure_target(actfn_test_support)
actfn_set_optimisation_level(1 actfn_test_support)
target_link_libraries(actfn_test_support PRIVATE Catch2::Catch2WithMain PUBLIC Threads::Threads)
# instrumentation.cpp counts the calls to malloc.
target_link_options(actfn_test_support INTERFACE "$<$<BOOL:${MINGW}>:-Wl,--wrap=malloc>")
# measure_stack_usage fills 256 kB, and from Emscripten 3.1.27 the default stack has 64 kB.
target_link_options(actfn_test_support INTERFACE "$<$<BOOL:${EMSCRIPTEN}>:-sTOTAL_STACK=5242880>")
