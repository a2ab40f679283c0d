// One functor's calls on tensors, and their entry point into autograd.
#pragma once

#include <ATen/ATen.h>

#include <vector>

#include "actfn/libtorch/nodes.hpp"
#include "actfn/libtorch/partition.hpp"

ACTFN_BEGIN
namespace libtorch::detail {

template <class F>
class TypedTensorFunctor final : public TensorFunctor {
  using T = typename F::Scalar;
  using Real = RealOf<T>;

 public:
  TypedTensorFunctor(F f, std::int64_t axis) : f_(std::move(f)), axis_(axis) {
    name = F::name;
    saves_output = detail::saves_output<F>();
  }

  Tensor forward(const Tensor& x) const override {
    return map<T>(make_dense(x), [&](const T* in, T* y, auto shape) { f_.forward(in, y, shape); });
  }

  Tensor backward(const Tensor& saved, const Tensor& dy) const override {
    const auto call = [&](const T* in, const T* gradient, T* dx, auto shape) {
      if constexpr (is_softmax<F>) {
        f_.backward_from_output(in, gradient, dx, shape);
      } else {
        // A saved output has the same derivative as its input: see saves_output.
        f_.backward(in, gradient, dx, shape);
      }
    };
    const Tensor x = make_dense(saved);
    if (has_same_layout(dy, x)) return map<T>(x, call, dy);
    const Tensor dx = empty_like<T>(x).copy_(dy);
    return write<T>(dx, call, x, dx);
  }

  Tensor parameter_gradients(const Tensor& saved, const Tensor& strided_dy) const override {
    if constexpr (is_learnable<F>) {
      const Tensor x = make_dense(saved);
      const Tensor dy =
          has_same_layout(strided_dy, x) ? strided_dy : empty_like<T>(x).copy_(strided_dy);
      const Partition<F> partition(x, axis_);
      std::vector<ParameterGradients<F>> partial_sums(partition.get_chunk_count());
      parallel_for(partial_sums.size(), [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
          partial_sums[i] = f_.parameter_gradients(get_data(x) + partition.get_offset(i),
                                                   get_data(dy) + partition.get_offset(i),
                                                   partition.get_shape(i, i + 1));
        }
      });
      std::vector<double> sums(static_cast<std::size_t>(f_.parameters().size()));
      for (const auto& partial_sum : partial_sums) {
        for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += double{partial_sum.data()[k]};
      }
      return at::tensor(sums, at::kDouble);
    } else {
      return {};
    }
  }

  Tensor compute_saved_gradient(const Tensor& saved, const Tensor& dy,
                                const Tensor& g) const override {
    if constexpr (is_softmax<F>) {
      const Tensor y = saved.to(dtype<Real>);
      const Tensor h = divide_by_temperature(y, g);
      const Tensor d = zero_masked(y, dy);
      if constexpr (is_instance_of<LogSoftmax, F>) return -h * y.exp() * sum_over_axis(d);
      return h * (d - sum_over_axis(y * d)) - d * sum_over_axis(y * h);
    } else if constexpr (core::has<SecondDerivativeResult, F>) {
      const auto call = [&](const T* x, Real* d, auto shape) { f_.second_derivative(x, d, shape); };
      const auto compute_second_derivative = [&] { return map<Real>(make_dense(saved), call); };
      return NonDifferentiable::apply(this, "there is no third derivative",
                                      compute_second_derivative, at::TensorList(saved)) *
             dy * g;
    } else {
      core::fail(name, "a gradient of the second order needs the kernel's second_derivative(x)");
    }
  }

  Tensor compute_dy_gradient(const Tensor& saved, const Tensor& g,
                             const Tensor& parameters) const override {
    if constexpr (is_instance_of<LogSoftmax, F>) {
      const Tensor y = saved.to(dtype<Real>);
      const Tensor h = divide_by_temperature(y, g);
      return zero_masked(y, h - sum_over_axis(h * y.exp()));
    } else {
      // The Jacobian is symmetric.
      return Backward::apply(saved, g, to_optional_tensor(parameters), this);
    }
  }

 private:
  static const T* get_data(const Tensor& x) { return static_cast<const T*>(x.const_data_ptr()); }

  template <class Out>
  static Tensor empty_like(const Tensor& x) {
    return at::detail::empty_strided_cpu(x.sizes(), x.strides(), dtype<Out>);
  }

  /// Calls call(inputs..., output, shape) on each thread's chunks. All tensors have one layout.
  template <class Out, class Call, class... Inputs>
  Tensor write(const Tensor& output, const Call& call, const Inputs&... inputs) const {
    const Partition<F> partition(output, axis_);
    auto* const out = static_cast<Out*>(output.mutable_data_ptr());
    parallel_for(partition.get_chunk_count(), [&](std::size_t begin, std::size_t end) {
      const std::size_t offset = partition.get_offset(begin);
      call(get_data(inputs) + offset..., out + offset, partition.get_shape(begin, end));
    });
    return output;
  }
  template <class Out, class Call, class... Others>
  Tensor map(const Tensor& x, const Call& call, const Others&... others) const {
    return write<Out>(empty_like<Out>(x), call, x, others...);
  }

  // For the softmax family, which ignores the gradient of a masked element.
  Tensor sum_over_axis(const Tensor& x) const { return x.sum(axis_, /*keepdim=*/true); }
  Tensor divide_by_temperature(const Tensor& y, const Tensor& g) const {
    return zero_masked(y, g) / f_.parameters()[0];
  }
  static Tensor zero_masked(const Tensor& y, const Tensor& x) {
    return x.to(dtype<Real>).masked_fill(is_instance_of<LogSoftmax, F> ? y.isneginf() : y == 0, 0);
  }

  F f_;
  std::int64_t axis_;
};

/// f(x), for an x that has passed `check_input`. `parameters` are f's, if a module learns them.
template <class F>
Tensor apply(const F& f, const Tensor& x, std::int64_t axis, const Tensor& parameters = {}) {
  const bool is_learning = parameters.defined() && parameters.requires_grad();
  if (!at::GradMode::is_enabled() || !(is_learning || x.requires_grad())) {
    return TypedTensorFunctor<F>(f, axis).forward(x);
  }
  const auto functor = c10::make_intrusive<TypedTensorFunctor<F>>(f, axis);
  return Forward::apply(x, is_learning ? std::optional(parameters) : std::nullopt,
                        static_cast<const TensorFunctor*>(functor.get()));
}

}  // namespace libtorch::detail
ACTFN_END
