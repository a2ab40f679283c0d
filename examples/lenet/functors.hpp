// The actfn functor that a value of `--activation` stands for.
#pragma once

#include <actfn/actfn.hpp>
#include <array>

#include "lenet/choice.hpp"

namespace examples {

/// Calls `use` with the functor of a choice that has a peak.
template <class T, class Use>
void with_peaked_functor(const ActivationChoice& choice, const std::array<T, 3>& thresholds,
                         const Use& use) {
  const auto [alpha, beta, gamma] = thresholds;
  if (choice.base == ActivationChoice::Base::Relu) {
    use(actfn::Sptlu<T>(alpha, beta, gamma));
  } else if (choice.base == ActivationChoice::Base::LeakyRelu) {
    use(actfn::SinglePeaked<actfn::LeakyRelu<T>>(actfn::LeakyRelu<T>(), alpha, beta, gamma));
  } else {
    use(actfn::SinglePeaked<actfn::Elu<T>>(actfn::Elu<T>(), alpha, beta, gamma));
  }
}

/// The same for any choice.
template <class T, class Use>
void with_functor(const ActivationChoice& choice, const std::array<T, 3>& thresholds,
                  const Use& use) {
  if (choice.peak != ActivationChoice::Peak::None) {
    with_peaked_functor(choice, thresholds, use);
  } else if (choice.base == ActivationChoice::Base::Relu) {
    use(actfn::Relu<T>());
  } else if (choice.base == ActivationChoice::Base::LeakyRelu) {
    use(actfn::LeakyRelu<T>());
  } else {
    use(actfn::Elu<T>());
  }
}

/// The thresholds that `:samples` takes from a layer's inputs.
template <class T>
std::array<T, 3> sampled_thresholds(const ActivationChoice& choice, const T* x, std::size_t n) {
  const Triple quantiles = choice.quantiles.value_or(actfn::Sptlu<T>::default_quantiles);
  return actfn::Sptlu<T>::from_samples(x, n, quantiles).parameters();
}

}  // namespace examples
