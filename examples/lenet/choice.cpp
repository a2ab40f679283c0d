#include "lenet/choice.hpp"

#include <actfn/actfn.hpp>
#include <map>
#include <numeric>
#include <sstream>
#include <stdexcept>
#include <tuple>
#include <utility>

namespace examples {
namespace {

using Base = ActivationChoice::Base;
using Peak = ActivationChoice::Peak;

/// The text before the first colon and, if there is one, the text after it.
std::pair<std::string, std::optional<std::string>> split(const std::string& text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string::npos) {
    return {text, std::nullopt};
  }
  return {text.substr(0, colon), text.substr(colon + 1)};
}

Triple parse_triple(const std::string& text) {
  std::istringstream stream(text);
  Triple triple{};
  std::array<char, 2> commas{};
  char extra = 0;
  stream >> triple[0] >> commas[0] >> triple[1] >> commas[1] >> triple[2];
  if (!stream || commas != std::array{',', ','} || stream >> extra) {
    throw std::invalid_argument("'" + text + "' is not three numbers such as 1.5,2,2.75");
  }
  return triple;
}

Triple parse_thresholds(const std::string& text) {
  const Triple t = parse_triple(text);
  // The functor's constructor checks the rule, on the values as the network will store them.
  [[maybe_unused]] const actfn::Sptlu<float> checked(
      static_cast<float>(t[0]), static_cast<float>(t[1]), static_cast<float>(t[2]));
  return t;
}

Triple parse_learned_start(const std::string& text) {
  const Triple thresholds = parse_thresholds(text);
  Triple gaps{};
  std::adjacent_difference(thresholds.begin(), thresholds.end(), gaps.begin());
  for (const double gap : gaps) {
    if (gap < min_learned_gap || gap > max_learned_gap) {
      throw std::invalid_argument(
          "to be learned, 0, alpha, beta and gamma must be 0.001 to 1000 apart; got " + text);
    }
  }
  return thresholds;
}

Triple parse_quantiles(const std::string& text) {
  const Triple q = parse_triple(text);
  if (q[0] < 0 || q[0] >= q[1] || q[1] >= q[2] || q[2] > 1) {
    throw std::invalid_argument("quantiles must increase within [0, 1]; got " + text);
  }
  return q;
}

}  // namespace

ActivationChoice parse_activation(const std::string& text) {
  const std::map<std::string, std::pair<Base, Peak>> names{
      {"relu", {Base::Relu, Peak::None}},
      {"leaky-relu", {Base::LeakyRelu, Peak::None}},
      {"elu", {Base::Elu, Peak::None}},
      {"sptlu", {Base::Relu, Peak::Fixed}},
      {"peaked-leaky-relu", {Base::LeakyRelu, Peak::Fixed}},
      {"peaked-elu", {Base::Elu, Peak::Fixed}}};
  const auto [name, argument] = split(text);
  const auto found = names.find(name);
  if (found == names.end()) {
    throw std::invalid_argument("unknown activation '" + name + "'; expected " + activation_help);
  }
  ActivationChoice choice;
  choice.text = text;
  std::tie(choice.base, choice.peak) = found->second;
  if (!argument) {
    return choice;
  }
  if (choice.peak == Peak::None) {
    throw std::invalid_argument(name + " has no thresholds; got '" + *argument + "'");
  }
  const auto [mode, numbers] = split(*argument);
  if (mode == "learn") {
    choice.peak = Peak::Learned;
    choice.thresholds = numbers ? parse_learned_start(*numbers) : choice.thresholds;
  } else if (mode == "samples") {
    choice.peak = Peak::FromSamples;
    choice.quantiles = numbers ? std::optional(parse_quantiles(*numbers)) : std::nullopt;
  } else {
    choice.thresholds = parse_thresholds(*argument);
  }
  return choice;
}

}  // namespace examples
