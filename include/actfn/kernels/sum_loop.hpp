// The loops that sum over whole arrays: parameter gradients, and means.
#pragma once

#include "actfn/kernels/map_loop.hpp"
#include "actfn/kernels/reduction.hpp"
#include "actfn/math/products.hpp"

ACTFN_BEGIN
namespace detail {

using core::WideSum;

ACTFN_FLATTEN ACTFN_NOINLINE inline void add_to_sum(WideSum& sum, double term, bool is_scaled) {
  math::CompensatedSum<simd::Vector<double>> total = {sum.value[is_scaled], sum.error[is_scaled]};
  total.add(term);
  sum.value[is_scaled] = total.value.part[0].get(0);
  sum.error[is_scaled] = total.error.part[0].get(0);
}

/// Returns sum * factor, which may be finite where the sum is not.
inline double get_scaled_sum(const WideSum& sum, double factor) {
  // Without `volatile`, -ffast-math may multiply the two factors first.
  const volatile double scaled_part = sum.value[1] * factor;
  return scaled_part / WideSum::scale_factor + sum.value[0] * factor;
}

/// Without `volatile`, clang may divide first and raise a floating-point exception.
inline double invert_unless_zero(double x) {
  const volatile double divisor = x != 0 ? x : 1;
  return x != 0 ? 1 / divisor : 0;
}

/// Returns sum / divisor, or 0 if the divisor is 0.
inline double get_mean(const WideSum& sum, double divisor) {
  return divisor != 0 ? get_scaled_sum(sum, invert_unless_zero(divisor)) : 0;
}

/// Adds one section to each of `Count` sums. get_terms(cursor, factor) returns the terms times
/// `factor`. A sum that could overflow is taken again with smaller terms.
template <class T, std::size_t Count, std::size_t UnrollFactor, class GetTerms>
ACTFN_INLINE void add_section(std::size_t size, WideSum* sums, const GetTerms& get_terms) {
  constexpr T limit = simd::largest<T> * T{0x1p-40};
  bool is_added[Count] = {};
  for (const bool is_scaled : {false, true}) {
    const T factor = is_scaled ? T{WideSum::scale_factor} : 1;
    Accumulator<T> totals[Count];
    reduce_row<Reduction::Sum, Count, false>(
        0, RowSection<T, UnrollFactor>::template take<true>({0, size}), {}, totals,
        [&](const auto& cursor) ACTFN_LAMBDA { return get_terms(cursor, factor); });
    bool is_complete = true;
    simd::unroll<Count>([&](auto k) ACTFN_LAMBDA {
      if (is_added[k]) return;
      is_added[k] = is_scaled || !any(math::exceeds(totals[k].load(0), limit));
      if (is_added[k]) add_to_sum(sums[k], totals[k].values[0], is_scaled);
      is_complete = is_complete && is_added[k];
    });
    if (is_complete) return;
  }
}

template <class T>
ACTFN_FLATTEN ACTFN_NOINLINE void add_values(const T* values, std::size_t count, WideSum& sum) {
  add_section<T, 1, simd::native::max_unroll_factor>(
      count, &sum, [&](const auto& cursor, T factor) ACTFN_LAMBDA {
        return simd::make_pack_array(cursor.load(Array<const T>{values, 0}) * factor);
      });
}

// The arrays that these two kernels receive hold one row of at most one section, and are followed
// by the sums.

/// Sums dy times each of the derivatives that the operation returns for x.
template <class Operation, class X, class Dy>
struct GradientSumLoop {
  static ACTFN_FLATTEN void run(const void* parameters, std::size_t /*row_count*/,
                                std::size_t count, const core::UntypedArray* arrays,
                                bool /*is_streaming*/) {
    using T = RealOf<X>;
    using V = simd::Vector<T>;
    const Operation operation = *static_cast<const Operation*>(parameters);
    const Array<X> x = {static_cast<X*>(arrays[0].data), 0};
    const Array<Dy> dy = {static_cast<Dy*>(arrays[1].data), 0};
    auto* const sums = static_cast<WideSum*>(arrays[2].data);
    V nan_if_any = 0;
    add_section<T, Operation::sum_count, 1>(
        count, sums, [&](const auto& cursor, T factor) ACTFN_LAMBDA {
          const V input = pad_lanes<Operation, V>(cursor.load(x).part[0], cursor.count);
          nan_if_any = propagate_nan(input, nan_if_any);
          const V weight = cursor.load(dy) * factor;
          auto terms = operation(input);
          simd::unroll<Operation::sum_count>([&](auto k) ACTFN_LAMBDA {
            terms.item[k] = math::times_unless_zero(terms.item[k], weight);
          });
          return terms;
        });
    // A NaN in x makes every sum NaN, even where a derivative is 0 for it.
    if (!is_unlikely(any(math::is_not_finite(nan_if_any)))) return;
    for (std::size_t k = 0; k < Operation::sum_count; ++k)
      add_to_sum(sums[k], simd::get_nan<double>(), false);
  }
};

/// Runs `Operation::Terms`, a map operation with one more output, and sums that output.
template <class Operation, class... Elements>
struct MapSumLoop {
  static void run(const void* parameters, std::size_t /*row_count*/, std::size_t count,
                  const core::UntypedArray* arrays, bool /*is_streaming*/) {
    using T = RealOf<core::Nth<0, Elements...>>;
    constexpr std::size_t array_count = sizeof...(Elements);
    simd::UninitializedArray<T, tuning::section_size<T>> terms;
    core::UntypedArray all_arrays[array_count + 1];
    std::memcpy(all_arrays, arrays, array_count * sizeof *arrays);
    all_arrays[array_count] = {terms.data(), 0};
    MapLoop<typename Operation::Terms, Elements..., T>::run(
        &static_cast<const Operation*>(parameters)->terms, 1, count, all_arrays, false);
    add_values(terms.data(), count, *static_cast<WideSum*>(arrays[array_count].data));
  }
};

}  // namespace detail
ACTFN_END
