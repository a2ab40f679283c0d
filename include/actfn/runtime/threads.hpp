// Divides a large call among OpenMP's threads, if ACTFN_USE_OPENMP is defined.
#pragma once

#include "actfn/kernels/sum_loop.hpp"

#ifdef ACTFN_USE_OPENMP
#ifndef _OPENMP
#error "ACTFN_USE_OPENMP needs the compiler's OpenMP flag, such as -fopenmp"
#endif
#include <omp.h>

#include <exception>

#include "actfn/runtime/scratch_buffer.hpp"
#include "actfn/simd/mode.hpp"
#endif

ACTFN_BEGIN
namespace detail {

constexpr std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }
constexpr std::size_t round_up(std::size_t a, std::size_t unit) {
  return divide_up(a, unit) * unit;
}

inline std::size_t get_thread_count([[maybe_unused]] std::size_t element_count) {
#ifdef ACTFN_USE_OPENMP
  if (element_count >= tuning::min_parallel_size && omp_in_parallel() == 0) {
    return min_of(static_cast<std::size_t>(omp_get_max_threads()),
                  element_count / tuning::elements_per_thread);
  }
#endif
  return 1;
}

#ifdef ACTFN_USE_OPENMP
/// Calls task(i) for each i < task_count, and rethrows the exception of any that throws. It is not
/// inlined, because clang starts OpenMP's runtime on entry to a function with such a pragma.
template <class Task>
ACTFN_NOINLINE void run_parallel(std::size_t task_count, std::size_t thread_count,
                                 const Task& task) {
  // A worker may have started before the caller changed its rounding or flush-to-zero mode.
  const simd::FloatEnvironment caller_mode;
  std::exception_ptr exception;
#pragma omp parallel num_threads(static_cast <int>(min_of(task_count, thread_count)))
  {
    const simd::FloatEnvironment worker_mode;
    caller_mode.install();
#pragma omp for schedule(static) nowait
    for (std::size_t i = 0; i < task_count; ++i) {
#ifdef ACTFN_HAS_EXCEPTIONS
      try {
        task(i);
      } catch (...) {
#pragma omp critical(actfn_exception)
        exception = std::current_exception();
      }
#else
      task(i);
#endif
    }
    if (omp_get_thread_num() != 0) worker_mode.install();
  }
  if (exception) std::rethrow_exception(exception);
}
#endif

/// The items of a call, such as elements or slices. Ranges of them start at multiples of
/// `granularity`.
struct Workload {
  std::size_t item_count;
  std::size_t item_size;
  std::size_t granularity;
};

/// Calls process(range) on ranges that cover the items.
template <class Process>
ACTFN_FORCE_INLINE void process_ranges(const Workload& workload, const Process& process) {
  const std::size_t count = workload.item_count;
#ifdef ACTFN_USE_OPENMP
  if (const std::size_t thread_count = get_thread_count(count * workload.item_size);
      thread_count > 1) {
    const std::size_t size = round_up(divide_up(count, thread_count), workload.granularity);
    return run_parallel(divide_up(count, size), thread_count, [&](std::size_t i) {
      process(core::IndexRange{i * size, min_of(i * size + size, count)});
    });
  }
#endif
  process(core::IndexRange{0, count});
}

/// Calls process(range, partial_sums) on ranges that cover the items, and adds the partial sums to
/// `sums` in order. The ranges depend only on the workload, so the thread count changes no bit.
template <std::size_t SumCount, class Process>
void sum_ranges(const Workload& workload, WideSum* sums, const Process& process) {
  const std::size_t count = workload.item_count;
  const std::size_t element_count = count * workload.item_size;
  if (element_count < tuning::min_parallel_size) return process(core::IndexRange{0, count}, sums);
  const std::size_t max_range_count =
      min_of(element_count / tuning::elements_per_thread, tuning::max_partial_sums);
  const std::size_t size = round_up(divide_up(count, max_range_count), workload.granularity);
  const std::size_t range_count = divide_up(count, size);
  const auto compute_partial_sums = [&](std::size_t i, WideSum* partial_sums) {
    for (std::size_t k = 0; k < SumCount; ++k) partial_sums[k] = {};
    process(core::IndexRange{i * size, min_of(i * size + size, count)}, partial_sums);
  };
  const auto add_partial_sums = [&](const WideSum* partial_sums) {
    for (std::size_t k = 0; k < SumCount; ++k) {
      add_to_sum(sums[k], partial_sums[k].value[0], false);
      add_to_sum(sums[k], partial_sums[k].value[1], true);
    }
  };
#ifdef ACTFN_USE_OPENMP
  if (const std::size_t thread_count = get_thread_count(element_count); thread_count > 1) {
    ScratchBuffer buffer;
    auto* all =
        reinterpret_cast<WideSum*>(buffer.allocate(range_count * sizeof(WideSum[SumCount])));
    run_parallel(range_count, thread_count,
                 [&](std::size_t i) { compute_partial_sums(i, all + i * SumCount); });
    for (std::size_t i = 0; i < range_count; ++i) add_partial_sums(all + i * SumCount);
    return;
  }
#endif
  for (std::size_t i = 0; i < range_count; ++i) {
    WideSum partial_sums[SumCount];
    compute_partial_sums(i, partial_sums);
    add_partial_sums(partial_sums);
  }
}

}  // namespace detail
ACTFN_END
