// Turns an Eigen object into the output of a call.
//
// An output that has no view, or must be resized, receives its result by `commit()` after the call.
// So an error leaves it unchanged, and the inputs may refer to it in any way.
#pragma once

#include "actfn/eigen/inputs.hpp"
#include "actfn/runtime/disjoint_outputs.hpp"

ACTFN_BEGIN
namespace detail::eigen {

struct MatrixSize {
  Index rows;
  Index cols;
};

template <class X>
ACTFN_FORCE_INLINE bool has_size(const X& x, MatrixSize size) {
  return x.rows() == size.rows && x.cols() == size.cols;
}

/// Whether an assignment can change the size of an X.
template <class X>
inline constexpr bool is_resizable = is_plain_object<X>&& X::SizeAtCompileTime == Eigen::Dynamic;
template <class X>
inline constexpr bool is_resizable<Eigen::Transpose<X>> = is_resizable<X>;
template <class X>
inline constexpr bool is_resizable<Eigen::ArrayWrapper<X>> = is_resizable<X>;
template <class X>
inline constexpr bool is_resizable<Eigen::MatrixWrapper<X>> = is_resizable<X>;

template <class X>
constexpr bool can_resize(MatrixSize size) {
  const auto allows = [](int fixed, int maximum, Index count) {
    return fixed == Eigen::Dynamic ? maximum == Eigen::Dynamic || count <= maximum : count == fixed;
  };
  return is_resizable<X> && allows(X::RowsAtCompileTime, X::MaxRowsAtCompileTime, size.rows) &&
         allows(X::ColsAtCompileTime, X::MaxColsAtCompileTime, size.cols);
}

/// Returns the Matrix or Array that resizing x would resize.
template <class X>
ACTFN_FORCE_INLINE auto& get_owner(X& x) {
  if constexpr (is_plain_object<std::remove_const_t<X>>) {
    return const_cast<std::remove_const_t<X>&>(x);
  } else {
    return get_owner(x.nestedExpression());
  }
}

template <class X>
using Owner = std::remove_reference_t<decltype(get_owner(std::declval<X&>()))>;

template <class X, bool ByRows, bool IsPerSlice>
struct ViewOutput {
  ACTFN_FORCE_INLINE auto get_argument() const {
    return make_view_argument<simd::Format<typename X::Scalar>, ByRows, IsPerSlice>(x);
  }
  static void commit() {}

  X& x;
  MatrixSize size;
};

template <class X, bool ByRows, bool IsPerSlice>
class BufferedOutput : ScratchMatrix<X, ByRows> {
 public:
  BufferedOutput(X& x, MatrixSize size)
      : BufferedOutput::ScratchMatrix(size.rows, size.cols), x_(x) {}

  auto get_argument() { return this->template make_argument<simd::Format<typename X::Scalar>>(); }
  void commit() { Eigen::internal::call_assignment_no_alias(x_, this->get_map()); }

 private:
  X& x_;
};

/// An output on the heap. If its size is wrong, the result goes to a new object that replaces it.
template <class X, bool ByRows, bool IsPerSlice>
class ResizableOutput {
  static constexpr bool is_transposed = bool{X::IsRowMajor} != bool{Owner<X>::IsRowMajor};

 public:
  ResizableOutput(X& x, MatrixSize size) : owner_(get_owner(x)), is_replaced_(!has_size(x, size)) {
    if (!is_replaced_) return;
    replacement_.resize(is_transposed ? size.cols : size.rows,
                        is_transposed ? size.rows : size.cols);
  }

  auto get_argument() const {
    return make_view_argument<simd::Format<typename X::Scalar>, ByRows != is_transposed,
                              IsPerSlice>(is_replaced_ ? replacement_ : owner_);
  }
  void commit() {
    if (is_replaced_) owner_.swap(replacement_);
  }

 private:
  Owner<X>& owner_;
  Owner<X> replacement_;
  bool is_replaced_;
};

template <class X, bool ByRows, bool IsPerSlice, bool MayResize>
using Output = std::conditional_t<
    has_view<X> && !(MayResize && is_resizable<X>), ViewOutput<X, ByRows, IsPerSlice>,
    std::conditional_t<is_resizable<X> && X::MaxSizeAtCompileTime == Eigen::Dynamic,
                       ResizableOutput<X, ByRows, IsPerSlice>,
                       BufferedOutput<X, ByRows, IsPerSlice>>>;

/// The addresses of the elements that an output has now.
template <class X>
struct OutputAddresses {
  explicit OutputAddresses(const X& x) : evaluator(x), size{x.rows(), x.cols()} {}

  AddressList get_list() const {
    return {to_size(size.rows * size.cols), sizeof(typename X::Scalar), this,
            [](const void* source, std::size_t index) -> const void* {
              const auto& self = *static_cast<const OutputAddresses*>(source);
              const auto i = static_cast<Index>(index);
              return &self.evaluator.coeffRef(i % self.size.rows, i / self.size.rows);
            }};
  }

  mutable Eigen::internal::evaluator<X> evaluator;
  MatrixSize size;
};

/// The executor makes this check too, but does not see an output that is committed later.
template <class A, class B>
void require_disjoint_objects(const char* function_name, A& a, B& b) {
  if constexpr (is_resizable<A> && is_resizable<B>) {
    const void* owner = &get_owner(a);
    if (owner == &get_owner(b)) fail_overlapping_outputs(function_name, owner);
  }
  if constexpr (has_view<A> && has_view<B>) {
    require_disjoint(function_name, get_view<true>(a), get_view<true>(b));
  } else {
    require_disjoint(function_name, OutputAddresses<A>(a).get_list(),
                     OutputAddresses<B>(b).get_list());
  }
}

}  // namespace detail::eigen
ACTFN_END
