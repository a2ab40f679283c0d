// The value or one derivative of a functor, paired with its reference.
#pragma once

#include <actfn/core/options.hpp>
#include <memory>
#include <string>
#include <vector>

#include "support/function_metadata.hpp"

namespace test {

#ifdef ACTFN_FAST_MATH
inline constexpr bool fast_math = true;
#else
inline constexpr bool fast_math = false;
#endif

/// Converts any storage type S to the reference's type.
template <class Wide, class S>
Wide widen(S x) {
  return static_cast<Wide>(static_cast<std::conditional_t<(sizeof(S) < 4), float, S>>(x));
}

template <class S, class Wide>
struct TestedFunction {
  FunctionMetadata metadata;
  /// The order of the derivative: 0, 1 or 2.
  std::size_t order;
  bool is_fast;
  std::function<void(const S*, S*, std::size_t)> compute;
  std::function<void(const S*, Wide*, std::size_t)> compute_reference;
  /// Whether x lies on a constant or identity piece, where the result must be exact.
  std::function<bool(Wide)> is_exact_at;

  std::string get_name() const {
    const char* const calls[] = {" value", " derivative", " second derivative"};
    return std::string(metadata.label) + (is_fast ? " (fast)" : "") + calls[order];
  }
  /// Second derivatives have the same bound in both accuracy tiers.
  bool has_fast_bound() const { return is_fast && order < 2; }
};

/// A type-erased functor and its reference. One class with virtual functions compiles much faster
/// than one `std::function` for each call of each functor.
template <class S, class Wide>
struct FunctorPair {
  virtual ~FunctorPair() = default;
  virtual void compute(std::size_t order, const S* x, S* y, std::size_t n) const = 0;
  virtual Wide compute_reference(std::size_t order, Wide x) const = 0;
  virtual bool is_exact_at(Wide x) const = 0;
};

template <class F, class Reference, class Wide, class S = typename F::Scalar,
          class Base = FunctorPair<S, Wide>>
struct TypedFunctorPair : Base {
  TypedFunctorPair(const F& functor, const Reference& functor_reference)
      : f(functor), reference(functor_reference) {}

  void compute(std::size_t order, const S* x, S* y, std::size_t n) const override {
    if (order == 2) return f.second_derivative(x, y, n);
    order == 1 ? f.derivative(x, y, n) : f.forward(x, y, n);
  }
  Wide compute_reference(std::size_t order, Wide x) const override {
    if (order == 2) return reference.second_derivative(x);
    return order == 1 ? reference.derivative(x) : reference.forward(x);
  }
  bool is_exact_at(Wide x) const override {
    return reference.is_flat(x) || (compute_reference(0, x) == x && compute_reference(1, x) == 1 &&
                                    compute_reference(2, x) == 0);
  }

  F f;
  Reference reference;
};

/// Appends the value and both derivatives to `functions`, which take ownership of `owned_pair`.
template <class S, class Wide>
[[gnu::noinline]] void append_pair(std::vector<TestedFunction<S, Wide>>& functions,
                                   const FunctorPair<S, Wide>* owned_pair, bool is_fast,
                                   const FunctionMetadata& metadata) {
  const std::shared_ptr<const FunctorPair<S, Wide>> pair(owned_pair);
  for (const std::size_t order : {0U, 1U, 2U}) {
    functions.push_back({metadata, order, is_fast,
                         [=](const S* x, S* y, std::size_t n) { pair->compute(order, x, y, n); },
                         [=](const S* x, Wide* y, std::size_t n) {
                           for (std::size_t i = 0; i < n; ++i)
                             y[i] = pair->compute_reference(order, widen<Wide>(x[i]));
                         },
                         [=](Wide x) { return pair->is_exact_at(x); }});
  }
}

/// Whether F has a kernel of its own for the fast tier.
template <class F>
inline constexpr bool has_fast_kernel = F::KernelType::accuracy == actfn::Accuracy::Fast;

template <class S, class Wide, class F, class MakeReference>
void append_functions(std::vector<TestedFunction<S, Wide>>& functions, const F& f,
                      const MakeReference& make_reference, const FunctionMetadata& metadata) {
  using Pair = TypedFunctorPair<F, decltype(make_reference(Wide{})), Wide>;
  append_pair<S, Wide>(functions, new Pair(f, make_reference(Wide{})), has_fast_kernel<F>,
                       metadata);
}

}  // namespace test
