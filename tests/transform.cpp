// actfn::transform. This file is optimised, because it compiles its own kernels.
#include "support/common.hpp"
#include "support/error_statistics.hpp"
#include "support/modes.hpp"

namespace test::transform_tests {

using namespace actfn;

/// Output k is (k + 1) times the first input, minus the other inputs. It is exact on small
/// integers.
template <std::size_t Outputs>
struct LinearCombination {
  template <class V, class... Others>
  std::array<V, Outputs> operator()(V first, Others... others) const {
    std::array<V, Outputs> results;
    for (std::size_t k = 0; k < Outputs; ++k)
      results[k] = ((first * static_cast<int>(k + 1)) - ... - others);
    return results;
  }
};

/// Lays the operands out in one buffer with random strides and overlaps, and compares the result
/// with that of a scalar loop.
template <class S, std::size_t... I, std::size_t... O>
void check_random_layouts(std::index_sequence<I...> /*inputs*/,
                          std::index_sequence<O...> /*outputs*/) {
  using StridedMap = Eigen::Map<Eigen::Array<S, Eigen::Dynamic, Eigen::Dynamic>, 0,
                                Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;
  std::mt19937 random(sizeof...(I));
  const auto random_below = [&](Eigen::Index limit) {
    return static_cast<Eigen::Index>(random() % static_cast<unsigned>(limit));
  };
  for (int trial = 0; trial < 120; ++trial) {
    const Eigen::Index rows = random_below(trial % 3 == 0 ? 700 : 9),
                       cols = random_below(trial % 3 == 1 ? 200 : 5);
    const Eigen::Index capacity = (2 * rows + 2) * cols + 50;
    const bool is_contiguous = trial % 4 == 0;
    std::vector<S> memory(static_cast<std::size_t>(capacity) * (sizeof...(O) + 1));
    for (S& element : memory) element = narrow<S>(static_cast<Wide>(random_below(15)));
    const auto make_view = [&](Eigen::Index start) {
      const Eigen::Index inner_stride = is_contiguous ? 1 : 1 + random_below(2);
      return StridedMap(
          memory.data() + start, rows, cols,
          {inner_stride * rows + (is_contiguous ? 0 : random_below(3)), inner_stride});
    };
    StridedMap outputs[] = {make_view(Eigen::Index{O} * capacity + random_below(40))...};
    const StridedMap inputs[] = {
        (void(I), random_below(3) == 0
                      ? outputs[random_below(sizeof...(O))]
                      : make_view(random_below(capacity * Eigen::Index{sizeof...(O)})))...};
    std::vector<S> expected = memory;
    for (Eigen::Index i = 0; i < rows * cols; ++i) {
      const auto results =
          LinearCombination<sizeof...(O)>()(widen<double>(inputs[I](i % rows, i / rows))...);
      ((expected.data()[&outputs[O](i % rows, i / rows) - memory.data()] = narrow<S>(results[O])),
       ...);
    }
    if (is_contiguous) {
      transform(LinearCombination<sizeof...(O)>(), in(inputs[I].data()...),
                out(outputs[O].data()...), static_cast<std::size_t>(rows * cols));
    } else {
      transform(LinearCombination<sizeof...(O)>(), in(inputs[I]...), out(outputs[O]...));
    }
    INFO(sizeof...(I) << " inputs, trial " << trial << ", " << rows << " x " << cols);
    REQUIRE(same_bits(memory, expected));
  }
}

template <class S, std::size_t Inputs, std::size_t Outputs>
void check_random_layouts() {
  check_random_layouts<S>(std::make_index_sequence<Inputs>(), std::make_index_sequence<Outputs>());
}

TEST_CASE("transform accepts any operand count, strides and overlap") {
  check_random_layouts<float, 1, 1>();
  check_random_layouts<float, 5, 2>();
  check_random_layouts<double, 2, 3>();
  check_random_layouts<half, 3, 1>();
  check_random_layouts<bfloat16, 2, 2>();
}

TEST_CASE("the manual's fused LSTM cell matches the unfused formula") {
  const std::size_t n = 301;
  const auto i = make_normal_values<float>(n, 1), f = make_normal_values<float>(n, 2),
             g = make_normal_values<float>(n, 3), o = make_normal_values<float>(n, 4);
  const auto before = make_normal_values<float>(n, 5);
  std::vector<float> h(n), c = before;

  const actfn::Sigmoid<float> sigmoid;
  const actfn::Tanh<float> tanh;
  const auto cell = [&](auto input, auto forget, auto candidate, auto output, auto state) {
    const auto next = sigmoid(forget) * state + sigmoid(input) * tanh(candidate);
    return std::array{sigmoid(output) * tanh(next), next};
  };
  actfn::transform(cell, actfn::in(i, f, g, o, c), actfn::out(h, c));

  for (std::size_t k = 0; k < n; ++k) {
    const double next = double{sigmoid(f[k])} * before[k] + double{sigmoid(i[k])} * tanh(g[k]);
    REQUIRE(std::abs(c[k] - next) < 2e-6);
    REQUIRE(std::abs(h[k] - sigmoid(o[k]) * std::tanh(next)) < 2e-6);
  }
}

TEMPLATE_TEST_CASE("a functor gives the same bits inside transform", "", float, half, bfloat16) {
  using S = TestType;
  const auto x = make_normal_values<S>(500, 1);
  const Silu<S> f;
  std::vector<S> expected(x.size()), actual(x.size());
  transform([&](auto v) { return f(v); }, in(x), out(actual));
  for (std::size_t i = 0; i < x.size(); ++i) expected[i] = f(x[i]);
  CHECK(same_bits(actual, expected));
}

TEST_CASE("packs support arithmetic, comparisons and every value-returning call") {
  const Floats a{-2, 0.5, 3}, b{1, -4, 2};
  Floats y(3), z(3);
  transform(
      [](auto u, auto v) {
        u += 1;
        return std::pair(select(u > 0 && !(v == 2), fma(u, v, 1) / 2, -abs(u)),
                         min(u, v) + max(0, v) + sqrt(v * v));
      },
      in(a, b), out(y, z));
  CHECK((y == Floats{-1, -2.5, -4} && z == Floats{1, 0, 6}));

  const LeakyRelu<> f(0.5);
  transform(
      [&](auto dx, auto x, auto dy) {
        return dx + f.backward(x, dy) + f.derivative(x) + f.backward_from_output(x, 8) +
               Gated(f)(x, dy);
      },
      in(y, a, b), out(y));
  CHECK(y == Floats{3, 0.5, 13});
}

TEST_CASE("transform accepts mixed precision, expressions and temporaries") {
  const std::vector<Bfloat16> x(70, Bfloat16(3));
  Floats y(70);
  const auto divide_by_nine = [](auto v) { return v / 9; };
  transform(divide_by_nine, in(x), out(y));
  CHECK(y == Floats(70, 1.F / 3));

  Eigen::MatrixXf m = Eigen::MatrixXf::Ones(3, 2);
  Eigen::VectorXf v;
  transform(LinearCombination<2>(), in(m * Eigen::Vector2f(1, 2), m.col(1)), out(v, m.col(0)));
  CHECK((v == Eigen::Vector3f::Constant(2) && m.col(0) == Eigen::Vector3f::Constant(5)));

#ifndef __FAST_MATH__
  std::feclearexcept(FE_ALL_EXCEPT);
  transform([](auto u) { return 1 / u; }, in(y.data()), out(y.data()), 3);
  CHECK((std::fetestexcept(FE_DIVBYZERO) == 0 && y[2] == 3));
#endif
}

TEST_CASE("transform writes every output with streaming stores and any thread count") {
  const std::size_t n = ACTFN_STREAMING_BYTES / 32 + 77;
  std::vector<double> x(n);
  for (std::size_t i = 0; i < n; ++i) x[i] = static_cast<double>(i);
  for_each_thread_count([&](int thread_count) {
    // With 2 threads the outputs have different alignments.
    const std::size_t output_stride = (n / 8 + 1) * 8 + (thread_count == 2 ? 1 : 0);
    std::vector<double> y(3 * output_stride);
    transform(LinearCombination<3>(), in(x.data(), x.data()),
              out(&y[0], &y[output_stride], &y[2 * output_stride]), n);
    std::size_t mismatch_count = 0;
    for (std::size_t i = 0; i < n; ++i)
      mismatch_count +=
          y[i] != 0 || y[output_stride + i] != x[i] || y[2 * output_stride + i] != 2 * x[i];
    CHECK(mismatch_count == 0);
  });
}

TEST_CASE("transform rejects mismatched sizes and overlapping outputs before writing") {
  const Floats x(5, 1);
  Floats y(5), z(4);
  CHECK(throws_with_message([&] { transform(LinearCombination<1>(), in(x), out(z)); },
                            {"transform", "5, got 4"}));
  const float* p = x.data();
  CHECK(throws_with_message(
      [&] { transform(LinearCombination<2>(), in(p, p, p, p, p), out(&y[0], &y[2]), 3); },
      {"transform", "overlap"}));
  CHECK((y == Floats(5) && z == Floats(4)));
}

TEST_CASE("a product in an argument is not contracted with a sum in the operation") {
  const auto add = [](auto a, auto b) { return a + b; };
  const auto a = make_normal_matrix<Eigen::ArrayXf>(300, 1, 1);
  const auto b = make_normal_matrix<Eigen::ArrayXf>(300, 1, 2);
  const Eigen::ArrayXf product = a * b;
  Eigen::ArrayXf sum(300);
  transform(add, in(product, a * -b), out(sum));
  REQUIRE((sum == 0).all());
}

#ifdef ACTFN_HAS_EXCEPTIONS
TEST_CASE("an exception from the operation reaches the caller, with any thread count") {
  Floats x(3 * tuning::elements_per_thread, 1), y(x.size());
  const auto throw_if_negative = [](auto v) {
    if (any(v < 0)) throw std::domain_error("x is negative");
    return v;
  };
  const auto call = [&] { transform(throw_if_negative, in(x), out(y)); };
  for_each_thread_count([&](int /*thread_count*/) {
    for (float* const element : {&x.front(), &x.back()}) {
      *element = -1;
      CHECK_THROWS_AS(call(), std::domain_error);
      *element = 1;
    }
    call();
    CHECK(y == x);
  });
}
#endif

TEMPLATE_TEST_CASE("exp, log and tanh of a pack are within 4 ULP", "", float, double) {
  using S = TestType;
  using Limits = std::numeric_limits<S>;
  skip_unless_reference_is_wider<S>();
  const S max_exponent = std::log(Limits::max());
  std::vector<S> x = make_normal_values<S>(4000, 1, max_exponent / 2);
  for (const S z : make_normal_values<S>(8000, 2, 1)) x.insert(x.end(), {z, 1 + z / 64});
  for (S magnitude = fast_math ? Limits::min() : 4 * Limits::denorm_min();
       magnitude < Limits::max() / 2; magnitude *= S(1.37)) {
    x.insert(x.end(), {magnitude, -magnitude});
  }
  x.insert(x.end(), {0, 1, Limits::max(), std::nextafter(max_exponent, S{0})});
  if (!fast_math) x.insert(x.end(), {infinity<S>(), -infinity<S>(), not_a_number<S>()});
  std::vector<S> y[3] = {x, x, x};
  transform(
      [](auto v) {
        return std::array{exp(v), log(v), tanh(v)};
      },
      in(x), out(y[0], y[1], y[2]));
  for (std::size_t i = 0; i < x.size(); ++i) {
    const Wide input = x[i], exact[] = {std::exp(input), std::log(input), std::tanh(input)};
    for (std::size_t k = 0; k < 3; ++k) {
      const Wide actual = y[k][i], magnitude = std::abs(exact[k]);
      const bool is_in_range = (k != 1 || input > 0) && magnitude <= Limits::max();
      if (fast_math && !is_in_range) continue;
      const bool is_flushed = k == 0 && actual == 0 && magnitude < Limits::min();
      const bool is_correct =
          !is_in_range ? (std::isnan(exact[k]) ? std::isnan(actual) : actual == narrow<S>(exact[k]))
                       : is_flushed || std::abs(actual - exact[k]) <=
                                           4 * ErrorStatistics<S, Wide>::get_ulp(magnitude);
      if (!is_correct) FAIL("function " << k << " at " << input << ": " << actual);
    }
  }
  SUCCEED();
}

}  // namespace test::transform_tests
