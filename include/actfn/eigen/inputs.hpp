// Turns an Eigen object or expression into the argument of a call, for the duration of that call.
//
// `ByRows` says whether the rows of the call's views are Eigen's rows or its columns.
#pragma once

#include "actfn/eigen/coefficientwise.hpp"
#include "actfn/runtime/operand.hpp"

ACTFN_BEGIN
namespace detail::eigen {

/// A coefficient-wise expression of up to this many bytes is evaluated whole, on the stack.
inline constexpr std::size_t max_short_expression_bytes = 1024;

template <class X, bool ByRows>
constexpr Strides get_allowed_strides() {
  if (!has_unit_inner_stride<X> || bool{X::IsRowMajor} != ByRows) return Strides::Any;
  return is_plain_object<X> || X::IsVectorAtCompileTime ? Strides::Contiguous : Strides::Outer;
}

/// Returns the argument for an object that has a view. S is const for an input. An operand with one
/// element for each slice may be a row or a column.
template <class S, bool ByRows, bool IsPerSlice, class X>
ACTFN_FORCE_INLINE auto make_view_argument(const X& x) {
  const StridedView view = get_view<ByRows>(x);
  auto* const data = reinterpret_cast<S*>(view.data);
  if constexpr (IsPerSlice) {
    constexpr bool is_contiguous =
        is_plain_object<X> || (X::IsVectorAtCompileTime && has_unit_inner_stride<X>);
    const std::ptrdiff_t stride = view.row_count == 1 ? view.inner_stride : view.outer_stride;
    return ArrayArgument < S, is_contiguous ? Strides::Contiguous
                                            : Strides::Any > {data, 0, is_contiguous ? 1 : stride};
  } else {
    return ArrayArgument<S, get_allowed_strides<X, ByRows>()>{data, view.outer_stride,
                                                              view.inner_stride};
  }
}

template <class X, bool ByRows, bool IsPerSlice>
struct ViewInput {
  ACTFN_FORCE_INLINE auto get_argument() const {
    return make_view_argument<const simd::Format<typename X::Scalar>, ByRows, IsPerSlice>(x);
  }

  const X& x;
};

/// A matrix with the shape of an X, whose elements are in a `ScratchBuffer`.
template <class X, bool ByRows>
class ScratchMatrix {
  static constexpr int rows = X::RowsAtCompileTime;
  static constexpr int cols = X::ColsAtCompileTime;
  static constexpr bool is_row_major = (rows == 1) != (cols == 1) ? rows == 1 : ByRows;
  using Scalar = typename X::Scalar;
  using Matrix =
      Eigen::Matrix<Scalar, rows, cols, is_row_major ? Eigen::RowMajor : Eigen::ColMajor>;

 public:
  ScratchMatrix(Index row_count, Index column_count)
      : map_(reinterpret_cast<Scalar*>(
                 buffer_.allocate(to_size(row_count) * to_size(column_count) * sizeof(Scalar))),
             row_count, column_count) {}

  Eigen::Map<Matrix>& get_map() { return map_; }

  template <class S>
  ArrayArgument<S, Strides::Contiguous> make_argument() {
    return {reinterpret_cast<S*>(map_.data()), ByRows ? map_.cols() : map_.rows()};
  }

 private:
  ScratchBuffer buffer_;
  Eigen::Map<Matrix> map_;
};

/// Any expression, which Eigen evaluates once, before an output is touched.
template <class X, bool ByRows>
struct EvaluatedInput : ScratchMatrix<X, ByRows> {
  explicit EvaluatedInput(const X& x) : EvaluatedInput::ScratchMatrix(x.rows(), x.cols()) {
    Eigen::internal::call_assignment_no_alias(this->get_map(), x);
  }

  auto get_argument() {
    return this->template make_argument<const simd::Format<typename X::Scalar>>();
  }
};

/// Sets to[i] = get(i). Blocks of a fixed size are vectorised even by cautious optimisers. The last
/// block overlaps the one before it.
template <Index BlockSize, class S, class Get>
ACTFN_FORCE_INLINE void fill_blocks(S* to, Index count, const Get& get) {
  if (count < BlockSize) {
    if constexpr (BlockSize > 4) return fill_blocks<4>(to, count, get);
    for (Index i = 0; i < count; ++i) to[i] = get(i);
    return;
  }
  for (Index next = 0; next < count; next += BlockSize) {
    const Index first = min_of(next, count - BlockSize);
    S block[BlockSize];
    for (Index lane = 0; lane < BlockSize; ++lane) block[lane] = get(first + lane);
    for (Index lane = 0; lane < BlockSize; ++lane) to[first + lane] = block[lane];
  }
}

/// A coefficient-wise expression, which the executor evaluates a tile at a time.
template <class X, bool ByRows>
class TiledInput {
  using Scalar = typename X::Scalar;
  using Format = simd::Format<Scalar>;
  using Evaluator = Eigen::internal::evaluator<X>;
  using Packet = typename Eigen::internal::packet_traits<Scalar>::type;
  static constexpr bool is_in_order = ((Evaluator::Flags & Eigen::RowMajorBit) != 0) == ByRows;
  static constexpr bool is_linear = is_in_order && (Evaluator::Flags & Eigen::LinearAccessBit) != 0;
  static constexpr bool has_packets =
      is_in_order && (Evaluator::Flags & Eigen::PacketAccessBit) != 0;

 public:
  struct Argument {
    using Element = const Format;
    static constexpr bool is_array = false;
    static constexpr Strides strides = Strides::Any;

    ACTFN_FORCE_INLINE Argument copy() const { return *this; }

    template <class K>
    ACTFN_FORCE_INLINE Operand make_operand(Role role, std::size_t row_count,
                                            std::size_t column_count) const {
      StridedView* next = input->leaves_;
      visit_leaves(input->x_, [&](const auto& leaf) { *next++ = get_view<ByRows>(leaf); });
      return {make_view<K>(nullptr, row_count, column_count, 1),
              copy_tile<std::conditional_t<std::is_same_v<K, Format>, Scalar, K>>,
              sizeof(K),
              false,
              role,
              input,
              input->leaves_,
              leaf_count<X>};
    }

    TiledInput* input;
  };

  explicit ACTFN_FORCE_INLINE TiledInput(const X& x) : x_(x) {}

  ACTFN_FORCE_INLINE Argument get_argument() { return {this}; }

  /// Evaluates an expression of at most `max_short_expression_bytes`.
  ACTFN_FORCE_INLINE ArrayArgument<const Format, Strides::Contiguous> evaluate_short() {
    const Index row_size = get_row_size(x_);
    evaluate(x_, 0, 0, ByRows ? x_.rows() : x_.cols(), row_size, values_.data());
    return {reinterpret_cast<const Format*>(values_.data()), row_size};
  }

 private:
  static ACTFN_FORCE_INLINE Index get_row_size(const X& x) { return ByRows ? x.cols() : x.rows(); }

  template <class Stored>
  static void copy_tile(const Operand& operand, std::size_t row, std::size_t column,
                        const StridedView& tile) {
    evaluate(static_cast<const TiledInput*>(operand.source)->x_, static_cast<Index>(row),
             static_cast<Index>(column), static_cast<Index>(tile.row_count),
             static_cast<Index>(tile.column_count), reinterpret_cast<Stored*>(tile.data));
  }

  /// Evaluates a rectangle into dense rows.
  template <class Stored>
  static ACTFN_FLATTEN ACTFN_FORCE_INLINE void evaluate(const X& x, Index row, Index column,
                                                        Index row_count, Index count, Stored* to) {
    const Evaluator evaluator(x);
    const Index row_size = get_row_size(x);
    if (is_linear && count == row_size) count *= std::exchange(row_count, 1);
    for (const Index end = row + row_count; row != end; ++row, to += count) {
      // Calls access(indices...) with the indices that Eigen's own loops would use.
      const auto at = [&](Index i, const auto& access) ACTFN_FORCE_LAMBDA {
        if constexpr (is_linear) {
          return access(row * row_size + column + i);
        } else {
          return ByRows ? access(row, column + i) : access(column + i, row);
        }
      };
      const auto get = [&](Index i) ACTFN_FORCE_LAMBDA {
        return at(i, [&](auto... indices) ACTFN_FORCE_LAMBDA {
          return convert<Stored>(Scalar(evaluator.coeff(indices...)));
        });
      };
      if constexpr (has_packets && std::is_same_v<Stored, Scalar>) {
        constexpr Index packet_size = Eigen::internal::packet_traits<Scalar>::size;
        Index i = 0;
        for (; count - i >= packet_size; i += packet_size) {
          Eigen::internal::pstoreu(
              to + i, at(i, [&](auto... indices) ACTFN_FORCE_LAMBDA {
                return evaluator.template packet<Eigen::Unaligned, Packet>(indices...);
              }));
        }
        for (; i < count; ++i) to[i] = get(i);
      } else {
        fill_blocks<simd::lanes<RealOf<Scalar>>>(to, count, get);
      }
    }
  }

  const X& x_;
  StridedView leaves_[leaf_count<X> + 1];
  simd::UninitializedArray<Scalar, max_short_expression_bytes / sizeof(Scalar)> values_;
};

template <class X, bool ByRows, bool IsPerSlice, bool AllowsTiles>
using Input =
    std::conditional_t<has_view<X>, ViewInput<X, ByRows, IsPerSlice>,
                       std::conditional_t<is_coefficientwise<X> && !IsPerSlice && AllowsTiles,
                                          TiledInput<X, ByRows>, EvaluatedInput<X, ByRows>>>;

template <class Holder>
inline constexpr bool is_tiled_input = false;
template <class X, bool ByRows>
inline constexpr bool is_tiled_input<TiledInput<X, ByRows>> = true;

}  // namespace detail::eigen
ACTFN_END
