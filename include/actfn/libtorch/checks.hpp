// Run-time checks of tensor arguments.
#pragma once

#include <ATen/TracerMode.h>

#include <algorithm>

#include "actfn/libtorch/traits.hpp"

ACTFN_BEGIN
namespace libtorch::detail {

inline void require_cpu(const char* function_name, const char* argument_name, const Tensor& x) {
  if (x.is_cpu()) return;
  core::fail(function_name, "%s must be on the CPU, got %s", argument_name,
             x.device().str().c_str());
}

/// The kernels access storage directly and bypass LibTorch's dispatcher. A transformation that
/// relies on the dispatcher would therefore treat their result as a constant.
inline void require_untransformed(const char* function_name, const char* argument_name,
                                  const Tensor& x) {
  using Key = c10::DispatchKey;
  constexpr c10::DispatchKeySet wrapper_keys({Key::Batched, Key::FuncTorchBatched,
                                              Key::FuncTorchGradWrapper, Key::Functionalize,
                                              Key::Python});
  if (at::tracer::impl::is_dispatch_enabled()) {
    core::fail(function_name, "cannot be traced: the graph would not depend on %s", argument_name);
  }
  if (x.key_set().has_any(wrapper_keys)) {
    core::fail(function_name,
               "%s is a wrapper tensor (vmap, functionalization or a Python subclass), which is "
               "not supported",
               argument_name);
  }
  if (x._fw_grad(/*level=*/0).defined()) {
    core::fail(function_name, "%s has a forward-mode tangent, but only reverse mode is supported",
               argument_name);
  }
}

template <class F>
void check_input(const Tensor& x, std::int64_t axis) {
  constexpr at::ScalarType expected_dtype = dtype<typename F::Scalar>;
  if (!x.defined()) core::fail(F::name, "the tensor is undefined");
  if (!x.is_cpu() || x.layout() != at::kStrided || x.is_nested() ||
      x.scalar_type() != expected_dtype) {
    const std::string actual = c10::str(x.is_nested() ? "nested " : "", x.layout(), " ",
                                        x.scalar_type(), " on ", x.device());
    core::fail(F::name, "needs a strided tensor of dtype %s on the CPU, got %s",
               toString(expected_dtype), actual.c_str());
  }
  require_untransformed(F::name, "x", x);
  const long long rank = std::max<std::int64_t>(x.dim(), 1);
  if (axis < -rank || axis >= rank) {
    core::fail(F::name, "the axis must lie in [%lld, %lld), got %lld", -rank, rank,
               static_cast<long long>(axis));
  }
}

}  // namespace libtorch::detail
ACTFN_END
