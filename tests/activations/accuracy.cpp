// Checks the value and both derivatives of every functor in support/functor_list.hpp against its
// long double reference. `ctest -R Gelu` runs the cases of one functor.
#include <actfn/verify/ulp_error.hpp>

#include "support/functor_list.hpp"
#include "support/functor_under_test.hpp"
#include "support/sample_inputs.hpp"

namespace test::activations_accuracy {

using namespace actfn;

/// Under -ffast-math, results for NaN and infinity are unspecified, and subnormal inputs read as 0.
template <class S>
std::vector<S> drop_unspecified_inputs(std::vector<S> x) {
  const auto is_special = [](S value) {
    using Bits = std::conditional_t<sizeof(S) == 2, std::uint16_t, simd::Bits<S>>;
    const auto get_magnitude_bits = [](S number) {
      Bits bits = 0;
      std::memcpy(&bits, static_cast<const void*>(&number), sizeof bits);
      return static_cast<Bits>(bits << 1);
    };
    using Limits = std::numeric_limits<S>;
    return get_magnitude_bits(value) > get_magnitude_bits(Limits::max()) ||
           (get_magnitude_bits(value) != 0 &&
            get_magnitude_bits(value) < get_magnitude_bits(Limits::min()));
  };
  if (fast_math) x.erase(std::remove_if(x.begin(), x.end(), is_special), x.end());
  return x;
}

template <class S>
std::vector<S> make_all_values() {
  std::vector<S> x(65536);
  for (std::size_t i = 0; i < x.size(); ++i) {
    const auto bits = static_cast<std::uint16_t>(i);
    std::memcpy(static_cast<void*>(&x[i]), &bits, 2);
  }
  return drop_unspecified_inputs(x);
}

/// Considers only the elements whose expected value is a normal float.
template <class S, class Expected>
Wide get_max_ulp_error(const std::vector<S>& actual, const std::vector<Expected>& expected) {
  Wide worst = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const Wide magnitude = std::abs(expected[i]);
    if (!(magnitude >= std::numeric_limits<float>::min() && magnitude < 3e38)) continue;
    worst = std::max<Wide>(worst, verify::ulp_error(actual[i], Wide{expected[i]}));
  }
  return worst;
}

template <class T>
std::vector<T> make_sweep(std::size_t count) {
  std::vector<T> x = sample_finite_values<T>(count, 7);
  const std::vector<T> thresholds = sample_around_thresholds<T>(2);
  x.insert(x.end(), thresholds.begin(), thresholds.end());
  x.insert(x.end(), {infinity<T>(), -infinity<T>(), not_a_number<T>(), -not_a_number<T>()});
  return drop_unspecified_inputs(x);
}

template <template <class> class Reference, class F, class T = typename F::Scalar>
void check_with_parameters(const F& f, std::vector<T> x, ValueRange range,
                           const ErrorBound& bound) {
  for (const T p : f.parameters()) {
    x.insert(x.end(), {p, std::nextafter(p, T{0}), std::nextafter(p, 2 * p), p * T{0.999F}});
  }
  std::vector<TestedFunction<T, Wide>> functions;
  append_functions(functions, f, make_reference_factory<Reference>(f),
                   {F::name, "", "", "", "", "", range, bound});
  INFO("first parameter " << f.parameters()[0]);
  for (const auto& function : functions) check_within_bound(function, drop_unspecified_inputs(x));
}

template <class T>
std::vector<T> scale_inputs(std::vector<T> x, T factor) {
  for (T& value : x) value = std::abs(value) < 1000 ? value * factor : value;
  return x;
}

/// A 16-bit type is checked on all of its values, and a wider type on a sweep.
template <class S, std::size_t FunctorIndex>
void check_functor() {
  skip_unless_reference_is_wider<S>();
  std::vector<S> x;
  if constexpr (sizeof(S) == 2) {
    x = make_all_values<S>();
  } else {
    x = make_sweep<S>(12000);
  }
  for (const auto& function : get_functors<S>().at(FunctorIndex).functions)
    check_within_bound(function, x);
}

template <class S, std::size_t FunctorIndex>
void register_functor(const char* type_name) {
  if (FunctorIndex >= get_functors<S>().size()) return;
  const std::string name = get_functors<S>()[FunctorIndex].name +
                           " and its derivatives meet their bounds - " + type_name;
  REGISTER_TEST_CASE((check_functor<S, FunctorIndex>), name, "");
}

template <std::size_t... FunctorIndex>
bool register_functors(std::index_sequence<FunctorIndex...> /*indices*/) {
  (register_functor<float, FunctorIndex>("float"), ...);
  (register_functor<double, FunctorIndex>("double"), ...);
  (register_functor<half, FunctorIndex>("half"), ...);
  (register_functor<bfloat16, FunctorIndex>("bfloat16"), ...);
  return true;
}

[[maybe_unused]] const bool is_registered =
    register_functors(std::make_index_sequence<built_in::ElementwiseFunctors<float>::size>());

TEMPLATE_TEST_CASE("every built-in elementwise functor is under test", "", float, double, half,
                   bfloat16) {
  REQUIRE(get_functors<TestType>().size() == built_in::ElementwiseFunctors<TestType>::size);
}

TEST_CASE(
    "every bfloat16 value, including NaN, gives the same result in an array and as a scalar") {
  const auto x = make_all_values<bfloat16>();
  std::vector<bfloat16> actual(x.size());
  std::vector<bfloat16> expected(x.size());
  for (const auto& functor : get_functors<bfloat16>()) {
    functor.forward(x.data(), actual.data(), x.size());
    std::transform(x.begin(), x.end(), expected.begin(), functor.scalar_forward);
    if (!forms_agree(actual, expected)) FAIL(functor.name);
  }
  SUCCEED();
}

TEST_CASE("the reduced-precision bfloat16 formulas add less than 0.05 ULP, including at roots") {
  const auto x = make_all_values<bfloat16>();
  std::vector<bfloat16> actual(x.size());
  std::vector<Wide> expected(x.size());
  for (const auto& functor : get_functors<bfloat16>()) {
    for (const auto& function : functor.functions) {
      if (!functor.has_reduced_precision || function.has_fast_bound()) continue;
      function.compute(x.data(), actual.data(), x.size());
      function.compute_reference(x.data(), expected.data(), x.size());
      INFO(function.get_name());
      CHECK(get_max_ulp_error(actual, expected) < 0.55);
    }
  }
}

TEMPLATE_TEST_CASE("backward in a 16-bit type rounds the float result once", "", half, bfloat16) {
  const auto x = make_normal_values<TestType>(3000, 1, 6);
  const auto dy = make_normal_values<TestType>(3000, 2, 2000);
  Floats wide_x(x.size());
  Floats wide_dy(x.size());
  std::transform(x.begin(), x.end(), wide_x.begin(), widen<float, TestType>);
  std::transform(dy.begin(), dy.end(), wide_dy.begin(), widen<float, TestType>);
  for (std::size_t k = 0; k < get_functors<float>().size(); ++k) {
    std::vector<TestType> actual(x.size());
    Floats wide(x.size());
    get_functors<TestType>()[k].backward(x.data(), dy.data(), actual.data(), x.size());
    get_functors<float>()[k].backward(wide_x.data(), wide_dy.data(), wide.data(), x.size());
    INFO(get_functors<float>()[k].name);
    if (get_functors<TestType>()[k].has_reduced_precision) {
      // Also rounding the derivative would give up to 1.5 ULP.
      CHECK(get_max_ulp_error(actual, wide) < 0.55);
    } else {
      CHECK(same_bits(actual, std::vector<TestType>(wide.begin(), wide.end())));
    }
  }
}

TEMPLATE_TEST_CASE("the bounds hold for non-default parameters", "", float, double) {
  skip_unless_reference_is_wider<TestType>();
  using T = TestType;

  const auto x = make_sweep<T>(1200);
  for (const T scale : {T{1e-20F}, T{0.01F}, T{0.7F}, T{3}, T{1e20F}}) {
    const auto make_exponential_bound = [](double rate) {
      return ErrorBound{8, 8, unbounded, [rate](double v) { return v * rate; }};
    };
    check_with_parameters<reference::Elu>(Elu<T>(scale), x, {-scale}, {});
    check_with_parameters<reference::Celu>(Celu<T>(scale), scale_inputs(x, scale), {-scale},
                                           make_exponential_bound(1 / scale));
    check_with_parameters<reference::Mpelu>(Mpelu<T>(T{40}, scale), scale_inputs(x, 1 / scale),
                                            {-40}, make_exponential_bound(scale));
    check_with_parameters<reference::Softplus>(Softplus<T>(scale), scale_inputs(x, 1 / scale), {0},
                                               make_exponential_bound(scale));
    check_with_parameters<reference::HardTanh>(HardTanh<T>(scale, 2 * scale), x, {scale, 2 * scale},
                                               {0, 0});
    check_with_parameters<reference::SoftCap>(SoftCap<T>(scale), scale_inputs(x, scale),
                                              {-scale, scale}, make_exponential_bound(1 / scale));
    check_with_parameters<reference::SoftCap>(SoftCap<T>(scale), x, {-scale, scale},
                                              make_exponential_bound(1 / scale));
    check_with_parameters<reference::HardShrink>(HardShrink<T>(scale), x, {}, {0, 0});
    check_with_parameters<reference::SoftShrink>(SoftShrink<T>(scale), x, {}, {1, 0});
    check_with_parameters<reference::Threshold>(Threshold<T>(-scale, scale), x, {-scale}, {0, 0});
    const T magnitude = std::min(scale, T{0x1p60F});  // The limit of Swish's beta.
    for (const T beta : {magnitude, -magnitude}) {
      ErrorBound bound = make_exponential_bound(beta);
      bound.root = silu_root;
      bound.inflections = {-silu_inflection, silu_inflection};
      bound.rate = beta;
      check_with_parameters<reference::Swish>(Swish<T>(beta), scale_inputs(x, 1 / magnitude), {},
                                              bound);
    }
  }
  check_with_parameters<reference::Swish>(Swish<T>(0), x, {}, {1, 0});
  check_with_parameters<reference::HardShrink>(HardShrink<T>(0), x, {}, {0, 0});
  for (const T slope : {T{0}, T{-0.5}, T{3}}) {
    check_with_parameters<reference::LeakyRelu>(LeakyRelu<T>(slope), x, {}, {});
    const auto get_largest_term = [](double v) { return 3 * std::abs(v) + 6; };
    check_with_parameters<reference::Srelu>(Srelu<T>(-1, slope, 2, slope), x, {},
                                            {4, 0, unbounded, nullptr, get_largest_term});
    check_with_parameters<reference::Srelu>(Srelu<T>(1, 2, 1, slope), x, {},
                                            {4, 0, unbounded, nullptr, get_largest_term});
  }
  std::vector<T> near_kinks = x;
  near_kinks.insert(near_kinks.end(),
                    {-2.5, 2.5, std::nextafter(T{2.5}, T{0}), std::nextafter(T{-2.5}, T{0})});
  const auto get_largest_term = [](double v) { return std::max(0.2 * std::abs(v), 0.5); };
  check_with_parameters<reference::HardSigmoid>(HardSigmoid<T>(static_cast<T>(0.2)), near_kinks,
                                                {0, 1},
                                                {4, 0, unbounded, nullptr, get_largest_term});
}

TEMPLATE_TEST_CASE("Sptlu's plateau and descending piece meet their bounds for any thresholds", "",
                   float, double) {
  using T = TestType;
  std::mt19937 random(3);
  const auto draw_threshold = [&](int limit) {
    return std::exp2(std::uniform_real_distribution<T>(T(-limit), T(limit))(random));
  };
  for (int trial = 0; trial < 400; ++trial) {
    const int max_exponent_magnitude =
        trial % 2 == 0 ? 2 : std::numeric_limits<T>::max_exponent * 3 / 4;
    T thresholds[] = {draw_threshold(max_exponent_magnitude),
                      draw_threshold(max_exponent_magnitude),
                      draw_threshold(max_exponent_magnitude)};
    std::sort(thresholds, thresholds + 3);
    std::vector<T> x(40);
    for (T& input : x)
      input = std::uniform_real_distribution<T>(thresholds[1], thresholds[2])(random);
    check_with_parameters<reference::Sptlu>(Sptlu<T>(thresholds[0], thresholds[1], thresholds[2]),
                                            x, {0, thresholds[0]}, {4, 4});
  }
}

TEMPLATE_TEST_CASE("Tanh is exactly odd, and Relu of a negative number is +0", "", float, double) {
  using T = TestType;
  for (const T x : sample_finite_values<T>(2000, 5)) {
    const T actual[] = {Tanh<T>()(-x), Tanh<T, Accuracy::Fast>()(-x), Relu<T>()(-std::abs(x))};
    const T expected[] = {-Tanh<T>()(x), -Tanh<T, Accuracy::Fast>()(x), 0};
    REQUIRE(same_bits(actual, expected, 3));
  }
}

TEST_CASE("ErrorStatistics detects an error of 5 ULP, and a tail flushed to 0") {
  const auto count_failures = [](std::size_t order, float x, float (*perturb)(float)) {
    const auto& function = get_functors<float>()[0].functions[order];
    Wide expected = 0;
    function.compute_reference(&x, &expected, 1);
    const float actual = perturb(static_cast<float>(expected));
    ErrorStatistics<float, Wide> statistics;
    statistics.add(function, &x, &actual, &expected, 1);
    return statistics.failure_count;
  };
  CHECK(count_failures(0, 1, [](float y) { return y; }) == 0);
  CHECK(count_failures(0, 1, [](float y) { return y + (fast_math ? 9 : 5) * 0x1p-24F; }) == 1);
  CHECK(count_failures(1, 17, [](float) { return 0.0F; }) == 1);
  CHECK(count_failures(2, 1, [](float y) { return y + 15 * 0x1p-27F; }) == 0);
  CHECK(count_failures(2, 1, [](float y) { return y + (fast_math ? 33 : 17) * 0x1p-27F; }) == 1);
}

}  // namespace test::activations_accuracy
