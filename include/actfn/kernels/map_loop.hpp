// The loop that applies an operation element by element.
#pragma once

#include "actfn/kernels/operation.hpp"

ACTFN_BEGIN
namespace detail {

/// Returns the first `count` lanes of x, with values that are safe for the operation in the others.
template <class Operation, class Vector>
ACTFN_INLINE Vector pad_lanes(typename Vector::Part x, std::size_t count) {
  if (Operation::is_pure || count == Vector::size) return Vector::of(x);
  // Without the barrier, clang may apply the operation to the zeros too.
  const typename Vector::Part first(x.get(0));
  return Vector::of(simd::native::unconditional_barrier(simd::native::fill_after(x, count, first)));
}

template <class Operation, class Inputs, class Outputs>
struct TypedMapLoop;

template <class Operation, class... In, class... Out>
struct TypedMapLoop<Operation, core::List<In...>, core::List<Out...>> {
  using PackFormat = simd::PackFormatFor<In..., Out...>;
  using Vector = simd::Vector<PackFormat>;
  using UnrolledVector = simd::Vector<PackFormat, Operation::unroll_factor>;

  /// Whether `run_inline` accepts `count` elements.
  static ACTFN_FORCE_INLINE bool is_short(std::size_t count) {
    return is_cheap ? count < tuning::max_inlined_batches * Vector::size : count <= Vector::size;
  }

  /// `may_be_forwarded` says whether the caller may just have stored the inputs.
  static ACTFN_FLATTEN ACTFN_INLINE void run_inline(const Operation& shared_operation,
                                                    std::size_t count, bool may_be_forwarded,
                                                    const In*... in, Out*... out) {
    const Operation operation = shared_operation;
    std::size_t i = 0;
    for (; is_cheap && count - i >= Vector::size; i += Vector::size) {
      process_pack<Vector>(operation, false, in + i..., out + i...);
    }
    if (i == count) return;
    process_remainder(operation, count - i,
                      may_be_forwarded && count <= tuning::max_store_forwarded_size, in + i...,
                      out + i...);
  }

  static ACTFN_FORCE_INLINE void run_row(const Operation& operation, std::size_t count,
                                         bool is_streaming, const In*... in, Out*... out) {
    if (count < tuning::min_aligned_batches * Vector::size) {
      return run_range(operation, count, false, in..., out...);
    }
    run_aligned(operation, count, is_streaming, in..., out...);
  }

  static constexpr bool is_cheap = Operation::is_cheap && !(simd::is_half<Out> || ...);

 private:
  static constexpr bool is_bfloat16 = Vector::precision == simd::Precision::Reduced;
  static constexpr Rounding rounding = is_bfloat16 ? Operation::rounding : Rounding::TiesToEven;

  static ACTFN_INLINE std::uintptr_t get_address(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
  }

  static ACTFN_FLATTEN ACTFN_NOINLINE void run_range(const Operation& shared_operation,
                                                     std::size_t count, bool is_streaming,
                                                     const In*... in, Out*... out) {
    const Operation operation = shared_operation;
    std::size_t i = 0;
    for (; i != count - count % UnrolledVector::size; i += UnrolledVector::size) {
      process_pack<UnrolledVector>(operation, is_streaming, in + i..., out + i...);
    }
    // Straight-line code for the rest overlaps better than a loop would.
    const auto process_if_left = [&](auto batch_count) ACTFN_LAMBDA {
      using V = simd::Vector<PackFormat, batch_count>;
      if constexpr (V::size < UnrolledVector::size) {
        if ((count & V::size) == 0) return;
        process_pack<V>(operation, false, in + i..., out + i...);
        i += V::size;
      }
    };
    process_if_left(std::integral_constant<std::size_t, 2>());
    process_if_left(std::integral_constant<std::size_t, 1>());
    if (count % Vector::size == 0) return;
    process_remainder(operation, count % Vector::size, count <= tuning::max_store_forwarded_size,
                      in + i..., out + i...);
  }

  /// Runs up to the first aligned address of the first output, and then from there.
  static ACTFN_NOINLINE void run_aligned(const Operation& operation, std::size_t count,
                                         bool is_streaming, const In*... in, Out*... out) {
    const auto* first_output = core::nth<0>(out...);
    const std::size_t head =
        (0 - get_address(first_output)) % sizeof(Vector) / sizeof *first_output;
    if (head != 0) run_range(operation, head, false, in..., out...);
    const bool are_aligned = (get_address(out + head) | ...) % sizeof(Vector) == 0;
    run_range(operation, count - head, is_streaming && are_aligned, in + head..., out + head...);
  }

  /// Calls store(address, result) for each output.
  template <class Results, class Store>
  static ACTFN_INLINE void store_results(const Results& results, const Store& store, Out*... out) {
    if constexpr (sizeof...(Out) == 1) {
      store(out..., results);
    } else {
      const auto* result = results.item;
      (store(out, *result++), ...);
    }
  }

  template <class V, bool IsPaired, class First, class... Rest>
  static ACTFN_INLINE auto load_and_apply(const Operation& operation, const First* first,
                                          const Rest*... rest) {
    if constexpr (IsPaired) {
      return operation(V::template load<true>(first), V::template load<true>(rest)...);
    } else {
      // The barrier loads the first input once. The others are best loaded where they are used.
      return operation(optimization_barrier(V::load(first)), V::load(rest)...);
    }
  }

  template <class V>
  static ACTFN_INLINE void process_pack(const Operation& operation, bool is_streaming,
                                        const In*... in, Out*... out) {
    // Lanes may be in any order, provided that it is the same for every array.
    constexpr bool is_paired = is_bfloat16 && V::unroll_factor % 2 == 0;
    const auto results = load_and_apply<V, is_paired>(operation, in...);
    const auto store = [&](bool bypasses_caches) ACTFN_LAMBDA {
      store_results(
          results,
          [&](auto* to, const V& y)
              ACTFN_LAMBDA { y.template store<is_paired, rounding>(to, bypasses_caches); },
          out...);
    };
    if (!is_unlikely(is_streaming)) return store(false);
    store(true);
    // Hardware prefetching stops at the end of each page.
    const auto prefetch = [](const auto* from) ACTFN_LAMBDA {
      simd::unroll<V::size * sizeof *from / 64>(
          [&](auto line) ACTFN_LAMBDA { simd::prefetch(from, 4096 + 64 * line); });
    };
    (prefetch(in), ...);
  }

  /// Processes from 1 element to one batch.
  static ACTFN_INLINE void process_remainder(const Operation& operation, std::size_t count,
                                             bool is_store_forwarded, const In*... in,
                                             Out*... out) {
    store_results(
        operation(pad_lanes<Operation, Vector>(simd::load_partial(in, count, is_store_forwarded),
                                               count)...),
        [&](auto* to, const Vector& y) ACTFN_LAMBDA {
          simd::store_partial<rounding>(to, y.part[0], count, is_store_forwarded);
        },
        out...);
  }
};

/// `Elements` are the formats of the arrays, const for the inputs.
template <class Operation, class... Elements>
struct MapLoop
    : TypedMapLoop<
          Operation,
          core::Join<core::ListIf<std::is_const_v<Elements>, std::remove_const_t<Elements>>...>,
          core::Join<core::ListIf<!std::is_const_v<Elements>, Elements>...>> {
  static ACTFN_NOINLINE void run(const void* parameters, std::size_t row_count,
                                 std::size_t row_size, const core::UntypedArray* arrays,
                                 bool is_streaming) {
    run_rows(*static_cast<const Operation*>(parameters), row_count, row_size, arrays, is_streaming,
             std::index_sequence_for<Elements...>());
  }

 private:
  template <std::size_t... I>
  static ACTFN_FORCE_INLINE void run_rows(const Operation& operation, std::size_t row_count,
                                          std::size_t row_size,
                                          const core::UntypedArray* shared_arrays,
                                          bool is_streaming,
                                          std::index_sequence<I...> /*operands*/) {
    const core::UntypedArray arrays[] = {shared_arrays[I]...};
    const auto for_each_row = [&](const auto& run_one) ACTFN_FORCE_LAMBDA {
      for (std::ptrdiff_t row = 0; row != static_cast<std::ptrdiff_t>(row_count); ++row) {
        run_one(static_cast<Elements*>(arrays[I].data) + row * arrays[I].stride...);
      }
    };
    if constexpr (MapLoop::is_cheap) {
      if (row_size < tuning::min_separate_row_size) {
        return for_each_row([&](auto*... row) ACTFN_FORCE_LAMBDA {
          MapLoop::run_inline(operation, row_size, false, row...);
        });
      }
    }
    for_each_row([&](auto*... row) ACTFN_FORCE_LAMBDA {
      MapLoop::run_row(operation, row_size, is_streaming, row...);
    });
  }
};

/// Applies the operation of a functor of type T to `Count` elements that the caller holds in
/// registers. The barriers keep the caller's arithmetic from being fused with the operation's.
template <class T, std::size_t Count, class Operation, class S, class... In>
ACTFN_FLATTEN ACTFN_INLINE void apply_to_registers(const Operation& operation, S* out,
                                                   const In*... in) {
  using Vector = simd::Vector<simd::PackFormatFor<T>>;
  constexpr std::size_t step = min_of(Count, Vector::size);
  const auto load = [](const auto* from) ACTFN_LAMBDA {
    if constexpr (Count == 1) {
      return optimization_barrier(Vector(static_cast<typename Vector::Scalar>(*from)));
    } else {
      using Stored = simd::Format<std::decay_t<decltype(*from)>>;
      return optimization_barrier(pad_lanes<Operation, Vector>(
          simd::load_register<step>(reinterpret_cast<const Stored*>(from)), step));
    }
  };
  simd::unroll<Count / step>([&](auto i) ACTFN_LAMBDA {
    simd::UninitializedArray<simd::Format<S>, Vector::size> result;
    optimization_barrier(operation(load(in + i * step)...))
        .template store<false, Operation::rounding>(result.data());
    std::memcpy(static_cast<void*>(out + i * step), result.data(), step * sizeof(S));
  });
}

}  // namespace detail
ACTFN_END
