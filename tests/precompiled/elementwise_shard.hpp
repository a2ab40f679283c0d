// Splits the built-in elementwise functors into shards, which compile in parallel.
#pragma once

#include <actfn/dispatch/provide.hpp>
#include <tuple>

namespace test {

template <template <class...> class List, class... F>
std::tuple<F...> to_tuple(List<F...>);

template <class T>
using FunctorTuple = decltype(to_tuple(actfn::built_in::ElementwiseFunctors<T>()));

template <class F, class... Listed>
inline constexpr bool is_one_of = (std::is_same_v<F, Listed> || ...);

/// The tests use every call of these functors, and only the main calls of the others.
template <class F>
inline constexpr bool has_all_calls_tested =
    is_one_of<F, actfn::Sigmoid<float>, actfn::Sigmoid<actfn::Bfloat16>, actfn::Relu<float>,
              actfn::Relu<double>, actfn::LeakyRelu<actfn::Bfloat16>>;

template <class Operation, class S>
inline constexpr bool is_main_call = !actfn::simd::is_half<S> || Operation::output_count < 2;
template <class Operation, class Format, class S>
inline constexpr bool is_main_call<actfn::detail::WithAddition<Operation, Format>, S> = false;
template <class K, class S>
inline constexpr bool is_main_call<actfn::detail::BackwardFromOutput<K>, S> =
    !actfn::simd::is_half<S>;

template <class F, class... Operation>
auto list_tested_loops(actfn::core::List<Operation...> /*operations*/) {
  using namespace actfn;
  using S = typename F::Scalar;
  if constexpr (has_all_calls_tested<F>) {
    return dispatch::LoopsOf<F>();
  } else {
    return dispatch::list_loops<S>(
        core::Join<core::ListIf<is_main_call<Operation, S>, Operation>...>());
  }
}

template <class... F>
using TestedLoops = actfn::core::Join<decltype(list_tested_loops<F>(typename F::Operations()))...>;

/// Holds every `ShardCount`-th functor from `ShardIndex` on, in every type.
template <std::size_t ShardIndex, std::size_t ShardCount>
struct ElementwiseShard {
  static constexpr std::size_t functor_count =
      (std::tuple_size_v<FunctorTuple<float>> - ShardIndex + ShardCount - 1) / ShardCount;

  template <class T, std::size_t I>
  using Functor = std::tuple_element_t<ShardIndex + I * ShardCount, FunctorTuple<T>>;

  template <std::size_t... I>
  static TestedLoops<Functor<float, I>..., Functor<double, I>..., Functor<actfn::Float16, I>...,
                     Functor<actfn::Bfloat16, I>...>
      list_kernels(std::index_sequence<I...>);

  using Kernels = decltype(list_kernels(std::make_index_sequence<functor_count>()));
};

}  // namespace test
