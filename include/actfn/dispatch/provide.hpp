// Defines the kernels of some functors for one instruction set. cmake/dispatch.cmake writes the
// files that include this, each with the flags of its set.
#pragma once

#include "actfn/actfn.hpp"

// Defines the kernels of `dispatch::Listed` for one instruction set. With g++ and clang this is not
// a dynamic initialiser, since cmake/check_initialisers.cmake rejects those.
#if defined(ACTFN_WEAK_KERNELS)
#define ACTFN_PROVIDE_KERNELS(Set) \
  __attribute__((used)) static const auto listed_kernels = provide<Set>(Listed())
#elif defined(ACTFN_GNU)
#define ACTFN_PROVIDE_KERNELS(Set)                                                        \
  __attribute__((constructor)) static void register_kernels() { provide<Set>(Listed()); } \
  static_assert(true)
#else
#define ACTFN_PROVIDE_KERNELS(Set) \
  [[maybe_unused]] static const bool are_registered = provide<Set>(Listed())
#endif

namespace actfn::dispatch {

/// The element type of a map kernel's operand `Index`, in a call on arrays of S.
template <class Operation, std::size_t Index, class S,
          class Element =
              std::conditional_t<Operation::get_role(Index) == detail::Role::Element, S, RealOf<S>>>
using OperandElement = std::conditional_t<(Index < Operation::input_count), const Element, Element>;

template <class Operation, class S, std::size_t... I>
auto list_loops(std::index_sequence<I...> /*operands*/) {
  using T = RealOf<S>;
  if constexpr (core::has<detail::SliceTag, Operation>) {
    return core::List<detail::SliceLoop<Operation>, detail::SingleRowLoop<Operation>,
                      detail::TransposeLoop<T, std::true_type>,
                      detail::TransposeLoop<T, std::false_type>, detail::SliceSumLoop<T>,
                      detail::MaskConversionLoop<T>>();
  } else {
    return core::List<
        typename Operation::template Loop<Operation, OperandElement<Operation, I, S>...>>();
  }
}

template <class S, class... Operation>
auto list_loops(core::List<Operation...> /*operations*/) {
  return (core::List<>() + ... +
          list_loops<Operation, S>(std::make_index_sequence<Operation::operand_count>()));
}

/// The loops of a functor on arrays of its own type.
template <class F, class S = simd::Format<typename F::Scalar>>
using OwnLoops = decltype(list_loops<S>(typename F::Operations()) +
                          core::ListIf<simd::is_half<S>, detail::ConversionLoop<S, float>,
                                       detail::ConversionLoop<float, S>>());

/// Those that a 16-bit functor shares with float, for calls that mix the two.
template <class F>
using MixedLoops =
    std::conditional_t<simd::is_half<typename F::Scalar>,
                       decltype(list_loops<float>(typename F::Operations())), core::List<>>;

/// What `actfn_dispatch` compiles for these functors.
template <class... F>
using LoopsOf = core::Join<OwnLoops<F>..., MixedLoops<F>...>;

/// Shard number `Index` of the built-in functors, in every format.
template <std::size_t Index, std::size_t ShardCount>
struct Shard {
  template <class... F, std::size_t... I>
  static core::Join<core::ListIf<I % ShardCount == Index, F>...> select(core::List<F...>,
                                                                        std::index_sequence<I...>);
  template <class... F>
  static core::Join<OwnLoops<F>...> list_own_loops(core::List<F...>);
  template <class T>
  using For = decltype(list_own_loops(
      select(built_in::Functors<T>(), std::make_index_sequence<built_in::Functors<T>::size>())));

  using Loops = core::Join<For<float>, For<double>, For<Float16>, For<Bfloat16>>;
};

/// The including file defines this as a class derived from a list of loops.
struct Listed;

template <class Kernel, class Loop>
constexpr Kernel get_kernel_if_same_signature() {
  if constexpr (std::is_same_v<Kernel, detail::KernelOf<Loop>>) return Loop::run;
  return nullptr;
}

template <class Kernel, class... Loop>
constexpr Kernel find_kernel(core::KernelKey key, core::List<Loop...> /*loops*/) {
  constexpr core::KernelKey keys[] = {detail::kernel_key<Loop>...};
  constexpr Kernel kernels[] = {get_kernel_if_same_signature<Kernel, Loop>()...};
  std::size_t index = 0;
  while (keys[index] != key) ++index;
  return kernels[index];
}

/// Whether a name is unique in a program. That of a lambda, of a local class, or of a type in an
/// unnamed namespace is not.
constexpr bool is_unique_name(std::string_view name) {
  bool is_unique = true;
  for (const std::string_view mark :
       {"(lambda", "<lambda", "{anonymous}", "anonymous namespace", "anonymous-namespace", ")::"}) {
    is_unique = is_unique && name.find(mark) == std::string_view::npos;
  }
  return is_unique;
}

/// clang limits both the steps of one constant expression and the terms of a fold.
template <class Loop>
inline constexpr bool has_unique_name = is_unique_name(core::type_name<Loop>());
template <bool... Values>
inline constexpr bool are_all_true = std::is_same_v<std::integer_sequence<bool, true, Values...>,
                                                    std::integer_sequence<bool, Values..., true>>;

#ifdef ACTFN_WEAK_KERNELS
template <core::InstructionSet Set, class Loop, class... Arguments>
constexpr auto get_definition(void (* /*signature*/)(Arguments...)) {
  return core::target_kernel<Set, detail::kernel_key<Loop>, Arguments...>;
}

/// Naming the functions makes the compiler emit them. The linker drops this object, and any of them
/// that no call refers to.
template <core::InstructionSet Set, class Loop>
static constexpr auto definition = get_definition<Set, Loop>(detail::KernelOf<Loop>());
#else
/// Runs on every CPU, though it is compiled for a wide one. A volatile move uses no vector.
template <core::InstructionSet Set, class Loop, class... Arguments>
static int register_kernel(void (* /*signature*/)(Arguments...)) {
  void (*volatile & pointer)(Arguments...) =
      core::target_kernel<Set, detail::kernel_key<Loop>, Arguments...>;
  pointer = Loop::run;
  return 0;
}
#endif

template <core::InstructionSet Set, class... Loop>
constexpr auto provide(core::List<Loop...> /*loops*/) {
  static_assert(
      are_all_true<has_unique_name<Loop>...>,
      "actfn: actfn_dispatch cannot list a lambda, a local class or a type in an unnamed "
      "namespace, since its name does not identify it; use a struct in a named namespace");
#ifdef ACTFN_WEAK_KERNELS
  return std::array<const void*, sizeof...(Loop)>{&definition<Set, Loop>...};
#else
  static_cast<void>(
      std::initializer_list<int>{register_kernel<Set, Loop>(detail::KernelOf<Loop>())...});
  return true;
#endif
}

}  // namespace actfn::dispatch

#ifdef ACTFN_WEAK_KERNELS
template <actfn::core::InstructionSet Set, actfn::core::KernelKey Key, class... Arguments>
void actfn::core::target_kernel(Arguments... arguments) {
  constexpr auto kernel = dispatch::find_kernel<void (*)(Arguments...)>(
      Key, std::conditional_t<Key == Key, dispatch::Listed, void>());
  kernel(arguments...);
}
#endif
