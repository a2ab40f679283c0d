// Copying a range of any floating-point type into a vector.
#pragma once

#include <algorithm>
#include <iterator>
#include <type_traits>
#include <utility>
#include <vector>

#include "actfn/core/options.hpp"
#include "actfn/reference/real.hpp"

namespace actfn::reference::detail {

template <class Range>
using RangeElement = std::decay_t<decltype(*std::begin(std::declval<const Range&>()))>;

/// Whether T is an Eigen object or expression, detected without including Eigen.
template <class T, class = void>
inline constexpr bool is_eigen_dense = false;
template <class T>
inline constexpr bool is_eigen_dense<T, std::void_t<decltype(T::IsVectorAtCompileTime)>> = true;

/// A 16-bit type is converted through float, the only conversion that it must have.
template <class To, class From>
To convert_element(const From& x) {
  if constexpr (is_real<From>) {
    return static_cast<To>(static_cast<core::Parameter<From>>(x));
  } else {
    require_real<From>();
    return To();
  }
}

template <class To, class Range>
std::vector<To> to_vector(const Range& range) {
  std::vector<To> values;
  std::transform(std::begin(range), std::end(range), std::back_inserter(values),
                 convert_element<To, RangeElement<Range>>);
  return values;
}

/// Integer ranges are excluded, so that a vector of labels is never read as a vector of targets.
template <class Range, class = void>
inline constexpr bool is_floating_range = false;
template <class Range>
inline constexpr bool is_floating_range<
    Range, std::void_t<std::enable_if_t<!is_eigen_dense<Range>>, RangeElement<Range>>> =
    !std::is_integral_v<RangeElement<Range>>;

/// The parameter type of one slice. It converts implicitly from a braced list, a floating-point
/// range or an Eigen vector expression.
template <class Real>
class SliceArgument : public std::vector<Real> {
 public:
  using std::vector<Real>::vector;
  SliceArgument() = default;
  SliceArgument(std::vector<Real> values) : std::vector<Real>(std::move(values)) {}

  template <class Range, std::enable_if_t<is_floating_range<Range>, int> = 0>
  SliceArgument(const Range& range) : std::vector<Real>(to_vector<Real>(range)) {}

  template <class Vector, std::enable_if_t<Vector::IsVectorAtCompileTime != 0 &&
                                               !std::is_integral_v<typename Vector::Scalar>,
                                           long> = 0>
  SliceArgument(const Vector& expression) : std::vector<Real>(to_vector<Real>(expression.eval())) {}
};

}  // namespace actfn::reference::detail
