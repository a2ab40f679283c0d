// The types that arrays are stored in, and the batches that they are computed in.
#pragma once

#include <utility>

#include "actfn/core/float16.hpp"
#include "actfn/simd/scalar.hpp"

namespace Eigen {  // NOLINT(readability-identifier-naming)
struct half;
struct bfloat16;
}  // namespace Eigen

ACTFN_BEGIN
namespace simd {

// g++ 12 defines __FLT16_MAX__ on every target, but supports _Float16 in C++ only on x86. Clang
// defines it for WebAssembly, which also lacks the type.
#if defined(__FLT16_MAX__) && !defined(__wasm__) && \
    (defined(__clang__) || __GNUC__ > 12 || defined(__SSE2__))
__extension__ using CompilersHalf = _Float16;
#else
using CompilersHalf = Float16;
#endif

/// The library's canonical type for T's storage format. Loops are instantiated only for these
/// types.
template <class T>
using Format =
    std::conditional_t<std::is_same_v<T, Eigen::half> || std::is_same_v<T, CompilersHalf>, Float16,
                       std::conditional_t<std::is_same_v<T, Eigen::bfloat16>, Bfloat16, T>>;

template <class T>
inline constexpr bool is_half = std::is_same_v<Format<std::remove_const_t<T>>, Float16> ||
                                std::is_same_v<Format<std::remove_const_t<T>>, Bfloat16>;

/// The type of T's parameters and arithmetic: float for the 16-bit types, else T.
template <class T>
using RealOf = std::conditional_t<is_half<T>, float, std::remove_const_t<T>>;

template <class T>
inline constexpr bool is_supported = std::is_same_v<RealOf<T>, float> || std::is_same_v<T, double>;

/// How a float is rounded to bfloat16, from the most to the least expensive. `Exact` truncates, for
/// values that are already representable. `Float16` always uses `TiesToEven`.
enum class Rounding { TiesToEven, TiesAway, Exact };

template <class T>
using Batch = xsimd::batch<T>;
template <class T>
using BatchMask = xsimd::batch_bool<T>;
using Words = Batch<std::uint32_t>;

template <class T>
inline constexpr std::size_t lanes = Batch<T>::size;

/// The number of lanes in a quad: four, or the whole batch if that is smaller. Short rows are
/// loaded and stored in quads.
template <class T>
inline constexpr std::size_t quad_lanes = min_of<std::size_t>(lanes<T>, 4);

template <class T>
ACTFN_INLINE Batch<Bits<T>> as_bits(Batch<T> x) {
  return xsimd::bitwise_cast<Bits<T>>(x);
}
template <class T>
ACTFN_INLINE Batch<float> as_floats(Batch<T> x) {
  return xsimd::bitwise_cast<float>(x);
}

template <class Number, std::size_t... Lane>
inline constexpr Number lane_list[] = {static_cast<Number>(Lane)...};

template <class Number, std::size_t... Lane>
ACTFN_INLINE Batch<Number> lane_numbers(std::index_sequence<Lane...> /*lanes*/) {
  return Batch<Number>::load_unaligned(lane_list<Number, Lane...>);
}

/// The batch of lane indices: 0, 1, 2, ...
template <class Number>
ACTFN_INLINE Batch<Number> lane_numbers() {
  return lane_numbers<Number>(std::make_index_sequence<lanes<Number>>());
}

/// Uninitialised stack storage for `Count` elements of type S.
template <class S, std::size_t Count>
struct UninitializedArray {
  ACTFN_FORCE_INLINE S* data() { return reinterpret_cast<S*>(bytes); }

  alignas(64) unsigned char bytes[Count * sizeof(S)];
};

}  // namespace simd

using simd::RealOf;

ACTFN_END
