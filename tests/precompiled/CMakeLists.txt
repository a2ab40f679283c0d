# actfn_test_kernels: the kernels that the unit tests call, compiled once with -O2 for ACTFN_ARCH.
# A kernel that is not listed here is an undefined reference when actfn_tests is linked.
add_library(actfn_test_kernels OBJECT)
actfn_configure_target(actfn_test_kernels)
target_include_directories(actfn_test_kernels PRIVATE .)
# ACTFN_NO_EIGEN also gives these objects an inline namespace of their own, so the linker cannot
# replace one of their functions with a test's unoptimised copy.
target_compile_definitions(actfn_test_kernels PRIVATE ACTFN_NO_EIGEN
                                              INTERFACE ACTFN_PRECOMPILED_KERNELS)

# Each string becomes one source file. The functors in one file share their passes.
set(fast "float, Accuracy::Fast")
set(kernel_lists
  "SoftmaxCrossEntropy<float>, SoftmaxCrossEntropy<Bfloat16>, SoftmaxCrossEntropy<${fast}>,
   AttentionSoftmax<float>, AttentionSoftmax<Float16>, AttentionSoftmax<Bfloat16>,
   AttentionSoftmax<${fast}>, Softmax<float>, Softmax<Float16>, Softmax<Bfloat16>, Softmax<${fast}>,
   LogSoftmax<float>, LogSoftmax<Bfloat16>, LogSoftmax<${fast}>, LogSumExp<float>,
   LogSumExp<Bfloat16>, LogSumExp<${fast}>, Hardmax<float>, Hardmax<Bfloat16>"
  "SoftmaxCrossEntropy<double>, AttentionSoftmax<double>, Softmax<double>, LogSoftmax<double>,
   LogSumExp<double>, Hardmax<double>"
  "SigmoidCrossEntropy<float>, SigmoidCrossEntropy<double>, SigmoidCrossEntropy<Float16>,
   SigmoidCrossEntropy<Bfloat16>, SigmoidCrossEntropy<${fast}>, Prelu<float>, Prelu<Float16>,
   Prelu<Bfloat16>, Gated<Exp<>>, Gated<LeakyRelu<>>, Gated<Mish<double>>, Gated<Mish<Bfloat16>>,
   Gated<Relu<>>, Gated<Selu<>>, Gated<Sigmoid<>>, Gated<Silu<>>, Gated<SquaredRelu<>>,
   Gated<Srelu<>>")
list(TRANSFORM kernel_lists REPLACE ".+" "dispatch::LoopsOf<\\0>")
foreach(shard_index RANGE 3)
  list(APPEND kernel_lists "test::ElementwiseShard<${shard_index}, 4>::Kernels")
endforeach()
_actfn_add_kernels(actfn_test_kernels Compiled "#include \"elementwise_shard.hpp\"" ${kernel_lists})
if(NOT MSVC)
  # The kernels are unrolled and inlined explicitly, so -O3 adds only compile time.
  get_target_property(kernel_sources actfn_test_kernels SOURCES)
  set_property(SOURCE ${kernel_sources} APPEND PROPERTY COMPILE_OPTIONS -O2)
endif()
