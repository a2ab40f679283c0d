// The elementwise calls that return their result: on a number, a batch, a pack or an Eigen object.
#pragma once

#include <memory>

#include "actfn/activations/operations.hpp"
#include "actfn/runtime/calls.hpp"

#ifndef ACTFN_NO_EIGEN
#include "actfn/eigen/map_expression.hpp"
#endif

ACTFN_BEGIN
namespace detail {

/// How a functor holds its kernel: by value if that is cheap to copy.
template <class K, bool = is_cheap_to_copy<K>>
class KernelStorage {
 public:
  KernelStorage() = default;
  explicit KernelStorage(K kernel) : kernel_(kernel) {}

  ACTFN_FORCE_INLINE const K& get() const { return kernel_; }
  static ACTFN_FORCE_INLINE std::nullptr_t get_owner() { return nullptr; }

 private:
  K kernel_{};
};

/// Any other is shared by the copies of the functor and by its lazy results.
template <class K>
class KernelStorage<K, false> {
 public:
  KernelStorage() : kernel_(std::make_shared<const K>()) {}
  explicit KernelStorage(K&& kernel) : kernel_(std::make_shared<const K>(std::move(kernel))) {}
  // With no move operations, a functor that was moved from still has its kernel.
  KernelStorage(const KernelStorage&) = default;
  KernelStorage& operator=(const KernelStorage&) = default;

  ACTFN_FORCE_INLINE const K& get() const { return *kernel_; }
  ACTFN_FORCE_INLINE const std::shared_ptr<const K>& get_owner() const { return kernel_; }

 private:
  std::shared_ptr<const K> kernel_;
};

template <class X>
inline constexpr bool is_batch = false;
template <class T, class Arch>
inline constexpr bool is_batch<xsimd::batch<T, Arch>> = true;

/// Deduces the first of the types that is a pack, or else the last.
template <class X, class... Rest>
auto deduce_first_pack() {
  if constexpr (simd::is_pack<X> || sizeof...(Rest) == 0) {
    return static_cast<X*>(nullptr);
  } else {
    return deduce_first_pack<Rest...>();
  }
}

template <class T, class V, class Operation, class... X>
ACTFN_FORCE_INLINE V apply_to_packs(const Operation& operation, const X&... x) {
  constexpr bool has_type = std::is_same_v<typename V::Scalar, RealOf<T>>;
  static_assert(has_type, "actfn: inside transform, a functor's T must be that of the arrays");
  // Only a bfloat16 functor on bfloat16 arrays uses the shorter formulas.
  using Pack = std::conditional_t<std::is_same_v<simd::Format<T>, Bfloat16>, V,
                                  simd::Vector<typename V::Scalar, V::unroll_factor>>;
  if constexpr (has_type) return V(operation(Pack(V(x))...));
  return V();
}

template <class T, class Batch, class Operation, class... X>
ACTFN_FORCE_INLINE Batch apply_to_batches(const Operation& operation, const X&... x) {
  constexpr bool has_type = (std::is_same_v<typename Batch::value_type, RealOf<T>> && ... &&
                             std::is_convertible_v<X, Batch>);
  static_assert(has_type, "actfn: the batch's scalar type must be the functor's T");
  struct Lanes {
    explicit ACTFN_FORCE_INLINE Lanes(const Batch& batch) { batch.store_unaligned(values); }
    typename Batch::value_type values[Batch::size];
  };
  typename Batch::value_type result[Batch::size];
  if constexpr (has_type)
    apply_to_registers<T, Batch::size>(operation, result, +Lanes(x).values...);
  return Batch::load_unaligned(result);
}

template <class T, class Operation, class... X>
ACTFN_FORCE_INLINE T apply_to_numbers(const Operation& operation, const X&... x) {
  constexpr bool has_type = ((std::is_same_v<X, T> || std::is_integral_v<X>)&&...);
  static_assert(has_type,
                "actfn: pass the functor's own T, an xsimd::batch<T> or a dense Eigen object. "
                "Another floating type would be rounded silently, so convert it yourself. A "
                "container needs an output, as in f.forward(x, y), and an Eigen::Tensor needs "
                "actfn::tensor::forward(f, x, y)");
  T result{};
  if constexpr (has_type) {
    [&](const auto&... in) ACTFN_FORCE_LAMBDA {
      apply_to_registers<T, 1>(operation, &result, &in...);
    }(convert<T>(x)...);
  }
  return result;
}

/// Returns the result of an operation with one output, for a functor of type T, in the kind of its
/// arguments. `owner` is null, or the `shared_ptr` to what the operation refers to.
template <class T, class Operation, class Owner, class X, class... Others>
ACTFN_FORCE_INLINE auto apply(const Operation& operation, [[maybe_unused]] const Owner& owner,
                              X&& x, Others&&... others) {
  using First = std::decay_t<X>;
  using V = std::remove_pointer_t<decltype(deduce_first_pack<First, std::decay_t<Others>...>())>;
  if constexpr (simd::is_pack<V>) {
    return apply_to_packs<T, V>(operation, x, others...);
#ifndef ACTFN_NO_EIGEN
  } else if constexpr (eigen::is_dense<X, Others...>) {
    if constexpr (eigen::require_scalar<T, X, Others...>()) {
      return eigen::make_map_expression(eigen::make_map_functor<T>(operation, owner),
                                        std::forward<X>(x), std::forward<Others>(others)...);
    } else {
      return typename First::PlainObject();
    }
#endif
  } else if constexpr (is_batch<First>) {
    return apply_to_batches<T, First>(operation, x, others...);
  } else if constexpr (is_container<First> || core::has<EigenTag, First>) {
    // This call fails its static_assert. Returning x keeps `y = f(x)` from adding more errors.
    apply_to_numbers<T>(operation, x, others...);
    return x;
  } else {
    return apply_to_numbers<T>(operation, x, others...);
  }
}

}  // namespace detail
ACTFN_END
