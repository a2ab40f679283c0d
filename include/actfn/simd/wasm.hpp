// The primitives for WebAssembly with -msimd128. The portable_*.hpp headers document each one.
#pragma once

#include "actfn/simd/types.hpp"

ACTFN_BEGIN
namespace simd::native {

inline constexpr const char* name = "wasm";

// The operand is a WebAssembly local, which the engine keeps in a register.
template <class T>
ACTFN_INLINE Batch<T> optimization_barrier(Batch<T> x) {
  asm("" : "+r"(x.data));
  return x;
}

// The IEEE minimum and maximum take up to eight instructions on x86. pmin and pmax take one.
template <class T>
ACTFN_INLINE Batch<T> min_propagate_nan(Batch<T> x, Batch<T> limit) {
  return sizeof(T) == 4 ? wasm_f32x4_pmin(x, limit) : wasm_f64x2_pmin(x, limit);
}
template <class T>
ACTFN_INLINE Batch<T> max_propagate_nan(Batch<T> x, Batch<T> limit) {
  return sizeof(T) == 4 ? wasm_f32x4_pmax(x, limit) : wasm_f64x2_pmax(x, limit);
}

// If the compiler knows that a mask comes from a comparison, it applies the mask with a bitselect,
// which takes three instructions on x86.
template <class T>
ACTFN_INLINE BatchMask<T> not_less(Batch<T> a, Batch<T> b) {
  return wasm_v128_not(optimization_barrier<T>((a < b).data));
}

template <class T>
ACTFN_INLINE Batch<T> as_batch(BatchMask<T> mask) {
  return mask.data;
}

template <std::size_t Bytes>
ACTFN_INLINE Batch<float> swap_groups(Batch<float> x) {
  constexpr int step = Bytes / 4;
  return wasm_i32x4_shuffle(x, x, 0 ^ step, 1 ^ step, 2 ^ step, 3 ^ step);
}

template <std::size_t Bytes, bool Odd>
ACTFN_INLINE Batch<float> pair_groups(Batch<float> a, Batch<float> b) {
  if constexpr (Bytes == 8) return wasm_i64x2_shuffle(a, b, Odd, 2 + Odd);
  return wasm_i32x4_shuffle(a, b, Odd, 4 + Odd, 2 + Odd, 6 + Odd);
}

template <class Pattern, class T, std::size_t... Lane>
ACTFN_INLINE Batch<T> shuffle_within_segments(Batch<T> a, Batch<T> b,
                                              std::index_sequence<Lane...> /*lanes*/) {
  constexpr int indices[] = {static_cast<int>(Pattern::get_source_index(Lane, lanes<T>))...};
  if constexpr (sizeof(T) == 4) {
    return wasm_i32x4_shuffle(a, b, indices[0], indices[1], indices[2], indices[3]);
  } else {
    return wasm_i64x2_shuffle(a, b, indices[0], indices[1]);
  }
}

template <class Lane>
ACTFN_INLINE Batch<Lane> zero_extend_bytes(const std::uint8_t* source) {
  const v128_t words = wasm_u32x4_extend_low_u16x8(wasm_u16x8_load8x8(source));
  return sizeof(Lane) == 4 ? words : wasm_u64x2_extend_low_u32x4(words);
}

using Halves = std::int64_t;

ACTFN_INLINE Words zero_extend(Halves x) {
  return wasm_u32x4_extend_low_u16x8(wasm_i64x2_splat(x));
}
ACTFN_INLINE Halves upper_halves(Words x) {
  return wasm_i64x2_extract_lane(wasm_i16x8_shuffle(x, x, 1, 3, 5, 7, 1, 3, 5, 7), 0);
}

}  // namespace simd::native
ACTFN_END
