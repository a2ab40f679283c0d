// An elementwise call in one loop with the expressions that are its inputs.
//
// The executor would evaluate them a tile at a time. That leaves the arithmetic units idle while a
// tile is filled, and would make `relu(2 * a + b)` slower than Eigen's own loop.
#pragma once

#include "actfn/eigen/inputs.hpp"
#include "actfn/runtime/threads.hpp"

ACTFN_BEGIN
namespace detail::eigen {

/// Whether evaluating x in storage order could read an element of `out` after it has been written.
template <class Out, class X>
ACTFN_FORCE_INLINE bool has_unsafe_overlap([[maybe_unused]] const Out& out,
                                           [[maybe_unused]] const X& x) {
  if constexpr (has_view<Out> && is_coefficientwise<X>) {
    bool is_unsafe = false;
    visit_leaves(x, [&](const auto& leaf) ACTFN_FORCE_LAMBDA {
      // Two such objects are the same one, or share nothing.
      if constexpr (!is_plain_object<Out> || !is_plain_object<std::decay_t<decltype(leaf)>>) {
        is_unsafe |= find_overlap(get_view<true>(leaf), get_view<true>(out)) == Overlap::Partial;
      }
    });
    return is_unsafe;
  }
  return true;
}

template <class Operation, class Out, class... In>
class FusedLoop {
  using Scalar = typename Out::Scalar;
  using Format = simd::Format<Scalar>;
  using Packet = typename Eigen::internal::packet_traits<Scalar>::type;
  using Loop = MapLoop<Operation, const simd::Format<typename In::Scalar>..., Format>;
  using V = simd::Vector<simd::PackFormatFor<Format>, Operation::unroll_factor>;
  static constexpr std::size_t packet_size = Eigen::internal::packet_traits<Scalar>::size;

  template <class X>
  static constexpr bool has_linear_packets() {
    constexpr unsigned required = Eigen::LinearAccessBit | Eigen::PacketAccessBit;
    if constexpr (is_coefficientwise<X> && std::is_same_v<typename X::Scalar, Scalar>) {
      constexpr unsigned flags = Eigen::internal::evaluator<X>::Flags;
      return (flags & required) == required &&
             ((flags & Eigen::RowMajorBit) != 0) == bool{Out::IsRowMajor};
    }
    return false;
  }

 public:
  static constexpr bool is_possible = instantiates_kernels && has_direct_access<Out> &&
                                      !(has_view<In> && ...) && V::size % packet_size == 0 &&
                                      (has_linear_packets<In>() && ...);

  /// All have one shape, of at least one pack. If this returns false, it has evaluated nothing.
  static ACTFN_FLATTEN ACTFN_NOINLINE bool try_run(const Operation& shared_operation, Out& out,
                                                   const In&... in) {
    const std::size_t size = to_size(out.size());
    if (!get_view<Out::IsRowMajor>(std::as_const(out)).is_contiguous() ||
        get_thread_count(size) != 1 || find_target_kernel<Loop>() != nullptr ||
        (has_unsafe_overlap(out, in) || ...)) {
      return false;
    }
    run(shared_operation, reinterpret_cast<Format*>(out.data()), size,
        Eigen::internal::evaluator<In>(in)...);
    return true;
  }

 private:
  template <class Evaluator>
  static ACTFN_FORCE_INLINE V load(const Evaluator& evaluator, std::size_t first) {
    simd::UninitializedArray<Scalar, V::size> lanes;
    simd::unroll<V::size / packet_size>([&](auto i) ACTFN_FORCE_LAMBDA {
      const auto index = static_cast<Index>(first + i * packet_size);
      Eigen::internal::pstoreu(lanes.data() + i * packet_size,
                               evaluator.template packet<Eigen::Unaligned, Packet>(index));
    });
    // The barrier keeps the expression's arithmetic from being fused with the operation's.
    return optimization_barrier(V::load(reinterpret_cast<const Format*>(lanes.data())));
  }

  /// The last pack overlaps the one before it, so it is computed first and stored last.
  template <class... Evaluators>
  static ACTFN_FORCE_INLINE void run(const Operation operation, Format* out, std::size_t size,
                                     const Evaluators&... evaluators) {
    const auto compute = [&](std::size_t first, Format* to) ACTFN_FORCE_LAMBDA {
      operation(load(evaluators, first)...).template store<false, Operation::rounding>(to);
    };
    const std::size_t last = size - V::size;
    simd::UninitializedArray<Format, V::size> last_pack;
    compute(last, last_pack.data());
    for (std::size_t i = 0; i < last; i += V::size) compute(i, out + i);
    std::memcpy(static_cast<void*>(out + last), last_pack.data(), sizeof(Format) * V::size);
  }
};

template <class Operation, std::size_t... I, class... X>
ACTFN_FORCE_INLINE bool try_fused_loop([[maybe_unused]] const Operation& operation,
                                       std::index_sequence<I...> /*inputs*/,
                                       [[maybe_unused]] X&... x) {
  if constexpr (Operation::output_count == 1 && Operation::sum_count == 0) {
    using Loop = FusedLoop<Operation, core::Nth<sizeof...(I), X...>,
                           std::remove_const_t<core::Nth<I, X...>>...>;
    if constexpr (Loop::is_possible) {
      return Loop::try_run(make_addressable(operation), core::nth<sizeof...(I)>(x...),
                           core::nth<I>(x...)...);
    }
  }
  return false;
}

}  // namespace detail::eigen
ACTFN_END
