// Copies between strided views, with conversion of the elements.
#pragma once

#include "actfn/kernels/map_loop.hpp"
#include "actfn/runtime/dispatch.hpp"
#include "actfn/runtime/strided_view.hpp"
#include "actfn/simd/transpose.hpp"

ACTFN_BEGIN
namespace detail {

template <class To, class From>
ACTFN_FORCE_INLINE To convert(const From& x) {
  if constexpr (simd::is_half<To> != simd::is_half<From>) {
    return static_cast<To>(static_cast<float>(x));
  } else {
    return static_cast<To>(x);
  }
}

struct CopyOperation : MapOperation<1, 1> {
  template <class V>
  ACTFN_INLINE V operator()(const V& x) const {
    return x;
  }
};

/// The kernel that converts between float and a 16-bit format.
template <class To, class From>
using ConversionLoop = MapLoop<CopyOperation, const From, To>;

/// The kernel that converts the bytes of a mask to numbers.
template <class T>
struct MaskConversionLoop {
  static ACTFN_FLATTEN void run(const std::uint8_t* from, T* to, std::size_t count) {
    std::size_t i = 0;
    for (; count - i >= simd::lanes<T>; i += simd::lanes<T>) {
      simd::store(to + i, simd::load_mask_bytes<T>(from + i));
    }
    for (; i != count; ++i) to[i] = from[i];
  }
};

template <class To, class From>
ACTFN_FORCE_INLINE void copy_contiguous(To* to, const From* from, std::size_t count) {
  if constexpr (std::is_same_v<To, From>) {
    const std::size_t bytes = count * sizeof(To);
    if (bytes < 256) return simd::native::copy_short<128, 256>(to, from, bytes);
    std::memcpy(static_cast<void*>(to), from, bytes);
  } else if constexpr (simd::is_half<To> || simd::is_half<From>) {
    const CopyOperation operation;
    const core::UntypedArray arrays[] = {{const_cast<From*>(from), 0}, {to, 0}};
    select_kernel<ConversionLoop<To, From>>()(&operation, 1, count, arrays, false);
  } else if constexpr (std::is_floating_point_v<To> && std::is_same_v<From, std::uint8_t>) {
    select_kernel<MaskConversionLoop<To>>()(from, to, count);
  } else {
    for (std::size_t i = 0; i < count; ++i) to[i] = convert<To>(from[i]);
  }
}

template <class To, class From>
ACTFN_FORCE_INLINE void copy_strided(To* to, std::ptrdiff_t to_stride, const From* from,
                                     std::ptrdiff_t from_stride, std::size_t count) {
  if constexpr (std::is_floating_point_v<To> && std::is_same_v<To, From>) {
    constexpr std::size_t lanes = simd::lanes<To>;
    if (from_stride == 0 && to_stride == 1) {
      const simd::Batch<To> value(*from);
      for (; count > lanes; count -= lanes, to += lanes) simd::store(to, value);
      return simd::store_partial(to, value, count);
    }
    // Interleaved halves. A load must not pass the last element, so that is left to the scalar
    // loop.
    for (; from_stride == 2 && to_stride == 1 && count > lanes; count -= lanes) {
      simd::store(to, simd::load_stride2(from));
      from += 2 * lanes, to += lanes;
    }
    for (; from_stride == 1 && to_stride == 2 && count >= lanes; count -= lanes) {
      simd::native::store_stride2(to, simd::load(from));
      from += lanes, to += 2 * lanes;
    }
  }
  for (; count != 0; --count, to += to_stride, from += from_stride) *to = convert<To>(*from);
}

/// The views have the same shape, and do not overlap.
template <class To, class From>
ACTFN_NOINLINE void copy_view(StridedView to, StridedView from) {
  if (to.is_contiguous() && from.is_contiguous()) {
    to.column_count *= std::exchange(to.row_count, 1);
    to.inner_stride = from.inner_stride = 1;
  } else if (to.column_count == 1) {
    to = to.transposed();
    from = from.transposed();
  }
  for (std::size_t row = 0; row < to.row_count; ++row) {
    auto* to_row = reinterpret_cast<To*>(to.get_address(row, 0));
    const auto* from_row = reinterpret_cast<const From*>(from.get_address(row, 0));
    if (to.inner_stride == 1 && from.inner_stride == 1) {
      copy_contiguous(to_row, from_row, to.column_count);
    } else {
      copy_strided(to_row, to.inner_stride, from_row, from.inner_stride, to.column_count);
    }
  }
}

/// The same for views with one element type and unit inner strides. It has much less code.
ACTFN_NOINLINE inline void copy_rows(StridedView to, StridedView from) {
  const std::size_t bytes = to.column_count * to.element_size;
  for (std::size_t row = 0; row < to.row_count; ++row) {
    copy_contiguous(to.get_address(row, 0), from.get_address(row, 0), bytes);
  }
}

}  // namespace detail
ACTFN_END
