// The sizes at which kernels and executors change their strategy.
#pragma once

#include "actfn/core/kernel_interface.hpp"
#include "actfn/simd/pack.hpp"

/// A call that reads and writes more bytes than this uses streaming stores.
#ifndef ACTFN_STREAMING_BYTES
#define ACTFN_STREAMING_BYTES (std::size_t{48} << 20)
#endif

ACTFN_BEGIN
namespace tuning {

// These change only the speed.

/// The number of elements that justifies one more thread.
inline constexpr std::size_t elements_per_thread = std::size_t{1} << 15;
inline constexpr std::size_t min_parallel_size = 2 * elements_per_thread;

/// A cheap operation on fewer batches than this is inlined, as is any operation on one batch.
inline constexpr std::size_t max_inlined_batches = 16;

/// Arrays up to this size may still be in the store buffer, so their remainder is moved without a
/// mask. See `simd::native::load_unmasked`.
inline constexpr std::size_t max_store_forwarded_size = 64;

/// From this many batches on, the map loop aligns its stores.
inline constexpr std::size_t min_aligned_batches = 32;

/// The map executor gathers rows into longer ones, unless there are at most `max_separate_rows` or
/// they have at least `min_separate_row_size` elements.
inline constexpr std::size_t max_separate_rows = 16;
inline constexpr std::size_t min_separate_row_size = 48;

/// The bytes of one operand in a block of slices. A few of these fit in the L1 cache.
inline constexpr std::size_t block_bytes = 8192;

/// The next block is prefetched if one operand of it has at most this many bytes.
inline constexpr std::size_t max_prefetched_bytes = std::size_t{64} << 10;

/// Dense rows up to this size have a transpose for each size. That adds code, and gains only where
/// a batch is much wider than 4 lanes.
inline constexpr std::size_t max_interleaved_size = simd::lanes<float> > 8   ? 16
                                                    : simd::lanes<float> > 4 ? 12
                                                                             : 3;

// These share the 40 kB of stack that a call may use.

/// The tiles of all operands that a kernel cannot access in place.
inline constexpr std::size_t map_tile_bytes = 12288;
inline constexpr std::size_t slice_tile_bytes = 20480;
/// The loss has fewer operands with elements, and more statistics.
inline constexpr std::size_t loss_tile_bytes = 18432;

/// The capacity of a `ScratchBuffer` before it allocates.
inline constexpr std::size_t scratch_bytes = 2048;

// These determine the order of sums, and therefore the last bits.

/// The most terms that one lane adds without compensation.
inline constexpr std::size_t max_plain_terms = 32;

/// Rows up to this size are summed first to last, as columns are. Their results therefore do not
/// depend on whether there are enough of them to be transposed.
inline constexpr std::size_t max_short_row_size = 24;
static_assert(max_short_row_size <= max_plain_terms);

/// Sums over arrays are taken in sections of this many elements, whatever the layout. A chunk of a
/// row is a whole number of sections.
template <class T>
inline constexpr std::size_t section_size = 4096 / sizeof(T);

/// A sum is divided into at most this many partial sums, which threads can compute independently.
inline constexpr std::size_t max_partial_sums = 64;

}  // namespace tuning
ACTFN_END
