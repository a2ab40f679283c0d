// The functors as modules, whose parameters an optimiser can learn.
#pragma once

#include <torch/nn/cloneable.h>

#include <ostream>
#include <string>
#include <utility>

#include "actfn/libtorch/apply.hpp"
#include "actfn/libtorch/parameters.hpp"

ACTFN_BEGIN
namespace libtorch {

template <class F>
class ModuleImpl : public torch::nn::Cloneable<ModuleImpl<F>> {
  /// Whether `weight` holds the logarithms of factors on `start`, which keeps them positive.
  static constexpr bool learns_factors =
      detail::is_single_peaked<F> || detail::is_instance_of<Mpelu, F>;

 public:
  /// The learnable parameter; undefined unless F is learnable.
  at::Tensor weight;
  /// A buffer with the initial parameters of `Sptlu`, `SinglePeaked` and `Mpelu`; else undefined.
  at::Tensor start;

  explicit ModuleImpl(F f = F()) : ModuleImpl(0, std::move(f)) {
    static_assert(!detail::takes_axis<F>, "actfn: this functor's module needs an axis too");
  }
  ModuleImpl(F f, std::int64_t axis) : ModuleImpl(axis, std::move(f)) {
    static_assert(detail::takes_axis<F>, "actfn: only Softmax, LogSoftmax and Prelu take an axis");
  }

  at::Tensor forward(const at::Tensor& x) {
    detail::check_input<F>(x, axis_);
    if constexpr (detail::is_learnable<F>) {
      detail::require_untransformed(F::name, "weight", weight);
      if (learns_factors) detail::require_untransformed(F::name, "start", start);
      const at::Tensor values = compute_parameters();
      return detail::apply(detail::replace_parameters(f_, values), x, axis_, values);
    } else {
      return detail::apply(f_, x, axis_);
    }
  }

  /// The functor with the parameters learned so far.
  F functor() const {
    if constexpr (detail::is_learnable<F>) {
      return detail::replace_parameters(f_, compute_parameters());
    } else {
      return f_;
    }
  }

  void reset() final {
    if constexpr (detail::is_learnable<F>) {
      const auto p = f_.parameters();
      const at::Tensor initial = at::tensor(at::ArrayRef(p.data(), p.data() + p.size()));
      if (learns_factors) start = this->register_buffer("start", initial);
      weight =
          this->register_parameter("weight", learns_factors ? at::zeros_like(initial) : initial);
    }
  }

  void pretty_print(std::ostream& stream) const override {
    const char* separator = "";
    const auto start_field = [&]() -> std::ostream& {
      return stream << std::exchange(separator, ", ");
    };
    stream << this->name() << '(';
    if constexpr (!detail::is_learnable<F>) {
      for (const auto parameter : f_.parameters()) start_field() << parameter;
    } else if (weight.is_cpu()) {
      for (const at::Tensor& parameter : compute_parameters().unbind()) {
        start_field() << parameter.item<double>();
      }
    } else {
      start_field() << "device=" << weight.device();
    }
    if (detail::takes_axis<F>) start_field() << "axis=" << axis_;
    stream << ')';
  }

 private:
  ModuleImpl(std::int64_t axis, F f)
      : ModuleImpl::Cloneable(std::string("actfn::") + F::name), f_(std::move(f)), axis_(axis) {
    if constexpr (detail::is_learnable<F>) detail::check_reconstruction(f_);
    reset();
  }

  /// The functor's parameters, in double, as a function of `weight` that meets their constraints.
  at::Tensor compute_parameters() const {
    detail::require_cpu(F::name, "weight", weight);
    at::Tensor w = weight.to(at::kDouble);
    if constexpr (learns_factors) {
      detail::require_cpu(F::name, "start", start);
      const at::Tensor initial = start.to(at::kDouble);
      const at::Tensor growth = w.nan_to_num().clamp(-10, 10).expm1();
      if (!detail::is_single_peaked<F>) return initial + initial * growth;
      // The factors are on the gaps between 0, alpha, beta and gamma.
      return initial + (initial.diff(1, 0, initial.new_zeros(1)) * growth).cumsum(0);
    } else if constexpr (detail::is_instance_of<Srelu, F>) {
      return at::stack({w[0], w[1], at::where(w[2] >= w[0], w[2], w[0]), w[3]});
    } else {
      return w;
    }
  }

  F f_;
  std::int64_t axis_;
};

/// A functor as a module, held by a shared pointer as LibTorch's own are. It is made from the
/// functor, and the axis if that takes one.
template <class F>
class Module : public torch::nn::ModuleHolder<ModuleImpl<F>> {
 public:
  using torch::nn::ModuleHolder<ModuleImpl<F>>::ModuleHolder;
};
template <class F, class = typename F::Scalar>
explicit Module(F) -> Module<F>;
template <class F>
explicit Module(F, std::int64_t) -> Module<F>;

}  // namespace libtorch
ACTFN_END
