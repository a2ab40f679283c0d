// Checks every row of hard_cases.tsv.
#include <fstream>
#include <sstream>

#include "support/functor_under_test.hpp"

namespace test::hard_cases_tests {

using namespace actfn;

struct HardCase {
  std::string functor, type, call, input, expected;
};

/// Parses a list of numbers, "<count> zeros", or "each <number>", which repeats `count` times.
std::vector<Wide> parse_numbers(const std::string& text, std::size_t count = 0) {
  if (text.find("zeros") != std::string::npos) return std::vector<Wide>(std::stoul(text), 0);
  if (text.rfind("each ", 0) == 0) return std::vector<Wide>(count, std::stold(text.substr(5)));
  std::istringstream stream(text);
  std::vector<Wide> values;
  for (std::string token; stream >> token;) values.push_back(std::stold(token));
  return values;
}

template <class S>
std::vector<S> parse_as(const std::string& text) {
  std::vector<S> values;
  for (const Wide value : parse_numbers(text)) values.push_back(narrow<S>(value));
  return values;
}

template <class S>
std::vector<S> compute_result(const HardCase& hard_case) {
  const auto x = parse_as<S>(hard_case.input);
  const std::size_t equals = hard_case.call.find('=');
  const auto dy = parse_as<S>(equals == std::string::npos ? "" : hard_case.call.substr(equals + 1));
  std::vector<S> y(x.size());
  const auto run = [&](const auto& f) {
    dy.empty() ? f.forward(x.data(), y.data(), x.size())
               : f.backward(x.data(), dy.data(), y.data(), x.size());
    return y;
  };
  if constexpr (!std::is_same_v<S, bfloat16>) {
    if (hard_case.functor == "Softmax") return run(Softmax<S>());
  }
  if constexpr (sizeof(S) >= 4) {
    if (hard_case.functor == "LogSoftmax") return run(LogSoftmax<S>());
    if (hard_case.functor == "Softplus(5)") return {Softplus<S>(5).derivative(x.at(0))};
    if (hard_case.functor == "reference::Silu")
      return {reference::Silu<S>().second_derivative(x.at(0))};
  }
  // The other rows use default parameters.
  const std::string name = hard_case.functor.substr(0, hard_case.functor.find('('));
  for (const FunctorUnderTest<S>& f : get_functors<S>()) {
    if (f.name == name)
      return hard_case.call == "derivative" ? (f.derivative(x.data(), y.data(), x.size()), y)
                                            : run(f);
  }
  return {};
}

template <class S>
void check_hard_case(const HardCase& hard_case) {
  const std::vector<S> actual = compute_result<S>(hard_case);
  const std::vector<Wide> expected = parse_numbers(hard_case.expected, actual.size());
  REQUIRE(actual.size() == expected.size());
  // GeluTanh's rows have |u| = 25, and softmax's n <= 6 and |d| <= 3 where not exact.
  const bool has_4_ulp_bound = hard_case.functor == "Sigmoid" || hard_case.functor == "Tanh" ||
                               hard_case.functor == "Relu" || hard_case.functor[1] == 'p';
  const Wide ulps = sizeof(S) == 2                    ? 1
                    : hard_case.functor == "GeluTanh" ? 108
                    : has_4_ulp_bound                 ? 4
                                                      : 8;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const Wide value = widen<Wide>(actual[i]);
    INFO("element " << i << " is " << value);
    if (std::isnan(expected[i])) {
      CHECK(std::isnan(value));
    } else if (expected[i] == 0 || std::isinf(expected[i])) {
      CHECK(value == expected[i]);
    } else {
      CHECK(std::abs(value - expected[i]) <=
            (fast_math ? 2 : 1) * ulps * ErrorStatistics<S, Wide>::get_ulp(std::abs(expected[i])));
    }
  }
}

/// Under -ffast-math, results are specified only for finite inputs and for -inf as a softmax mask.
bool is_specified(const HardCase& hard_case) {
  const std::string text = " " + hard_case.input + " " + hard_case.call + " " + hard_case.expected;
  const auto contains = [&](const char* token) { return text.find(token) != std::string::npos; };
  return !fast_math || !(contains("nan") || contains(" inf") ||
                         (contains("-inf") && hard_case.functor != "Softmax"));
}

TEST_CASE("inputs that have broken other libraries give the expected results") {
  std::ifstream file(ACTFN_TESTS_DIR "/hard_cases.tsv");
  std::size_t row_count = 0;
  for (std::string line; std::getline(file, line);) {
    if (line[0] == '#' || line.rfind("functor\t", 0) == 0) continue;
    std::istringstream fields(line);
    HardCase hard_case;
    for (std::string* field : {&hard_case.functor, &hard_case.type, &hard_case.call,
                               &hard_case.input, &hard_case.expected})
      std::getline(fields, *field, '\t');
    ++row_count;
    INFO(line);
    if (!is_specified(hard_case)) continue;
    if (hard_case.type == "float") {
      check_hard_case<float>(hard_case);
    } else if (hard_case.type == "double") {
      check_hard_case<double>(hard_case);
    } else {
      hard_case.type == "half" ? check_hard_case<half>(hard_case)
                               : check_hard_case<bfloat16>(hard_case);
    }
  }
  CHECK(row_count == 47);
}

}  // namespace test::hard_cases_tests
