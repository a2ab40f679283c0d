// The options of `SoftmaxCrossEntropy`.
#pragma once

#include <optional>

#include "actfn/core/options.hpp"

namespace actfn {

/// Options that PyTorch's `cross_entropy` also has mean the same here.
template <class T = float>
struct LossOptions {
  using Real = core::Parameter<T>;

  /// A slice with this label has a loss and a gradient of 0, and does not count in a mean.
  std::optional<std::int64_t> ignore_index = {};
  /// The fraction of each target, in [0, 1], that is distributed uniformly over the classes.
  Real label_smoothing = 0;
  /// Null, or one weight for each class. They are borrowed, and read at each call.
  const Real* class_weights = nullptr;
  /// Adds z_loss * logsumexp^2 to the loss of each slice that is not ignored.
  Real z_loss = 0;
  /// If not 0, each logit x first becomes soft_cap * tanh(x / soft_cap). A logit of -inf stays
  /// masked, and the gradient includes the cap.
  Real soft_cap = 0;
};

}  // namespace actfn
