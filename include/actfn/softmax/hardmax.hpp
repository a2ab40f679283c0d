#pragma once

#include "actfn/softmax/passes.hpp"
#include "actfn/softmax/slice_functor.hpp"

ACTFN_BEGIN
namespace detail {

template <class T>
struct HardmaxForward : SliceOperation<T, 1, Role::Element, Role::Element> {
  static constexpr const char* get_name() { return "Hardmax"; }
  static constexpr const char* operand_names = "x y";

  ACTFN_INLINE void run(SliceBlock& block) const {
    Accumulator<T> maximum;
    read_chunks(block, [&] { update_maximum(block, get_array<const T>(block, 0), maximum); });

    // A fully masked slice has no maximum, and keeps this index.
    constexpr std::size_t no_index = SIZE_MAX;
    std::size_t indices[core::max_block_bytes / sizeof(T)];
    for (std::size_t slice = 0; slice < block.slice_count; ++slice) indices[slice] = no_index;
    Accumulator<T> rank;
    read_chunks(block, [&] {
      update_rank(block, get_array<const T>(block, 0), maximum, rank);
      for (std::size_t slice = 0; slice < block.slice_count; ++slice) {
        const simd::Bits<T> bits = simd::to_bits(rank.values[slice]);
        if (indices[slice] != no_index || bits > first_rank) continue;
        indices[slice] = block.chunk.begin + static_cast<std::size_t>(first_rank - bits);
      }
    });

    Statistic<T> zero;  // NaN in a slice that has one.
    for_each_slice_batch<T>(block, [&](std::size_t slice) {
      const simd::Vector<T> slice_rank = rank.load(slice);
      zero.store(slice, zero_unless(math::is_not_finite(slice_rank) & (slice_rank > 0),
                                    simd::get_nan<T>()));
    });
    write_chunks(block, [&] {
      const Array<T> y = get_array<T>(block, 1);
      run_pass<T>(
          block, [=](const auto& cursor, const auto& value) { cursor.store(y, value); }, zero);
      fill_masked(block, y, zero);
      for (std::size_t slice = 0; slice < block.slice_count; ++slice) {
        if (indices[slice] < block.chunk.begin || indices[slice] >= block.chunk.end) continue;
        get_element(block, y, slice, indices[slice] - block.chunk.begin) += 1;
      }
    });
  }

 private:
  /// The bits of the largest finite number.
  static constexpr simd::Bits<T> first_rank = simd::exponent_field<T> - 1;

  /// Finds the largest rank. An element at the maximum has the positive number with the bits
  /// first_rank - index, a NaN has +inf, and any other element has -inf.
  static ACTFN_INLINE void update_rank(const SliceBlock& block, Array<const T> x,
                                       const Statistic<T>& maximum, Accumulator<T>& rank) {
    const auto body = [=](const auto& cursor, const auto& slice_maximum) ACTFN_LAMBDA {
      using V = std::decay_t<decltype(slice_maximum)>;
      const V element = cursor.load(x);
      const V index_rank = bits_subtract(V::from_bits(first_rank), cursor.get_index_bits());
      const V other_rank = select(element != element, -V::minus_infinity(), V::minus_infinity());
      return simd::make_pack_array(
          select(element == get_origin(slice_maximum), index_rank, other_rank));
    };
    run_maximum_pass(block, rank, body, maximum);
  }
};

}  // namespace detail

/// 1 at the first maximum of each slice and 0 elsewhere. A fully masked slice gives zeros.
template <class T = float, Accuracy A = Accuracy::Full>
struct Hardmax : detail::SliceFunctor<T, detail::HardmaxForward<RealOf<T>>, detail::PlainFunctor> {
  using Hardmax::SliceFunctor::SliceFunctor;
  using Operations = core::List<detail::HardmaxForward<RealOf<T>>>;
};
explicit Hardmax(Each)->Hardmax<>;

ACTFN_END
