// `exp`, `log` and `tanh` of a pack, for users' operations. Argument-dependent lookup finds them.
#pragma once

#include "actfn/math/log.hpp"
#include "actfn/math/tanh.hpp"

ACTFN_BEGIN
namespace simd {

/// A result below the smallest normal number is flushed to 0.
template <class PackFormat, std::size_t... I>
ACTFN_INLINE Pack<PackFormat, I...> exp(const Pack<PackFormat, I...>& x) {
  return math::exp_full_range(x);
}

template <class PackFormat, std::size_t... I>
ACTFN_INLINE Pack<PackFormat, I...> log(const Pack<PackFormat, I...>& x) {
  return math::log_full_range(x);
}

template <class PackFormat, std::size_t... I>
ACTFN_INLINE Pack<PackFormat, I...> tanh(const Pack<PackFormat, I...>& x) {
  return math::tanh_by_addition(x);
}

}  // namespace simd
ACTFN_END
