// Includes and lists every functor. Each header below can also be included on its own.
#pragma once

#include "actfn/activations/celu.hpp"
#include "actfn/activations/elu.hpp"
#include "actfn/activations/exp.hpp"
#include "actfn/activations/gated.hpp"
#include "actfn/activations/gelu.hpp"
#include "actfn/activations/gelu_tanh.hpp"
#include "actfn/activations/hard_shrink.hpp"
#include "actfn/activations/hard_sigmoid.hpp"
#include "actfn/activations/hard_swish.hpp"
#include "actfn/activations/hard_tanh.hpp"
#include "actfn/activations/identity.hpp"
#include "actfn/activations/leaky_relu.hpp"
#include "actfn/activations/log_sigmoid.hpp"
#include "actfn/activations/mish.hpp"
#include "actfn/activations/mpelu.hpp"
#include "actfn/activations/prelu.hpp"
#include "actfn/activations/relu.hpp"
#include "actfn/activations/selu.hpp"
#include "actfn/activations/sigmoid.hpp"
#include "actfn/activations/silu.hpp"
#include "actfn/activations/single_peaked.hpp"
#include "actfn/activations/soft_cap.hpp"
#include "actfn/activations/soft_shrink.hpp"
#include "actfn/activations/softplus.hpp"
#include "actfn/activations/softsign.hpp"
#include "actfn/activations/sptlu.hpp"
#include "actfn/activations/squared_relu.hpp"
#include "actfn/activations/srelu.hpp"
#include "actfn/activations/step.hpp"
#include "actfn/activations/swish.hpp"
#include "actfn/activations/tanh.hpp"
#include "actfn/activations/tanh_shrink.hpp"
#include "actfn/activations/threshold.hpp"
#include "actfn/losses/sigmoid_cross_entropy.hpp"
#include "actfn/softmax/attention.hpp"
#include "actfn/softmax/cross_entropy.hpp"
#include "actfn/softmax/hardmax.hpp"
#include "actfn/softmax/log_softmax.hpp"
#include "actfn/softmax/log_sum_exp.hpp"
#include "actfn/softmax/softmax.hpp"
#include "actfn/transform.hpp"

ACTFN_BEGIN
namespace built_in {

/// The single list of built-in elementwise functors. `actfn::dispatch` compiles their loops, and
/// the tests check that they cover every entry.
template <class T>
using ElementwiseFunctors =
    core::List<Celu<T>, Elu<T>, Exp<T>, Gelu<T>, GeluTanh<T>, HardShrink<T>, HardSigmoid<T>,
               HardSwish<T>, HardTanh<T>, Identity<T>, LeakyRelu<T>, LogSigmoid<T>, Mish<T>,
               Mpelu<T>, Relu<T>, Relu6<T>, Selu<T>, Sigmoid<T>, Silu<T>, SinglePeaked<Elu<T>>,
               SinglePeaked<LeakyRelu<T>>, SoftCap<T>, SoftShrink<T>, Softplus<T>, Softsign<T>,
               Sptlu<T>, SquaredRelu<T>, Srelu<T>, Step<T>, Swish<T>, Tanh<T>, TanhShrink<T>,
               Threshold<T>, Gelu<T, Accuracy::Fast>, Sigmoid<T, Accuracy::Fast>,
               Silu<T, Accuracy::Fast>, Tanh<T, Accuracy::Fast>>;

/// The two accuracy tiers of each functor share some loops. `actfn::dispatch` distributes its list
/// round-robin over as many source files as this list has entries, so those loops are compiled
/// once.
template <class T, Accuracy A>
using SliceFunctors =
    core::List<Softmax<T, A>, LogSoftmax<T, A>, LogSumExp<T, A>, SoftmaxCrossEntropy<T, A>,
               AttentionSoftmax<T, A>, SigmoidCrossEntropy<T, A>>;

template <class... F>
core::List<Gated<F>...> gated(core::List<F...>);

template <class T>
using Functors = core::Join<SliceFunctors<T, Accuracy::Full>, SliceFunctors<T, Accuracy::Fast>,
                            core::List<Hardmax<T>, Prelu<T>>, ElementwiseFunctors<T>,
                            decltype(gated(ElementwiseFunctors<T>()))>;

}  // namespace built_in
ACTFN_END
