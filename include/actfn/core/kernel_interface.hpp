// The signatures of kernels, and the data that executors pass to them. Nothing here depends on the
// compiler's flags, since run-time dispatch compiles the two for different instruction sets.
#pragma once

#include <cstddef>

#include "actfn/core/compiler.hpp"

// A kernel whose signature had a hidden type could not be exported from a shared library.
#if defined(ACTFN_GNU) && !defined(_WIN32)
#pragma GCC visibility push(default)
#endif

namespace actfn::core {

/// The instruction sets that dispatch selects from. `Compiled` is that of the caller's own flags.
enum class InstructionSet { Compiled, Avx2, Avx512 };

/// Contiguous rows that are `stride` elements apart. `data` is null if the operand is absent.
struct UntypedArray {
  void* data;
  std::ptrdiff_t stride;
};

/// Processes some rows of `arrays`: the inputs, then the outputs. An output may be one of the
/// inputs, but must not overlap one partially. Streaming stores bypass the caches.
using MapKernel = void (*)(const void* parameters, std::size_t row_count, std::size_t row_size,
                           const UntypedArray* arrays, bool is_streaming);

/// A compensated sum that cannot overflow. Terms that could overflow it are multiplied by
/// `scale_factor`, and added to the second element of each member.
struct WideSum {
  static constexpr double scale_factor = 0x1p-64;

  double value[2];
  double error[2];
};

/// In `Row` layout each slice is a contiguous row. In `Column` layout each slice is a column, so
/// that neighbouring slices are contiguous.
enum class Layout { Row, Column };

struct IndexRange {
  std::size_t begin;
  std::size_t end;
};

/// The size in bytes of one value for each slice of the largest block, and of the largest block
/// that has several chunks.
inline constexpr std::size_t max_block_bytes = 512;
inline constexpr std::size_t max_chunked_block_bytes = 256;

/// Slices that a kernel processes together. Slices that must be copied to a tile, and do not fit
/// in it, are divided along their axis into chunks. A block of chunked rows has one row.
struct SliceBlock {
  Layout layout;
  std::size_t slice_count;
  std::size_t axis_size;
  /// Null, or the unmasked elements of each row.
  const IndexRange* ranges;
  /// The current chunk of each operand: the inputs, then the outputs.
  UntypedArray* arrays;
  /// The distance in elements from an input of this block to that of the next, or 0.
  std::ptrdiff_t prefetch_distance;

  /// The indices along the axis that `arrays` holds.
  IndexRange chunk;
  std::size_t chunk_size;
  /// Whether values that one pass writes to the output are still there for the next pass.
  bool keeps_output;
  /// Bit i is set if `load_chunk` has yet to be called for operand i.
  unsigned pending_operands;
  /// Both are null unless there are several chunks.
  void (*load_chunk)(SliceBlock& block, std::size_t operand_index);
  void (*store_chunk)(SliceBlock& block);
};

using SliceKernel = void (*)(const void* parameters, SliceBlock& block);

}  // namespace actfn::core

#if defined(ACTFN_GNU) && !defined(_WIN32)
#pragma GCC visibility pop
#endif
