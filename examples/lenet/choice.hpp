// The value of `--activation`.
#pragma once

#include <array>
#include <optional>
#include <string>

namespace examples {

using Triple = std::array<double, 3>;

/// The gaps 0 to alpha, alpha to beta and beta to gamma stay in this range while they are learned.
/// The smallest is several ULP of the largest gamma, so rounding never makes two thresholds equal.
inline constexpr double min_learned_gap = 1e-3;
inline constexpr double max_learned_gap = 1e3;

struct ActivationChoice {
  enum class Base { Relu, LeakyRelu, Elu };
  /// Where the peak's thresholds come from. With `None` there is no peak: just the base function.
  enum class Peak { None, Fixed, Learned, FromSamples };

  Base base = Base::Relu;
  Peak peak = Peak::None;
  Triple thresholds{1.5, 2, 2.75};
  /// For `FromSamples`; without them, the library's defaults apply.
  std::optional<Triple> quantiles;
  /// As it was typed.
  std::string text = "relu";
};

inline constexpr const char* activation_help =
    "relu, leaky-relu or elu; or sptlu, peaked-leaky-relu or peaked-elu, alone or followed by\n"
    "  :A,B,C           fixed thresholds (alone: 1.5,2,2.75)\n"
    "  :learn[:A,B,C]   thresholds trained for each layer, from this start\n"
    "  :samples[:P,Q,R] thresholds at these quantiles of each layer's first inputs";

/// Throws `std::invalid_argument` with the rule that `text` breaks.
ActivationChoice parse_activation(const std::string& text);

}  // namespace examples
