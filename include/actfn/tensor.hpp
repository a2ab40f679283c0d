// The calls on Eigen::Tensor and TensorMap, in either layout.
//
// Each takes the functor, its inputs and its outputs, as the call on raw memory does. The softmax
// family and `Prelu` take an axis last, in place of the shape. An empty `Tensor` output is resized.
#pragma once

#include <string>
#include <tuple>
#include <unsupported/Eigen/CXX11/Tensor>

#include "actfn/actfn.hpp"

ACTFN_BEGIN
namespace tensor {

/// Describes one axis of a tensor to the calls on raw memory. A negative axis counts from the last.
template <class X>
Extents extents(const X& x, int axis, const char* function_name = "tensor::extents") {
  constexpr int rank = static_cast<int>(X::NumIndices);
  if (axis < -rank || axis >= rank) {
    core::fail(function_name, "the axis must lie in [%d, %d), got %d", -rank, rank, axis);
  }
  if (axis < 0) axis += rank;
  Extents shape{1, 1, 1};
  for (int d = 0; d < rank; ++d) {
    const bool is_inner = (d < axis) == (int{X::Layout} == int{Eigen::ColMajor});
    std::size_t& count = d == axis ? shape.length : is_inner ? shape.inner : shape.outer;
    count *= static_cast<std::size_t>(x.dimensions()[static_cast<std::size_t>(d)]);
  }
  return shape;
}

namespace detail {

template <class X>
inline constexpr bool is_resizable = false;
template <class S, int Rank, int Options, class Index>
inline constexpr bool is_resizable<Eigen::Tensor<S, Rank, Options, Index>> = true;

template <class F>
using TakesAxis = decltype(F::takes_axis);
template <class F>
using IsReduction = std::enable_if_t<F::is_reduction>;

template <class X>
using StorageCalls = decltype(std::declval<X&>().data(), std::declval<X&>().dimensions());

/// A `TensorRef` may stand for an expression, and then has no memory.
template <class X>
void require_memory(const char* function_name, const X& x) {
  if (x.data() != nullptr || x.size() == 0) return;
  core::fail(function_name,
             "a tensor must have memory; assign the expression to an Eigen::Tensor first");
}

template <class X>
std::string format_shape(const X& x) {
  std::string text;
  for (std::size_t d = 0; d < X::NumIndices; ++d)
    text += (d == 0 ? "" : " x ") + std::to_string(x.dimensions()[d]);
  return text;
}

/// An output may take a new shape only while it is empty, so it never frees what an input maps.
template <bool IsOutput, class X, class Other>
void require_same_shape(const char* function_name, const X& x, const Other& other) {
  static_assert(
      int{X::Layout} == int{Other::Layout} && int{X::NumIndices} == int{Other::NumIndices},
      "actfn: the tensors of one call must have the same rank and layout");
  if (IsOutput && is_resizable<Other> && other.size() == 0) return;
  for (std::size_t d = 0; d < X::NumIndices; ++d) {
    if (x.dimensions()[d] == other.dimensions()[d]) continue;
    core::fail(function_name, "the tensors must have the same shape, got %s and %s",
               format_shape(x).c_str(), format_shape(other).c_str());
  }
}

/// Calls call(data..., shape) on the arguments numbered I. The last `OutputCount` of those are
/// written.
template <std::size_t OutputCount, class Call, class Arguments, std::size_t... I>
void run(const char* function_name, const Call& call, const Arguments& arguments,
         std::index_sequence<I...>) {
  const auto& x = std::get<0>(arguments);
  (require_same_shape<(I + OutputCount >= sizeof...(I))>(function_name, x, std::get<I>(arguments)),
   ...);
  (require_memory(function_name, std::get<I>(arguments)), ...);
  const auto shape = [&] {
    if constexpr (sizeof...(I) < std::tuple_size_v<Arguments>) {
      return extents(x, static_cast<int>(std::get<sizeof...(I)>(arguments)), function_name);
    } else {
      return static_cast<std::size_t>(x.size());
    }
  }();
  const auto data = [&](auto& t, auto is_output) {
    if constexpr (is_output && is_resizable<std::remove_reference_t<decltype(t)>>) {
      if (t.size() == 0) t.resize(x.dimensions());
    }
    return t.data();
  };
  call(data(std::get<I>(arguments), std::bool_constant<(I + OutputCount >= sizeof...(I))>())...,
       shape);
}

template <class F, std::size_t OutputCount, class Call, class... Arguments>
void run(const Call& call, Arguments&... arguments) {
  constexpr std::size_t tensor_count = (std::size_t{!std::is_integral_v<Arguments>} + ...);
  constexpr bool has_axis_if_needed =
      tensor_count < sizeof...(Arguments) || !core::has<TakesAxis, F>;
  static_assert(has_axis_if_needed,
                "actfn: the softmax family needs the axis as the last argument");
  static_assert(!core::has<IsReduction, F>,
                "actfn: a reduction takes x.data() and actfn::tensor::extents(x, axis)");
  constexpr bool have_storage =
      ((std::is_integral_v<Arguments> || core::has<StorageCalls, Arguments>)&&...);
  static_assert(have_storage,
                "actfn: each tensor must be an Eigen::Tensor or a TensorMap; assign an expression, "
                "such as a chip or a slice, to an Eigen::Tensor first");
  if constexpr (have_storage && has_axis_if_needed && !core::has<IsReduction, F>) {
    run<OutputCount>(F::name, call, std::tie(arguments...),
                     std::make_index_sequence<tensor_count>());
  }
}

}  // namespace detail

/// forward(f, x, y), forward(gated, gate, value, y) or forward(softmax, x, y, axis).
template <class F, class... Arguments>
void forward(const F& f, Arguments&&... arguments) {
  detail::run<F, 1>([&](auto... raw) { f.forward(raw...); }, arguments...);
}

template <class F, class... Arguments>
void derivative(const F& f, Arguments&&... arguments) {
  static_assert(!core::has<detail::TakesAxis, F>, "actfn: a Jacobian is taken of one vector");
  detail::run<F, 1>([&](auto... raw) { f.derivative(raw...); }, arguments...);
}

template <class F, class... Arguments>
void second_derivative(const F& f, Arguments&&... arguments) {
  detail::run<F, 1>([&](auto... raw) { f.second_derivative(raw...); }, arguments...);
}

template <class F, class... Arguments>
void backward(const F& f, Arguments&&... arguments) {
  detail::run<F, 1>([&](auto... raw) { f.backward(raw...); }, arguments...);
}

template <class F, class... Arguments>
void backward(const Gated<F>& f, Arguments&&... arguments) {
  detail::run<Gated<F>, 2>([&](auto... raw) { f.backward(raw...); }, arguments...);
}

template <class F, class... Arguments>
void backward_from_output(const F& f, Arguments&&... arguments) {
  detail::run<F, 1>([&](auto... raw) { f.backward_from_output(raw...); }, arguments...);
}

template <class F, class... Arguments>
void forward_with_derivative(const F& f, Arguments&&... arguments) {
  detail::run<F, 2>([&](auto... raw) { f.forward_with_derivative(raw...); }, arguments...);
}

}  // namespace tensor
ACTFN_END
