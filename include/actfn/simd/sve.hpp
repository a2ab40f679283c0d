// The primitives for fixed-width SVE. The portable_*.hpp headers document each one.
#pragma once

#include "actfn/simd/types.hpp"

ACTFN_BEGIN
namespace simd::native {

inline constexpr const char* name = "sve";
inline constexpr int registers = 32;
inline constexpr bool has_fma = true;

template <class T>
ACTFN_INLINE Batch<T> optimization_barrier(Batch<T> x) {
  asm("" : "+w"(x.data));
  return x;
}

/// Converts the sizeless result of an intrinsic to a batch.
template <class T, class Sizeless>
ACTFN_INLINE Batch<T> to_batch(Sizeless x) {
  Batch<T> batch;
  batch.data = x;
  return batch;
}

template <class T>
ACTFN_INLINE Batch<T> min_propagate_nan(Batch<T> x, Batch<T> limit) {
  return to_batch<T>(svmin_x(svptrue_b8(), x.data, limit.data));
}
template <class T>
ACTFN_INLINE Batch<T> max_propagate_nan(Batch<T> x, Batch<T> limit) {
  return to_batch<T>(svmax_x(svptrue_b8(), x.data, limit.data));
}

template <class T>
ACTFN_INLINE Batch<T> as_batch(BatchMask<T> mask) {
  using Lanes = Batch<Bits<T>>;
  return xsimd::bitwise_cast<T>(
      to_batch<Bits<T>>(svsel(mask.data, Lanes(~Bits<T>{0}).data, Lanes(0).data)));
}
template <class T>
ACTFN_INLINE Batch<T> zero_unless(BatchMask<T> mask, Batch<T> x) {
  return xsimd::select(mask, x, Batch<T>(0));
}
template <class T>
ACTFN_INLINE Batch<T> zero_if(BatchMask<T> mask, Batch<T> x) {
  return xsimd::select(mask, Batch<T>(0), x);
}

/// Lane i is lane `index[i]` of x, or 0 if that index is out of range.
template <class T>
ACTFN_INLINE Batch<T> permute(Batch<T> x, Batch<Bits<T>> index) {
  return to_batch<T>(svtbl(x.data, index.data));
}

template <class T>
inline constexpr int table_bits = lanes<T> >= 8 ? 3 : 0;

template <class Entry, std::size_t Size, std::size_t... Lane>
ACTFN_INLINE Batch<Entry> load_table_entries(const Entry (&table)[Size],
                                             std::index_sequence<Lane...>) {
  const Entry entries[] = {table[Lane % 8 * Size / 8]...};
  return Batch<Entry>::load_unaligned(entries);
}
template <class Entry, std::size_t Size>
ACTFN_INLINE Batch<Entry> look_up(const Entry (&table)[Size], Batch<Entry> index) {
  if constexpr (table_bits<Entry> == 0) return Batch<Entry>(table[0]);
  return permute(load_table_entries(table, std::make_index_sequence<lanes<Entry>>()),
                 index & Batch<Entry>(7));
}

template <std::size_t Bytes>
ACTFN_INLINE Batch<float> swap_groups(Batch<float> x) {
  return permute(x, lane_numbers<std::uint32_t>() ^ Words(Bytes / 4));
}

template <class Pattern, class T, std::size_t... Lane>
ACTFN_INLINE Batch<T> shuffle_within_segments(Batch<T> a, Batch<T> b,
                                              std::index_sequence<Lane...> /*lanes*/) {
  using Lanes = Batch<Bits<T>>;
  const Lanes indices =
      Lanes::load_unaligned(lane_list<Bits<T>, Pattern::get_source_index(Lane, lanes<T>)...>);
  return permute(a, indices) | permute(b, indices - Lanes(lanes<T>));
}

template <class T>
ACTFN_INLINE svbool_t make_prefix_mask(std::size_t count) {
  return sizeof(T) == 4 ? svwhilelt_b32_u64(0, count) : svwhilelt_b64_u64(0, count);
}
template <class T>
ACTFN_INLINE Batch<T> load_partial(const T* source, std::size_t count) {
  return to_batch<T>(svld1(make_prefix_mask<T>(count), source));
}
template <class T>
ACTFN_INLINE void store_partial(T* destination, Batch<T> x, std::size_t count) {
  svst1(make_prefix_mask<T>(count), destination, x.data);
}

template <class Lane>
ACTFN_INLINE Batch<Lane> zero_extend_bytes(const std::uint8_t* source) {
  if constexpr (sizeof(Lane) == 4) {
    return to_batch<Lane>(svld1ub_u32(svptrue_b32(), source));
  } else {
    return to_batch<Lane>(svld1ub_u64(svptrue_b64(), source));
  }
}

struct Halves {
  std::uint16_t lane[lanes<float>];
};

ACTFN_INLINE Words zero_extend(Halves x) {
  return to_batch<std::uint32_t>(svld1uh_u32(svptrue_b32(), x.lane));
}
ACTFN_INLINE Halves upper_halves(Words x) {
  Halves halves{};
  svst1h_u32(svptrue_b32(), halves.lane, (x >> 16).data);
  return halves;
}
ACTFN_INLINE Batch<float> from_float16(Halves x) {
  return to_batch<float>(
      svcvt_f32_f16_x(svptrue_b32(), svreinterpret_f16_u32(zero_extend(x).data)));
}
ACTFN_INLINE Halves to_float16(Batch<float> x) {
  const svuint32_t low = svreinterpret_u32_f16(svcvt_f16_f32_x(svptrue_b32(), x.data));
  return upper_halves(to_batch<std::uint32_t>(low) << 16);
}

}  // namespace simd::native
ACTFN_END
