#pragma once

#include "actfn/activation.hpp"

ACTFN_BEGIN
namespace detail {

template <class K, std::size_t InputCount, std::size_t OutputCount>
struct GatedOperation : KernelOperation<K, InputCount, OutputCount> {
  using GatedOperation::KernelOperation::KernelOperation;
  static constexpr const char* get_name() { return "Gated"; }
  static constexpr Rounding rounding = Rounding::TiesToEven;
};

template <class K>
struct GatedForward : GatedOperation<K, 2, 1> {
  static constexpr const char* operand_names = "gate value y";
  using GatedForward::GatedOperation::GatedOperation;

  template <class V>
  ACTFN_INLINE V operator()(const V& gate, const V& value) const {
    return kernels::times(this->kernel, gate, value);
  }
};

template <class K>
struct GatedBackward : GatedOperation<K, 3, 2> {
  static constexpr const char* operand_names = "gate value dy d_gate d_value";
  using GatedBackward::GatedOperation::GatedOperation;

  template <class V>
  ACTFN_INLINE simd::PackArray<V, 2> operator()(const V& gate, const V& value, const V& dy) const {
    const V product = dy * value;
    if (math::may_have_overflowed(product) ||
        (!has_bounded_derivative && simd::is_unlikely(any(is_subnormal(product))))) {
      return {{backward_in_two_steps(gate, value, dy), kernels::times(this->kernel, gate, dy)}};
    }
    return {
        {kernels::backward(this->kernel, gate, product), kernels::times(this->kernel, gate, dy)}};
  }

 private:
  static constexpr bool has_bounded_derivative = kernels::TraitsOf<K>::has_bounded_derivative;

  template <class V>
  static ACTFN_INLINE typename V::Mask is_subnormal(const V& x) {
    return abs(x) < simd::smallest_normal<typename V::Scalar>;
  }

  /// dy * value may overflow or underflow although its product with the derivative does not. In
  /// those lanes the derivative is first multiplied by the factor that is closer to 1.
  template <class V>
  ACTFN_INLINE V backward_in_two_steps(const V& gate, const V& value, const V& dy) const {
    const V product = dy * value;
    const auto dy_is_larger = abs(dy) > abs(value);
    const V larger = select(dy_is_larger, dy, value);
    const V smaller = select(dy_is_larger, value, dy);
    const auto overflow_mask = math::is_not_finite(product) & !math::is_not_finite(larger);
    V first = select(overflow_mask, smaller, product);
    V last = select(overflow_mask, larger, 1);
    if constexpr (!has_bounded_derivative) {
      const auto underflow_mask = is_subnormal(product) & (smaller != 0);
      first = select(underflow_mask, larger, first);
      last = select(underflow_mask, smaller, last);
    }
    const V partial = kernels::backward(this->kernel, gate, first);
    return select(partial == 0, partial, partial * last);
  }
};

}  // namespace detail

/// f(gate) * value in one pass: GLU with `Sigmoid`, SwiGLU with `Silu` and GeGLU with `Gelu`. Its
/// methods accept the same argument types as those of `Activation`.
template <class F>
class Gated {
  using Forward = detail::GatedForward<typename F::KernelType>;
  using Backward = detail::GatedBackward<typename F::KernelType>;

 public:
  using Scalar = typename F::Scalar;
  using Operations = core::List<Forward, Backward>;
  static constexpr const char* name = "Gated";

  Gated() = default;
  explicit Gated(F f) : f_(std::move(f)) {}

  template <class Gate, class Value>
  ACTFN_FORCE_INLINE auto operator()(Gate&& gate, Value&& value) const {
    return forward(std::forward<Gate>(gate), std::forward<Value>(value));
  }
  template <class Gate, class Value>
  ACTFN_FORCE_INLINE auto forward(Gate&& gate, Value&& value) const {
    return detail::apply<Scalar>(Forward(f_.formula()), f_.get_kernel_owner(),
                                 std::forward<Gate>(gate), std::forward<Value>(value));
  }
  template <class Gate, class Value, class Y, class Count = detail::NoShape>
  void forward(const Gate& gate, const Value& value, Y&& y, const Count& n = {}) const {
    detail::call_map<Scalar>(Forward(f_.formula()), n, gate, value, y);
  }

  /// Writes dy * value * f'(gate) to d_gate and dy * f(gate) to d_value.
  template <class Gate, class Value, class Dy, class DGate, class DValue,
            class Count = detail::NoShape>
  void backward(const Gate& gate, const Value& value, const Dy& dy, DGate&& d_gate,
                DValue&& d_value, const Count& n = {}) const {
    detail::call_map<Scalar>(Backward(f_.formula()), n, gate, value, dy, d_gate, d_value);
  }

  /// Returns the parameters of the gate's functor.
  auto parameters() const { return f_.parameters(); }

 private:
  F f_;
};

ACTFN_END
