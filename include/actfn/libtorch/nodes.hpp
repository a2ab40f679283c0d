// The nodes of autograd. Their `parameters` are undefined unless a module learns them.
#pragma once

#include <torch/csrc/autograd/custom_function.h>

#include <optional>

#include "actfn/libtorch/checks.hpp"

ACTFN_BEGIN
namespace libtorch::detail {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// A functor's calls on tensors, outside autograd. They are virtual so that the nodes of autograd,
/// which are slow to compile, exist once for all functors.
struct TensorFunctor : torch::CustomClassHolder {
  const char* name = nullptr;
  bool saves_output = false;

  virtual Tensor forward(const Tensor& x) const = 0;
  virtual Tensor backward(const Tensor& saved, const Tensor& dy) const = 0;
  virtual Tensor parameter_gradients(const Tensor& x, const Tensor& dy) const = 0;
  // The gradients of `backward`, given the gradient g of its result. These take part in autograd.
  virtual Tensor compute_saved_gradient(const Tensor& saved, const Tensor& dy,
                                        const Tensor& g) const = 0;
  virtual Tensor compute_dy_gradient(const Tensor& saved, const Tensor& g,
                                     const Tensor& parameters) const = 0;

  at::IValue make_capsule() const {
    return at::IValue::make_capsule(
        c10::intrusive_ptr<TensorFunctor>::unsafe_reclaim_from_nonowning(
            const_cast<TensorFunctor*>(this)));
  }
  static const TensorFunctor& get_from_context(AutogradContext* context) {
    return static_cast<const TensorFunctor&>(*context->saved_data.at("functor").toCapsule());
  }
};

/// A value with no implemented gradient. Its backward throws, where a detached value would give 0.
struct NonDifferentiable : torch::autograd::Function<NonDifferentiable> {
  static Tensor forward(AutogradContext* context, const TensorFunctor* functor, const char* message,
                        c10::function_ref<Tensor()> value, at::TensorList /*depends_on*/) {
    context->saved_data = {{"functor", functor->make_capsule()}, {"message", message}};
    return value();
  }
  static variable_list backward(AutogradContext* context, const variable_list& /*gradients*/) {
    core::fail(TensorFunctor::get_from_context(context).name, "%s",
               context->saved_data["message"].toStringRef().c_str());
  }
};

inline constexpr const char* second_order_error =
    "there are no second derivatives by a learnable parameter; ask autograd::grad for other inputs "
    "only, or freeze the module's weight with set_requires_grad(false)";

inline std::optional<Tensor> to_optional_tensor(const Tensor& x) {
  return x.defined() ? std::optional(x) : std::nullopt;
}

struct Backward : torch::autograd::Function<Backward> {
  static Tensor forward(AutogradContext* context, const Tensor& saved, const Tensor& dy,
                        const std::optional<Tensor>& parameters, const TensorFunctor* functor) {
    context->saved_data["functor"] = functor->make_capsule();
    context->save_for_backward({saved, dy, parameters.value_or(Tensor())});
    return functor->backward(saved, dy);
  }
  static variable_list backward(AutogradContext* context, const variable_list& g) {
    const TensorFunctor& functor = TensorFunctor::get_from_context(context);
    const variable_list inputs = context->get_saved_variables();
    require_untransformed(functor.name, "the gradient of dx", g[0]);
    require_untransformed(functor.name, "the saved tensor", inputs[0]);
    require_untransformed(functor.name, "dy", inputs[1]);
    if (inputs[2].defined() && context->needs_input_grad(2)) {
      core::fail(functor.name, "%s", second_order_error);
    }
    return {context->needs_input_grad(0)
                ? functor.compute_saved_gradient(inputs[0], inputs[1], g[0])
                : Tensor(),
            context->needs_input_grad(1) ? functor.compute_dy_gradient(inputs[0], g[0], inputs[2])
                                         : Tensor(),
            Tensor(), Tensor()};
  }
};

struct Forward : torch::autograd::Function<Forward> {
  static Tensor forward(AutogradContext* context, const Tensor& x,
                        const std::optional<Tensor>& parameters, const TensorFunctor* functor) {
    Tensor y = functor->forward(x);
    context->saved_data["functor"] = functor->make_capsule();
    context->save_for_backward({functor->saves_output ? y : x, parameters.value_or(Tensor())});
    return y;
  }
  static variable_list backward(AutogradContext* context, const variable_list& dy) {
    const TensorFunctor& functor = TensorFunctor::get_from_context(context);
    const variable_list inputs = context->get_saved_variables();
    require_untransformed(functor.name, "the saved tensor", inputs[0]);
    require_untransformed(functor.name, "dy", dy[0]);
    variable_list gradients(3);
    if (context->needs_input_grad(0)) {
      gradients[0] =
          at::GradMode::is_enabled()
              ? Backward::apply(inputs[0], dy[0], to_optional_tensor(inputs[1]), &functor)
              : functor.backward(inputs[0], dy[0]);
    }
    if (inputs[1].defined() && context->needs_input_grad(1)) {
      const auto compute_sums = [&] { return functor.parameter_gradients(inputs[0], dy[0]); };
      gradients[1] = NonDifferentiable::apply(&functor, second_order_error, compute_sums,
                                              at::TensorList{inputs[0], inputs[1], dy[0]});
    }
    return gradients;
  }
};

}  // namespace libtorch::detail
ACTFN_END
