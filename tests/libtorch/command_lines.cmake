# Runs `deep` as a user would, on the embedded slice.

include(${CMAKE_CURRENT_LIST_DIR}/../examples/expect.cmake)

set(work ${CMAKE_CURRENT_BINARY_DIR}/command_lines)
file(REMOVE_RECURSE ${work})
file(MAKE_DIRECTORY ${work})
list(APPEND DEEP --threads 1)

# Chance is 10%.
foreach(activation relu sptlu:8,8.5,12.5 sptlu:samples peaked-elu:learn)
  succeeds("^1700 training and 500 test images of 10 classes\nstep 100/120 .*percent: [5-9][0-9]\\."
           ${DEEP} --activation ${activation} --steps 120 --batch 16)
endforeach()

# A run that stops and resumes prints what an unbroken one does, and another seed does not.
foreach(case "lenet7;--activation;sptlu:samples" "resnet31;--activation;sptlu:learn;--augment")
  set(run ${DEEP} --network ${case} --steps 6 --batch 8 --report-every 2)
  set(saved ${work}/run.pt)
  file(REMOVE ${saved})
  succeeds("(step 2/6[^\n]*\n)(.*percent.*)" ${run})
  set(whole "${output}")
  succeeds("step 2/6[^\n]*\n$" ${run} --checkpoint ${saved} --stop-at 2)
  set(before "${output}")
  succeeds("classes\nstep 4/6" ${run} --checkpoint ${saved} --resume)
  string(REGEX REPLACE "^[^\n]*classes\n" "${before}" joined "${output}")
  if(NOT joined STREQUAL whole)
    message(SEND_ERROR "Resuming changed the run:\n${whole}\n${joined}")
  endif()
  succeeds("percent" ${run} --seed 2)
  if(output STREQUAL whole)
    message(SEND_ERROR "Two seeds gave one result:\n${output}")
  endif()
endforeach()

file(SHA256 ${saved} hash)
refuses("run.pt: exists; add --resume" ${run} --checkpoint ${saved})
refuses("run.pt: was saved with another --seed: 1, not 2" ${run} --checkpoint ${saved} --resume --seed 2)
refuses("run.pt: was saved with another --" ${DEEP} --checkpoint ${saved} --resume)
refuses("run.pt: is at step 6" ${DEEP} --network resnet31 --activation sptlu:learn --augment
        --batch 8 --steps 5 --checkpoint ${saved} --resume)
file(SHA256 ${saved} after)
if(NOT after STREQUAL hash)
  message(SEND_ERROR "A refused run changed the checkpoint.")
endif()

# A checkpoint that version 0.2 saved at step 2. It continues as it does in that version, and is then
# saved in the current format.
file(ARCHIVE_EXTRACT INPUT ${CMAKE_CURRENT_LIST_DIR}/data/checkpoint-0.2.tar.xz DESTINATION ${work})
set(run ${DEEP} --steps 4 --batch 8 --rate 0.5 --report-every 1 --resume
        --checkpoint ${work}/checkpoint-0.2.pt)
refuses("was saved with another --seed" ${run} --seed 2)
succeeds("classes\nstep 3/4  loss 2\\.29[3-5].\n$" ${run} --stop-at 3)
succeeds("classes\nstep 4/4  loss 2\\.31[2-3].\n" ${run})

file(WRITE ${work}/text.pt "not a checkpoint")
refuses("text.pt: is damaged" ${DEEP} --checkpoint ${work}/text.pt --resume)
refuses("none.pt: there is no checkpoint" ${DEEP} --checkpoint ${work}/none.pt --resume)
refuses("run.pt: cannot be written" ${DEEP} --checkpoint ${work}/missing/run.pt)
refuses("--resume requires --checkpoint" ${DEEP} --resume)
refuses("--network" ${DEEP} --network alexnet)
refuses("--activation: .*alpha < beta" ${DEEP} --activation sptlu:2,1,3)
refuses("--size" ${DEEP} --size 8)
refuses("no-such-place: is not a directory" ${DEEP} --data no-such-place)
