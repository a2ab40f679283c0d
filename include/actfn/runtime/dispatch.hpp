// Selects the kernel that was compiled for the widest instruction set of this CPU.
//
// A loop's type differs between instruction sets only in the namespace of simd/target.hpp, so a
// hash of its name without that namespace is a key that all translation units agree on. A caller
// refers weakly to the function with that key, and the linker supplies those that were listed.
// The linkers of Windows and macOS reject an undefined weak reference, so there each key has a
// pointer, which is set at start-up.
#pragma once

#include "actfn/core/types.hpp"
#include "actfn/simd/cpu.hpp"

namespace actfn::core {

using KernelKey = std::uint64_t;

// The kernels are hidden unless cmake/dispatch.cmake compiles them for a shared library.
#if defined(ACTFN_GNU) && !defined(_WIN32) && defined(ACTFN_EXPORT_KERNELS)
#define ACTFN_KERNEL_VISIBILITY __attribute__((visibility("default")))
#else
#define ACTFN_KERNEL_VISIBILITY
#endif

#if !defined(ACTFN_GNU) || defined(_WIN32) || defined(__APPLE__)
template <InstructionSet, KernelKey, class... Arguments>
ACTFN_KERNEL_VISIBILITY inline void (*target_kernel)(Arguments...) = nullptr;
#elif defined(ACTFN_PRECOMPILED_KERNELS)
template <InstructionSet, KernelKey, class... Arguments>
void target_kernel(Arguments... arguments);  // Not weak, since there is no fallback.
#else
#define ACTFN_WEAK_KERNELS
template <InstructionSet, KernelKey, class... Arguments>
ACTFN_KERNEL_VISIBILITY __attribute__((weak)) void target_kernel(Arguments... arguments);
#endif

}  // namespace actfn::core

#define ACTFN_QUOTE(name) #name
#define ACTFN_NAME_OF(macro) ACTFN_QUOTE(macro)

ACTFN_BEGIN
namespace detail {

/// The unit tests define ACTFN_PRECOMPILED_KERNELS. Their calls then instantiate no kernel, and
/// link to those that were listed for `InstructionSet::Compiled`.
#ifdef ACTFN_PRECOMPILED_KERNELS
inline constexpr bool instantiates_kernels = false;
#else
inline constexpr bool instantiates_kernels = true;
#endif

/// One step of FNV-1a.
constexpr core::KernelKey mix_hash(core::KernelKey hash, core::KernelKey value) {
  return (hash ^ value) * 0x100000001b3;
}

/// The size and the alignment are part of the hash, so a type whose layout depends on the
/// instruction set finds no kernel but its own.
template <class X>
constexpr core::KernelKey hash_type(std::string_view name) {
  constexpr std::string_view target = ACTFN_NAME_OF(ACTFN_TARGET) "::";
  core::KernelKey hash = mix_hash(mix_hash(0xcbf29ce484222325, sizeof(X)), alignof(X));
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (name[i] == target[0] && name.substr(i, target.size()) == target) i += target.size();
    hash = mix_hash(hash, static_cast<unsigned char>(name[i]));
  }
  return hash;
}

constexpr std::string_view remove_template_arguments(std::string_view name) {
  std::size_t end = name.size();
  for (int depth = 0; (depth += (name[end - 1] == '>') - (name[end - 1] == '<')) != 0;) --end;
  return name.substr(0, end);
}

template <class X>
using SizeOf = decltype(sizeof(X));
/// X, or a stand-in if it is `void` or incomplete.
template <class X>
using Complete = std::conditional_t<core::has<SizeOf, X>, X, char>;

template <class X>
inline constexpr core::KernelKey kernel_key = hash_type<Complete<X>>(core::type_name<X>());

// g++ omits default arguments from a name unless they were spelled, so each is hashed separately.
template <template <class...> class Template, class... X>
inline constexpr core::KernelKey kernel_key<Template<X...>> = [] {
  core::KernelKey key = hash_type<Complete<Template<X...>>>(
      remove_template_arguments(core::type_name<Template<X...>>()));
  ((key = mix_hash(key, kernel_key<X>)), ...);
  return key;
}();

template <class Loop>
using KernelOf = decltype(&Loop::run);

template <core::InstructionSet Set, class Loop, class... Arguments>
ACTFN_FORCE_INLINE auto get_listed_kernel(void (* /*signature*/)(Arguments...)) {
  void (*kernel)(Arguments...) = core::target_kernel<Set, kernel_key<Loop>, Arguments...>;
#ifdef ACTFN_WEAK_KERNELS
  asm("" : "+r"(kernel));  // g++ assumes that a template's address is not null, even if it is weak.
#endif
  return kernel;
}

/// Returns the loop's kernel from another translation unit, or null.
template <class Loop>
ACTFN_FORCE_INLINE KernelOf<Loop> find_target_kernel() {
  using Set [[maybe_unused]] = core::InstructionSet;
#ifdef ACTFN_CAN_DISPATCH
  const Set set = simd::get_widest_instruction_set();
  if (set == Set::Avx512) return get_listed_kernel<Set::Avx512, Loop>(KernelOf<Loop>());
  if (set == Set::Avx2) return get_listed_kernel<Set::Avx2, Loop>(KernelOf<Loop>());
  return nullptr;
#elif defined(ACTFN_PRECOMPILED_KERNELS)
  return get_listed_kernel<Set::Compiled, Loop>(KernelOf<Loop>());
#else
  return nullptr;
#endif
}

template <class Loop>
ACTFN_FORCE_INLINE KernelOf<Loop> select_kernel() {
  const KernelOf<Loop> kernel = find_target_kernel<Loop>();
  if constexpr (instantiates_kernels) {
    if (kernel == nullptr) return Loop::run;
  }
  return kernel;
}

}  // namespace detail
ACTFN_END
