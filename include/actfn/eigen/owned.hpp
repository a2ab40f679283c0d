// What lets a lazy result own a temporary argument, or the data of its functor.
#pragma once

#include <memory>
#include <utility>

#include "actfn/eigen/views.hpp"

ACTFN_BEGIN
namespace detail::eigen {
template <class Plain>
class Owned;
}
ACTFN_END

namespace Eigen::internal {

template <class Plain>
struct traits<actfn::detail::eigen::Owned<Plain>> : traits<Plain> {
  enum { Flags = traits<Plain>::Flags & RowMajorBit };
};

template <class Plain>
struct evaluator<actfn::detail::eigen::Owned<Plain>> : evaluator<Plain> {
  explicit evaluator(const actfn::detail::eigen::Owned<Plain>& owned)
      : evaluator<Plain>(owned.get()) {}
};

}  // namespace Eigen::internal

ACTFN_BEGIN
namespace detail::eigen {

/// Eigen copies expression nodes freely, so an array on the heap is shared among the copies.
template <class Plain>
class Owned : public Eigen::internal::dense_xpr_base<Owned<Plain>>::type {
  static constexpr bool is_on_heap = Plain::MaxSizeAtCompileTime == Eigen::Dynamic;

 public:
  using Nested = const Owned;
  using PlainObject = Plain;

  explicit Owned(Plain&& plain) : storage_(make_storage(std::move(plain))) {}
  Owned(const Owned&) = default;
  Owned& operator=(const Owned& other) {
    if (this != &other) storage_ = other.storage_;
    return *this;
  }

  const Plain& get() const {
    if constexpr (is_on_heap) {
      return *storage_;
    } else {
      return storage_;
    }
  }
  Index rows() const { return get().rows(); }
  Index cols() const { return get().cols(); }

 private:
  using Storage = std::conditional_t<is_on_heap, std::shared_ptr<const Plain>, Plain>;

  static Storage make_storage(Plain&& plain) {
    if constexpr (is_on_heap) {
      return std::make_shared<const Plain>(std::move(plain));
    } else {
      return std::move(plain);
    }
  }

  Storage storage_;
};

/// How a lazy result holds an argument passed as `X&&`.
template <class X>
using NestedArgument =
    std::conditional_t<is_plain_object<Derived<X>> && !std::is_lvalue_reference_v<X>,
                       Owned<Derived<X>>, Derived<X>>;

template <class X>
ACTFN_FORCE_INLINE decltype(auto) nest(X&& x) {
  if constexpr (std::is_same_v<NestedArgument<X>, Derived<X>>) {
    return std::as_const(x).derived();
  } else {
    return NestedArgument<X>(Derived<X>(std::move(x.derived())));
  }
}

/// Shares the ownership of what an operation refers to. Counting owners takes as long as a small
/// call, so only copies own it: the original is a temporary on its way into an expression.
template <class X>
class SharedOwner {
 public:
  explicit SharedOwner(const std::shared_ptr<const X>& pointer) : source_(&pointer) {}
  SharedOwner(const SharedOwner& other) : owned_(*other.source_) {}
  SharedOwner& operator=(const SharedOwner&) = delete;

 private:
  std::shared_ptr<const X> owned_;
  const std::shared_ptr<const X>* source_ = &owned_;
};

template <class X>
ACTFN_FORCE_INLINE const X& unwrap(const X& x) {
  return x;
}
template <class Plain>
ACTFN_FORCE_INLINE const Plain& unwrap(const Owned<Plain>& x) {
  return x.get();
}

}  // namespace detail::eigen
ACTFN_END
