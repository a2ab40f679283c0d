# Checks the kernels of actfn::dispatch that the unit tests use, and a program with only three calls.
actfn_add_program(dispatched ../../packaging/consumer/main.cpp LINK actfn::dispatch)
target_link_options(dispatched PRIVATE -Wl,--gc-sections)

add_test(NAME dispatch_library
         COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/library.sh $<TARGET_FILE:actfn_tests>
                 $<TARGET_FILE:dispatched> "$<TARGET_OBJECTS:actfn_dispatch>"
                 "$<TARGET_OBJECTS:actfn_tests>" $<TARGET_OBJECTS:dispatched>)
