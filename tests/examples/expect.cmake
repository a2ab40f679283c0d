# What a command line must print.

# succeeds(<pattern> <command>...) leaves the standard output in `output`.
function(succeeds pattern)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE out ERROR_VARIABLE err)
  if(NOT status EQUAL 0 OR NOT out MATCHES "${pattern}")
    message(SEND_ERROR "${ARGN}\nshould print '${pattern}'; it gave ${status}:\n${out}${err}")
  endif()
  set(output "${out}" PARENT_SCOPE)
endfunction()

# refuses(<pattern> <command>...) expects the message before any training has begun.
function(refuses pattern)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE out ERROR_VARIABLE err)
  if(NOT status GREATER 0 OR NOT err MATCHES "${pattern}" OR NOT out STREQUAL "")
    message(SEND_ERROR "${ARGN}\nshould fail with '${pattern}'; it gave ${status}:\n${out}${err}")
  endif()
endfunction()
