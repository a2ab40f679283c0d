// A user's own fused loop.
#pragma once

#include <tuple>

#include "actfn/math/pack_functions.hpp"
#include "actfn/runtime/calls.hpp"

ACTFN_BEGIN

/// The inputs and the outputs of `transform`. They refer to named objects, and hold temporaries.
template <class... X>
struct Inputs {
  std::tuple<X...> operands;
};
template <class... X>
struct Outputs {
  std::tuple<X...> operands;
};

template <class... X>
ACTFN_FORCE_INLINE Inputs<X...> in(X&&... x) {
  return {std::tuple<X...>(std::forward<X>(x)...)};
}
template <class... X>
ACTFN_FORCE_INLINE Outputs<X...> out(X&&... x) {
  return {std::tuple<X...>(std::forward<X>(x)...)};
}

namespace detail {

template <class Results>
using TupleSize = decltype(std::tuple_size<Results>::value);

/// A function of its own, so that the message appears once and not for each width of pack.
template <bool HasRightCount>
constexpr bool require_result_count() {
  static_assert(HasRightCount,
                "actfn: transform's operation must return one value for each output: a "
                "std::array of them, or the value itself for one");
  return HasRightCount;
}

/// A user's function as an operation. `Base` is a `MapOperation`.
template <class Function, class Base>
struct UserOperation : Base {
  static constexpr const char* get_name() { return "transform"; }
  static constexpr bool is_pure = false;

  ACTFN_FORCE_INLINE explicit UserOperation(const Function& given) : function(given) {}

  template <class V, class... Others>
  ACTFN_FLATTEN ACTFN_INLINE auto operator()(V x, Others... others) const {
    const auto results = function(std::move(x), std::move(others)...);
    using Results = std::remove_const_t<decltype(results)>;
    constexpr bool is_list = core::has<TupleSize, Results>;
    using Count = std::conditional_t<is_list, std::tuple_size<Results>, std::true_type>;
    constexpr bool has_right_count =
        require_result_count<std::size_t{Count::value} == Base::output_count>();
    simd::PackArray<V, Base::output_count> packs;
    if constexpr (has_right_count && is_list) {
      simd::unroll<Base::output_count>(
          [&](auto k) ACTFN_LAMBDA { packs.item[k] = V(std::get<k>(results)); });
    } else if constexpr (has_right_count) {
      packs.item[0] = V(results);
    }
    if constexpr (Base::output_count == 1) {
      return packs.item[0];
    } else {
      return packs;
    }
  }

  CopyOrReference<Function> function;
};

/// Deduces the T of a functor that would accept elements of these types, or void.
template <class S, class... Rest>
auto deduce_common_type(S* /*first*/, Rest*... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return static_cast<std::conditional_t<simd::is_supported<S>, S, void>*>(nullptr);
  } else {
    using T = std::remove_pointer_t<decltype(deduce_common_type(rest...))>;
    constexpr bool keeps_type =
        std::is_same_v<simd::Format<S>, simd::Format<T>> || std::is_same_v<S, RealOf<T>>;
    constexpr bool becomes_half = simd::is_half<S> && std::is_same_v<T, float>;
    return static_cast<
        std::conditional_t<keeps_type, T, std::conditional_t<becomes_half, S, void>>*>(nullptr);
  }
}

template <class X, class V>
using Repeated = V;

}  // namespace detail

/// Writes operation(inputs[i]...) to the outputs, in the library's own loop. The arguments are
/// containers of one size, Eigen objects of one shape, or pointers to `n` elements.
///
/// The operation is generic. It takes one pack for each input, and returns a pack or a `std::array`
/// of them. Packs have `+ - * /` and comparisons, mix with plain numbers, and can be passed to
/// `select`, `fma`, `abs`, `sqrt`, `min`, `max`, `exp`, `log`, `tanh` and any elementwise functor.
/// Inputs may overlap outputs in any way.
template <class Operation, class... In, class... Out, class Count = detail::NoShape>
ACTFN_FORCE_INLINE void transform(const Operation& operation, const Inputs<In...>& inputs,
                                  Outputs<Out...> outputs, const Count& n = {}) {
  static_assert(sizeof...(In) != 0 && sizeof...(Out) != 0,
                "actfn: transform needs at least one input and one output");
  using T = std::remove_pointer_t<decltype(detail::deduce_common_type(
      static_cast<detail::ScalarOf<In>*>(nullptr)...,
      static_cast<detail::ScalarOf<Out>*>(nullptr)...))>;
  static_assert(!std::is_void_v<T>,
                "actfn: transform's arrays must all be float, all double, or one 16-bit type "
                "and float");
  if constexpr (!std::is_void_v<T>) {
    constexpr bool is_generic =
        std::is_invocable_v<const Operation&, detail::Repeated<In, simd::Vector<RealOf<T>>>...>;
    static_assert(is_generic,
                  "actfn: transform's operation gets one pack for each input, so its parameters "
                  "must be auto, not float or double");
    if constexpr (is_generic) {
      const detail::UserOperation<Operation, detail::MapOperation<sizeof...(In), sizeof...(Out)>>
          wrapped(operation);
      std::apply(
          [&](auto&... out) ACTFN_FORCE_LAMBDA {
            std::apply([&](auto&... in)
                           ACTFN_FORCE_LAMBDA { detail::call_map<T>(wrapped, n, in..., out...); },
                       inputs.operands);
          },
          outputs.operands);
    }
  }
}

/// Names an operation of `transform` to `actfn_dispatch`.
template <class Operation, class T, std::size_t InputCount, std::size_t OutputCount>
struct Transform {
  using Scalar = T;
  using Operations =
      core::List<detail::UserOperation<Operation, detail::MapOperation<InputCount, OutputCount>>>;
};

ACTFN_END
