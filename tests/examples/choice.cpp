#include "lenet/choice.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <initializer_list>
#include <utility>

namespace {

using Catch::Matchers::ContainsSubstring;
using examples::parse_activation;
using examples::Triple;
using Base = examples::ActivationChoice::Base;
using Peak = examples::ActivationChoice::Peak;

}  // namespace

TEST_CASE("the option --activation gives the function, the thresholds and their source") {
  CHECK(parse_activation("relu").peak == Peak::None);
  CHECK(parse_activation("elu").base == Base::Elu);
  CHECK(parse_activation("peaked-leaky-relu").base == Base::LeakyRelu);
  CHECK(parse_activation("peaked-elu:1,2,3").peak == Peak::Fixed);
  CHECK(parse_activation("sptlu").thresholds == Triple{1.5, 2, 2.75});
  CHECK(parse_activation("sptlu:.5, 2e0 ,3").thresholds == Triple{0.5, 2, 3});
  CHECK(parse_activation("sptlu:learn").peak == Peak::Learned);
  CHECK(parse_activation("sptlu:learn:1,2,4").thresholds == Triple{1, 2, 4});
  CHECK(parse_activation("sptlu:samples").peak == Peak::FromSamples);
  CHECK_FALSE(parse_activation("sptlu:samples").quantiles);
  CHECK(parse_activation("sptlu:samples:0.5,0.75,1").quantiles == Triple{0.5, 0.75, 1});
}

TEST_CASE("a bad --activation is refused with the rule that it breaks") {
  for (const auto& [text, rule] : std::initializer_list<std::pair<const char*, const char*>>{
           {"", "unknown activation"},
           {"swish", "unknown activation 'swish'"},
           {"relu:1,2,3", "relu has no thresholds"},
           {"sptlu:", "three numbers"},
           {"sptlu:1,2", "three numbers"},
           {"sptlu:1,2,3,4", "three numbers"},
           {"sptlu:1,2,3x", "three numbers"},
           {"sptlu:1;2;3", "three numbers"},
           {"sptlu:learn:", "three numbers"},
           {"sptlu:2,1,3", "alpha < beta"},
           {"sptlu:0,1,2", "alpha < beta"},
           {"sptlu:1,1.00000001,2", "alpha < beta"},
           {"sptlu:learn:3,2,1", "alpha < beta"},
           {"sptlu:learn:1,1.0001,2", "apart"},
           {"sptlu:samples:0.9,0.5,1", "quantiles"},
           {"sptlu:samples:50,90,99", "quantiles"}}) {
    CAPTURE(text);
    CHECK_THROWS_WITH(parse_activation(text), ContainsSubstring(rule));
  }
  CHECK_THROWS(parse_activation("sptlu:1,2,nan"));
  CHECK_THROWS(parse_activation("sptlu:1,2,1e300"));
}
