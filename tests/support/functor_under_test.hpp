// The functors of functor_list.hpp, type-erased so that each call is compiled only once.
#pragma once

#include "support/common.hpp"
#include "support/error_statistics.hpp"

namespace test {

template <class F, class S = typename F::Scalar, class = void>
inline constexpr bool has_backward_from_output = false;
template <class F, class S>
inline constexpr bool has_backward_from_output<
    F, S, std::void_t<decltype(std::declval<const F&>().backward_from_output(S(), S()))>> = true;

template <class F, class X = Eigen::ArrayX<typename F::Scalar>, class = void>
inline constexpr bool is_learnable = false;
template <class F, class X>
inline constexpr bool is_learnable<
    F, X, std::void_t<decltype(std::declval<const F&>().parameter_gradients(X(), X()))>> = true;

template <class S>
struct FunctorUnderTest {
  using Unary = std::function<void(const S*, S*, std::size_t)>;
  using Binary = std::function<void(const S*, const S*, S*, std::size_t)>;

  std::string name;
  /// Whether it uses a shorter approximation than in float, as some functors do in bfloat16.
  bool has_reduced_precision = false;
  /// The value, the derivative and the second derivative, indexed by order.
  std::vector<TestedFunction<S, Wide>> functions;
  Unary forward;
  Unary derivative;
  Binary backward;
  std::function<S(S)> scalar_forward;
  std::function<bool(Wide)> is_flat;
  /// The members below are empty if the functor has no such call. They are also empty for the
  /// 16-bit types, which share these calls with float.
  Binary backward_from_output;
  std::function<void(const S*, S*, S*, std::size_t)> forward_with_derivative;
  std::function<std::vector<Wide>(const S*, const S*, std::size_t)> parameter_gradients;
  std::function<std::vector<Wide>(Wide)> reference_parameter_derivatives;
};

/// Every functor of functor_list.hpp, followed by those of the fast tier.
template <class S>
const std::vector<FunctorUnderTest<S>>& get_functors();

/// Checks that `function` meets its error bound on every element of x.
template <class S>
void check_within_bound(const TestedFunction<S, Wide>& function, const std::vector<S>& x);

}  // namespace test
