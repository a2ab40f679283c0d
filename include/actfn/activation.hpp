// Turns a kernel, which is a formula on a batch, into a functor with every call and layout.
#pragma once

#include "actfn/activations/apply.hpp"

ACTFN_BEGIN

/// An elementwise function.
///
/// The calls that return their result take a `T`, an `xsimd::batch<T>`, a pack of `transform` or
/// any dense Eigen object, and return the same kind; for Eigen, as a lazy expression. The others
/// take inputs, then outputs: containers, Eigen objects, or pointers and a count `n`. With a 16-bit
/// T, each of those arrays may also be of float. Inputs may overlap outputs in any way.
template <class Kernel, class T = float, Accuracy A = Accuracy::Full>
class Activation {
  static_assert(detail::require_supported<T>());

  using Real = RealOf<T>;
  using NoShape = detail::NoShape;
  using Forward = detail::Forward<Kernel>;
  using Derivative = detail::Derivative<Kernel>;
  using SecondDerivative = detail::SecondDerivative<Kernel>;
  using Backward = detail::Backward<Kernel>;
  using BackwardFromOutput = detail::BackwardFromOutput<Kernel>;
  using ForwardWithDerivative = detail::ForwardWithDerivative<Kernel>;

  template <class K>
  static constexpr bool has_second = kernels::has_second_derivative<K, Real>;
  template <class K>
  using IfSecond = std::enable_if_t<has_second<K>, int>;
  template <class K>
  static constexpr bool has_from_output = core::has<kernels::FromOutput, K, Real>;
  template <class K>
  using IfFromOutput = std::enable_if_t<has_from_output<K>, int>;
  template <class K>
  using Gradients =
      std::array<Real, std::tuple_size<kernels::ParameterDerivatives<K, Real>>::value>;

 public:
  using Scalar = T;
  using KernelType = Kernel;
  /// The operations that dispatch compiles for this functor.
  using Operations = core::Join<core::List<Forward, detail::WithAddition<Forward, simd::Format<T>>,
                                           Derivative, Backward, ForwardWithDerivative>,
                                core::ListIf<has_second<Kernel>, SecondDerivative>,
                                core::ListIf<has_from_output<Kernel>, BackwardFromOutput>,
                                core::ListIf<core::has<kernels::ParameterDerivatives, Kernel, Real>,
                                             detail::ParameterGradients<Kernel, Real>>>;
  static constexpr const char* name = kernels::get_kernel_name<Kernel>();
  static constexpr Accuracy accuracy = A;
  static constexpr bool is_pure = kernels::TraitsOf<Kernel>::is_pure;

  Activation() = default;
  explicit Activation(Kernel kernel) : kernel_(std::move(kernel)) {}

  /// f(x).
  template <class X>
  ACTFN_FORCE_INLINE auto operator()(X&& x) const {
    return forward(std::forward<X>(x));
  }
  template <class X>
  ACTFN_FORCE_INLINE auto forward(X&& x) const {
    return detail::apply<T>(Forward(formula()), kernel_.get_owner(), std::forward<X>(x));
  }
  template <class X, class Y, class Count = NoShape>
  ACTFN_FORCE_INLINE void forward(const X& x, Y&& y, const Count& n = {}) const {
    detail::call_map<T>(Forward(formula()), n, x, y);
  }

  /// f'(x), from the input.
  template <class X>
  ACTFN_FORCE_INLINE auto derivative(X&& x) const {
    return detail::apply<T>(Derivative(formula()), kernel_.get_owner(), std::forward<X>(x));
  }
  template <class X, class D, class Count = NoShape>
  ACTFN_FORCE_INLINE void derivative(const X& x, D&& d, const Count& n = {}) const {
    detail::call_map<T>(Derivative(formula()), n, x, d);
  }

  /// f''(x). A user's kernel has it only if it defines it.
  template <class X, class K = Kernel, IfSecond<K> = 0>
  ACTFN_FORCE_INLINE auto second_derivative(X&& x) const {
    return detail::apply<T>(SecondDerivative(formula()), kernel_.get_owner(), std::forward<X>(x));
  }
  template <class X, class D, class Count = NoShape, class K = Kernel, IfSecond<K> = 0>
  ACTFN_FORCE_INLINE void second_derivative(const X& x, D&& d, const Count& n = {}) const {
    detail::call_map<T>(SecondDerivative(formula()), n, x, d);
  }

  /// dy * f'(x), and +0 on a flat piece whatever dy is.
  template <class X, class Dy>
  ACTFN_FORCE_INLINE auto backward(X&& x, Dy&& dy) const {
    return detail::apply<T>(Backward(formula()), kernel_.get_owner(), std::forward<X>(x),
                            std::forward<Dy>(dy));
  }
  template <class X, class Dy, class Dx, class Count = NoShape>
  ACTFN_FORCE_INLINE void backward(const X& x, const Dy& dy, Dx&& dx, const Count& n = {}) const {
    detail::call_map<T>(Backward(formula()), n, x, dy, dx);
  }

  /// dy * f' at the point whose output is y. It exists only where y determines f'.
  template <class Y, class Dy, class K = Kernel, IfFromOutput<K> = 0>
  ACTFN_FORCE_INLINE auto backward_from_output(Y&& y, Dy&& dy) const {
    return detail::apply<T>(make_backward_from_output<Y>(), kernel_.get_owner(), std::forward<Y>(y),
                            std::forward<Dy>(dy));
  }
  template <class Y, class Dy, class Dx, class Count = NoShape, class K = Kernel,
            IfFromOutput<K> = 0>
  ACTFN_FORCE_INLINE void backward_from_output(const Y& y, const Dy& dy, Dx&& dx,
                                               const Count& n = {}) const {
    detail::call_map<T>(make_backward_from_output<Y>(), n, y, dy, dx);
  }

  /// Writes f(x) to y and f'(x) to d in one pass.
  template <class X, class Y, class D, class Count = NoShape>
  void forward_with_derivative(const X& x, Y&& y, D&& d, const Count& n = {}) const {
    detail::call_map<T>(ForwardWithDerivative(formula()), n, x, y, d);
  }

  /// Returns a `std::array` of the parameters as stored, in constructor order.
  auto parameters() const {
    if constexpr (core::has<kernels::Parameters, Kernel>) {
      return formula().parameters();
    } else {
      return std::array<Real, 0>{};
    }
  }

  /// Returns the sum of dy * df/dp for each learnable parameter p.
  template <class X, class Dy, class Count = NoShape, class K = Kernel>
  Gradients<K> parameter_gradients(const X& x, const Dy& dy, const Count& n = {}) const {
    using Operation = detail::ParameterGradients<K, Real>;
    core::WideSum sums[Operation::sum_count] = {};
    detail::call_map<T>(Operation(formula(), sums), n, x, dy);
    Gradients<K> gradients{};
    for (std::size_t k = 0; k < Operation::sum_count; ++k) {
      gradients[k] =
          static_cast<Real>(detail::get_scaled_sum(sums[k], Operation::derivative_scale));
    }
    return gradients;
  }

  // For the functors that are built from this one.
  ACTFN_FORCE_INLINE const Kernel& formula() const { return kernel_.get(); }
  ACTFN_FORCE_INLINE decltype(auto) get_kernel_owner() const { return kernel_.get_owner(); }

#ifndef ACTFN_NO_EIGEN
  /// What Eigen calls to vectorise `x.unaryExpr(f)`.
  template <class Packet>
  ACTFN_FORCE_INLINE Packet packetOp(const Packet& x) const {
    return detail::eigen::make_map_functor<T>(Forward(formula()), nullptr).packetOp(x);
  }
#endif

 private:
  // These are private, so that generic code finds the call missing and a direct call gets the
  // reason.
  template <class X, class... Rest, class K = Kernel, std::enable_if_t<!has_second<K>, int> = 0>
  X&& second_derivative(X&& x, Rest&&... /*rest*/) const {
    static_assert(has_second<K>,
                  "actfn: this kernel defines no second_derivative(x); one that is derived from a "
                  "built-in kernel does not inherit it");
    return std::forward<X>(x);
  }
  template <class Y, class... Rest, class K = Kernel,
            std::enable_if_t<!has_from_output<K>, int> = 0>
  Y&& backward_from_output(Y&& y, Rest&&... /*rest*/) const {
    static_assert(has_from_output<K>,
                  "actfn: this function's output does not fix its derivative, so it has no "
                  "backward_from_output; keep the input, and call backward");
    return std::forward<Y>(y);
  }

  /// If the outputs in a Y were rounded to 16 bits, so are the thresholds that they are compared
  /// with.
  template <class Y>
  ACTFN_FORCE_INLINE BackwardFromOutput make_backward_from_output() const {
    if constexpr (core::has<kernels::OutputCheck, Kernel>) formula().check_from_output();
    BackwardFromOutput operation(formula());
    if constexpr (simd::is_half<T> && core::has<kernels::RoundedThresholds, Kernel> &&
                  !std::is_same_v<detail::ScalarOf<Y>, float>) {
      operation.kernel.round_thresholds(
          [](float x) { return static_cast<float>(static_cast<T>(x)); });
    }
    return operation;
  }

  detail::KernelStorage<Kernel> kernel_;
};

ACTFN_END
