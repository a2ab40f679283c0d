// The functors on LibTorch's tensors: as functions that take part in autograd, and as modules.
#pragma once

#include "actfn/libtorch/module.hpp"

ACTFN_BEGIN
namespace libtorch {

/// f(x) for an elementwise functor. x is on the CPU and of f's type. A dense x, such as one with
/// channels last, is not copied, and the result has its strides.
template <class F>
at::Tensor forward(const F& f, const at::Tensor& x) {
  static_assert(!detail::takes_axis<F>, "actfn: this functor needs the axis as the last argument");
  detail::check_input<F>(x, 0);
  return detail::apply(f, x, 0);
}

/// The same along an axis, for `Softmax`, `LogSoftmax` and `Prelu`. A negative one counts from the
/// last.
template <class F>
at::Tensor forward(const F& f, const at::Tensor& x, std::int64_t axis) {
  static_assert(detail::takes_axis<F>, "actfn: only Softmax, LogSoftmax and Prelu take an axis");
  detail::check_input<F>(x, axis);
  return detail::apply(f, x, axis);
}

}  // namespace libtorch
ACTFN_END
