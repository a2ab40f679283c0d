// Plain Eigen on second derivatives, by the fastest formulas whatever their accuracy.
#include "harness/arrays.hpp"
#include "peers/formulas.hpp"

#include <algorithm>
#include <string>
#include <type_traits>

// `p` is the functor's parameter, and `t` the formula's one costly term.
#define TERM(...) [=](const auto& x, [[maybe_unused]] T p) { return __VA_ARGS__; }
#define REST(...) \
  []([[maybe_unused]] const auto& x, [[maybe_unused]] T p, const auto& t) { return __VA_ARGS__; }

namespace bench {
namespace {

/// Adds a formula as one expression.
template <class T, class Formula>
void add_obvious(const char* function, const std::string& suffix, Formula formula) {
  add_prepared<T>(Role::Peer, "Eigen" + suffix, function, second_derivative, [=](const Job<T>& j) {
    const auto p = static_cast<T>(j.parameters[0]);
    return on_arrays(j, [=](const auto& x, const auto&, auto y) { y = formula(x, p); });
  });
}

/// Adds a formula that uses a term several times. A tile at a time, that term is evaluated once.
template <class T, class Term, class Rest>
void add_tiled(const char* function, const std::string& suffix, Term term, Rest rest) {
  const auto prepare = [=](const Job<T>& j) -> Run {
    if (!is_aligned(j)) return {};
    return [=, p = static_cast<T>(j.parameters[0])] {
      constexpr std::size_t step = 1024;
      alignas(64) T tile[step];
      for (std::size_t i = 0; i < j.n; i += step) {
        const Eigen::Index n = index(std::min(step, j.n - i));
        const In<T> x(j.x + i, n);
        Out<T>(tile, n) = term(x, p);
        Out<T>(j.y + i, n) = rest(x, p, In<T>(tile, n));
      }
    };
  };
  add_prepared<T>(Role::Peer, "Eigen-tiled" + suffix, function, second_derivative, prepare);
}

/// Adds a formula in both ways, or only as one expression if it names its term once.
template <class T, bool Shares = true, class Term, class Rest>
void add_ways(const char* function, const std::string& suffix, Term term, Rest rest) {
  add_obvious<T>(function, suffix, [=](const auto& x, T p) { return rest(x, p, term(x, p)); });
  if constexpr (Shares) add_tiled<T>(function, suffix, term, rest);
}

/// Adds a formula in t = tanh(u). Eigen 3.4 does not vectorise tanh in double, so that has a rival.
template <class T, bool Shares = true, class Argument, class Rest>
void add_in_tanh(const char* function, const std::string& suffix, Argument u, Rest rest) {
  add_ways<T, Shares>(function, suffix, TERM(u(x, p).tanh()), rest);
  if constexpr (std::is_same_v<T, double>) {
    add_tiled<T>(function, "-exp", TERM(1 - 2 / (1 + (2 * u(x, p)).exp())), rest);
  }
}

template <class T>
void add_all() {
  static constexpr auto half = T{0.5};
  static constexpr auto quarter = T{0.25};
  static constexpr auto linear = static_cast<T>(root_two_over_pi);
  static constexpr auto cubic = static_cast<T>(root_two_over_pi * gelu_cubic);

  // In the sigmoid, and then in its rival (1 + tanh(u / 2)) / 2.
  const auto sigmoid = TERM(x.logistic());
  const auto scaled_sigmoid = TERM((p * x).logistic());
  add_ways<T>("Sigmoid", "", sigmoid, REST(t * (1 - t) * (1 - 2 * t)));
  add_ways<T>("Silu", "", sigmoid, REST(t * (1 - t) * (2 + x * (1 - 2 * t))));
  add_ways<T>("Swish", "", scaled_sigmoid, REST(p * t * (1 - t) * (2 + p * x * (1 - 2 * t))));
  add_ways<T>("Softplus", "", scaled_sigmoid, REST(p * t * (1 - t)));
  add_ways<T>("LogSigmoid", "", sigmoid, REST(t * (t - 1)));
  const auto halved = TERM(half * x);
  const auto scaled = TERM(half * p * x);
  add_in_tanh<T>("Sigmoid", "-tanh", halved, REST(quarter * t * (t.square() - 1)));
  add_in_tanh<T>("Silu", "-tanh", halved, REST((1 - t.square()) * (half - quarter * x * t)));
  add_in_tanh<T>("Swish", "-tanh", scaled,
                 REST((1 - t.square()) * (half * p - quarter * p * p * x * t)));
  add_in_tanh<T, false>("Softplus", "-tanh", scaled, REST(quarter * p * (1 - t.square())));
  add_in_tanh<T, false>("LogSigmoid", "-tanh", halved, REST(quarter * (t.square() - 1)));

  add_in_tanh<T>("Tanh", "", TERM(x), REST(2 * t * (t.square() - 1)));
  add_in_tanh<T>("TanhShrink", "", TERM(x), REST(2 * t * (1 - t.square())));
  add_in_tanh<T>("SoftCap", "", TERM(1 / p * x), REST(2 / p * t * (t.square() - 1)));
  add_in_tanh<T>("GeluTanh", "", TERM(x * (linear + cubic * x.square())),
                 REST((1 - t.square()) * (linear + 6 * cubic * x.square() -
                                          x * t * (linear + 3 * cubic * x.square()).square())));
  add_obvious<T>("Gelu", "",
                 TERM((linear - half * linear * x.square()) * (-half * x.square()).exp()));
  add_obvious<T>(
      "Softsign", "",
      TERM((x > 0).select(T{-2}, std::decay_t<decltype(x)>::PlainObject::Constant(x.size(), 2)) /
           (1 + x.abs()).cube()));
  // Here t is e^x, held where its sixth power still fits the type.
  add_ways<T>("Mish", "", TERM(x.min(T{sizeof(T) == 4 ? 14 : 100}).exp()),
              REST(t * ((((8 - 8 * x) * t + (24 - 12 * x)) * t + (32 + 8 * x)) * t + (16 + 8 * x)) /
                   (t * (t + 2) + 2).cube()));
}

const Registrar registrar([] {
  add_all<float>();
  add_all<double>();
});

}  // namespace
}  // namespace bench
