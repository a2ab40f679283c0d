// The type of an Eigen object, and the view of its memory if it has strides.
#pragma once

#include <Eigen/Core>

#if !EIGEN_VERSION_AT_LEAST(3, 4, 0)
#error "actfn needs Eigen 3.4 or later"
// A missing file ends compilation here, before a flood of errors that follow from this one.
#include <actfn needs Eigen 3.4 or later>
#endif

#include "actfn/runtime/strided_view.hpp"

ACTFN_BEGIN
namespace detail::eigen {

using Eigen::Index;

ACTFN_FORCE_INLINE constexpr std::size_t to_size(Index n) { return static_cast<std::size_t>(n); }

template <class Derived>
Derived* deduce_derived(const Eigen::DenseBase<Derived>*);
void* deduce_derived(const void*);

/// The type by which Eigen knows an X, which may be a user's subclass; or void.
template <class X>
using Derived = std::remove_pointer_t<decltype(deduce_derived(std::declval<std::decay_t<X>*>()))>;

template <class... X>
inline constexpr bool is_dense = (!std::is_void_v<Derived<X>> && ...);

template <class... X>
using IfDense = std::enable_if_t<is_dense<X...>, int>;

/// Whether X is a Matrix or an Array, which owns its memory.
template <class X>
inline constexpr bool is_plain_object = std::is_base_of_v<Eigen::PlainObjectBase<X>, X>;

/// Whether `data()` and the strides of X describe its memory. Eigen's own flag is not enough:
/// indexed views, and diagonals and reshapes of strided data, set it and report wrong strides.
template <class X>
inline constexpr bool has_direct_access = is_plain_object<X>;
template <class X>
inline constexpr bool has_direct_access<const X> = has_direct_access<X>;
template <class Plain, int Options, class Stride>
inline constexpr bool has_direct_access<Eigen::Map<Plain, Options, Stride>> = true;
template <class Plain, int Options, class Stride>
inline constexpr bool has_direct_access<Eigen::Ref<Plain, Options, Stride>> = true;
template <class X, int Rows, int Cols, bool Panel>
inline constexpr bool has_direct_access<Eigen::Block<X, Rows, Cols, Panel>> = has_direct_access<X>;
template <class X, int Size>
inline constexpr bool has_direct_access<Eigen::VectorBlock<X, Size>> = has_direct_access<X>;
template <class X>
inline constexpr bool has_direct_access<Eigen::Transpose<X>> = has_direct_access<X>;
template <class X>
inline constexpr bool has_direct_access<Eigen::ArrayWrapper<X>> = has_direct_access<X>;
template <class X>
inline constexpr bool has_direct_access<Eigen::MatrixWrapper<X>> = has_direct_access<X>;

template <class X, bool = has_direct_access<X>>
inline constexpr bool has_unit_inner_stride = false;
template <class X>
inline constexpr bool has_unit_inner_stride<X, true> = int{X::InnerStrideAtCompileTime} == 1;

template <class X, int Offset>
inline constexpr bool has_direct_access<Eigen::Diagonal<X, Offset>> = has_unit_inner_stride<X>;
template <class X, int Rows, int Cols, int Order>
inline constexpr bool has_direct_access<Eigen::Reshaped<X, Rows, Cols, Order>> =
    has_unit_inner_stride<X> &&
    (Eigen::Reshaped<X, Rows, Cols, Order>::Flags & Eigen::DirectAccessBit) != 0;

/// If `ViewOf<X>::exists`, then `ViewOf<X>::get(x)` is the view whose rows are those of x.
template <class X, bool = has_direct_access<X>>
struct ViewOf {
  static constexpr bool exists = false;
};
template <class X>
struct ViewOf<X, true> {
  static constexpr bool exists = true;
  static ACTFN_FORCE_INLINE StridedView get(const X& x) {
    return make_view(x.data(), to_size(x.rows()), to_size(x.cols()), x.rowStride(), x.colStride());
  }
};

template <class X>
inline constexpr bool has_view = ViewOf<std::remove_const_t<X>>::exists;

/// Returns the view of x. Its rows are those of x if `ByRows`, and the columns of x otherwise.
template <bool ByRows, class X>
ACTFN_FORCE_INLINE StridedView get_view(const X& x) {
  return ByRows ? ViewOf<X>::get(x) : ViewOf<X>::get(x).transposed();
}

/// A repeated vector, as in `colwise() + b`, has a stride of 0.
template <class X, int Rows, int Cols>
struct ViewOf<Eigen::Replicate<X, Rows, Cols>, false> {
  static constexpr bool is_column = Rows == 1 && X::ColsAtCompileTime == 1;
  static constexpr bool exists =
      has_direct_access<X> && (is_column || (Cols == 1 && X::RowsAtCompileTime == 1));
  static ACTFN_FORCE_INLINE StridedView get(const Eigen::Replicate<X, Rows, Cols>& x) {
    const auto& vector = x.nestedExpression();
    return make_view(vector.data(), to_size(x.rows()), to_size(x.cols()),
                     is_column ? vector.rowStride() : 0, is_column ? 0 : vector.colStride());
  }
};

template <class X, int Direction>
struct ViewOf<Eigen::Reverse<X, Direction>, false> {
  static constexpr bool exists = has_view<X>;
  static ACTFN_FORCE_INLINE StridedView get(const Eigen::Reverse<X, Direction>& x) {
    constexpr bool reverses_rows = Direction != Eigen::Horizontal;
    constexpr bool reverses_columns = Direction != Eigen::Vertical;
    StridedView view = get_view<true>(x.nestedExpression());
    if (view.size() == 0) return view;
    view.data = view.get_address(reverses_rows ? view.row_count - 1 : 0,
                                 reverses_columns ? view.column_count - 1 : 0);
    if (reverses_rows) view.outer_stride = -view.outer_stride;
    if (reverses_columns) view.inner_stride = -view.inner_stride;
    return view;
  }
};

}  // namespace detail::eigen
ACTFN_END
