# Runs the training examples as a user would, on the embedded slice.

include(${CMAKE_CURRENT_LIST_DIR}/expect.cmake)

# Chance is 10%.
set(learned "accuracy in percent: [6-9][0-9]\\.[0-9][0-9]\n$")
foreach(activation relu leaky-relu elu sptlu:1.5,2,2.75 sptlu:samples sptlu:samples:0.9,0.99,1
                   peaked-leaky-relu peaked-elu:learn sptlu:learn)
  succeeds("\ntest ${learned}" ${LENET} --activation ${activation} --epochs 4)
  if(activation MATCHES "learn|samples" AND output MATCHES "thresholds 1.5,2,2.75")
    message(SEND_ERROR "${activation} left its thresholds at their start:\n${output}")
  endif()
endforeach()

set(first "${output}")
succeeds("${learned}" ${LENET} --activation sptlu:learn --epochs 4 --seed 1)
if(NOT output STREQUAL first)
  message(SEND_ERROR "One seed gave two results:\n${first}\n${output}")
endif()
succeeds("${learned}" ${LENET} --activation sptlu:learn --epochs 4 --seed 2)
if(output STREQUAL first)
  message(SEND_ERROR "Two seeds gave one result:\n${output}")
endif()
succeeds("^1417 training and 283 validation .*validation ${learned}" ${LENET} --validate --epochs 4)

refuses("--activation: .*alpha < beta" ${LENET} --activation sptlu:2,1,3)
refuses("--epochs" ${LENET} --epochs 0)
refuses("--seed" ${LENET} --seed -1)
refuses("--rate: must lie" ${LENET} --rate nan)
refuses("--decay: must lie" ${LENET} --decay 2)
refuses("--unheard-of" ${LENET} --unheard-of)
foreach(program ${LENET} ${DEMO} ${DEEP})
  refuses("no-such-place: is not a directory" ${program} --data no-such-place)
endforeach()

set(good " +[7-9][0-9]\\.[0-9]% +")
set(sparse "[1-9][0-9]\\.[0-9]%")
succeeds("Sigmoid${good}0.0%\nTanh${good}0.0%\nRelu${good}${sparse}\nSptlu${good}${sparse}\n"
         ${DEMO})

# Before training, the first layer's gradient has vanished with the sigmoid and not with ReLU.
set(first_layer "[^\n]*\n[^\n]*\n[^\n]*\n +1 +[0-9.]+e")
succeeds("Sigmoid:${first_layer}-0[4-9].*Relu:${first_layer}(\\+00|-01)" ${DEEP})
