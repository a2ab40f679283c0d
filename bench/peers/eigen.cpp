// Plain Eigen on elementwise functions, compiled once for each BENCH_TYPE.
#include "harness/arrays.hpp"
#include "peers/formulas.hpp"

#include <unsupported/Eigen/SpecialFunctions>

#include <algorithm>
#include <string>
#include <type_traits>

namespace bench {
namespace {

using T = BENCH_TYPE;
using Wide = std::conditional_t<std::is_same_v<T, double>, double, float>;

template <class S>
struct EigenMath : MathBase<EigenMath<S>, S> {
  // clang-format off
  template <class X> static auto abs(const X& x) { return x.abs(); }
  template <class X> static auto erf(const X& x) { return x.erf(); }
  template <class X> static auto exp(const X& x) { return x.exp(); }
  template <class X> static auto log(const X& x) { return x.log(); }
  template <class X> static auto logistic(const X& x) { return x.logistic(); }
  template <class X> static auto square(const X& x) { return x.square(); }
  template <class X> static auto tanh(const X& x) { return x.tanh(); }
  template <class X, class Y> static auto max(const X& x, const Y& y) { return x.max(y); }
  template <class X, class Y> static auto min(const X& x, const Y& y) { return x.min(y); }
  // clang-format on
  template <class X>
  static auto all(const X& x, double constant) {
    return X::PlainObject::Constant(x.size(), static_cast<S>(constant));
  }
  template <class If, class Then, class Else>
  static auto select(const If& condition, const Then& then, const Else& otherwise) {
    return condition.select(then, otherwise);
  }
};

// The formula as one expression in the arrays' own type.
template <class Formula>
auto obvious(const Job<T>& job, Formula formula) {
  return [formula, p = parameters_as<T>(job.parameters)](const auto& x, const auto& dy, auto y) {
    y = formula(EigenMath<T>(), x, dy, p);
  };
}

// Evaluates a shared term once, where a lazy expression would evaluate it at each use.
struct TiledMath : EigenMath<Wide> {
  Wide* tile;

  template <class X>
  In<Wide> once(const X& x) const {
    Out<Wide>(tile, x.size()) = x;
    return {tile, x.size()};
  }
};

// The formula a tile at a time, in float for the half types.
template <class Formula>
Run tiled(const Job<T>& job, Formula formula) {
  if (!is_aligned(job)) return {};
  return [job, formula, p = parameters_as<Wide>(job.parameters)] {
    constexpr std::size_t step = 1024;
    alignas(64) Wide tile[step];
    for (std::size_t i = 0; i < job.n; i += step) {
      const Eigen::Index n = index(std::min(step, job.n - i));
      const In<T> x(job.x + i, n);
      const In<T> dy(job.dy + i, n);
      Out<T>(job.y + i, n) =
          formula(TiledMath{{}, tile}, x.cast<Wide>(), dy.cast<Wide>(), p).template cast<T>();
    }
  };
}

// A formula shares a term if the type of its expression depends on what `once` does.
template <class Formula, class Math>
using Expression = std::invoke_result_t<Formula, Math, In<Wide>, In<Wide>, std::array<Wide, 4>>;
template <class Formula>
constexpr bool shares_a_term =
    !std::is_same_v<Expression<Formula, TiledMath>, Expression<Formula, EigenMath<Wide>>>;

constexpr bool is_narrow = !std::is_same_v<T, Wide>;

// A visitor that adds a formula in each way that can win. `suffix` names a rival formula, and
// `InMatrix` marks the functions that are also compiled for fixed sizes and in 16 bits.
template <bool InMatrix, bool IsRival = false>
auto ways(const std::string& suffix = "") {
  return [suffix](const char* function, auto call, auto formula) {
    const auto add_way = [&](const char* name, auto prepare) {
      add_prepared<T>(Role::Peer, name + suffix, function, call, prepare);
    };
    constexpr bool shares = shares_a_term<decltype(formula)>;
    constexpr bool is_direct = InMatrix && !shares && std::is_same_v<decltype(call), Forward>;
    // In 16 bits each step of an expression converts to float and back, so only the shortest can
    // beat the tiles.
    if constexpr (is_narrow ? is_direct && !IsRival : !(shares && IsRival)) {
      add_way("Eigen",
              [formula](const Job<T>& job) { return on_arrays(job, obvious(job, formula)); });
    }
    if constexpr (shares || is_narrow) {
      add_way("Eigen-tiled", [formula](const Job<T>& job) { return tiled(job, formula); });
    }
    if constexpr (is_direct && std::is_same_v<T, float>) {
      add_way("Eigen-fixed",
              [formula](const Job<T>& job) { return on_fixed_arrays(job, obvious(job, formula)); });
    }
  };
}

const Registrar registrar([] {
  smooth_formulas(ways<true>());
  linear_formulas(ways<true>());
  other_formulas(ways<false>());
  smooth_formulas_by_tanh(ways<true, true>("-tanh"));
  other_formulas_by_tanh(ways<false, true>("-tanh"));
  mish_by_square(ways<true, true>("-square"));
  // Eigen 3.4 does not vectorise tanh in double.
  if constexpr (std::is_same_v<T, double>) tanh_by_exp(ways<false, true>("-exp"));
});

}  // namespace
}  // namespace bench
