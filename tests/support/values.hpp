// Scalar types, conversions and seeded random inputs.
#pragma once

#include <Eigen/Core>
#include <random>
#include <string>
#include <vector>

#include "support/tested_function.hpp"

namespace test {

using Eigen::bfloat16;
using Eigen::half;
/// The type in which the references are evaluated.
using Wide = long double;
using Floats = std::vector<float>;
using RowMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class S>
S narrow(Wide x) {
  return static_cast<S>(static_cast<std::conditional_t<(sizeof(S) < 4), float, S>>(x));
}

/// Converts each element through float.
template <class To, class From>
std::vector<To> convert_elements(const std::vector<From>& x) {
  std::vector<To> y;
  y.reserve(x.size());
  for (const From& element : x) y.push_back(static_cast<To>(static_cast<float>(element)));
  return y;
}

/// Infinity and NaN are parsed at run time, so that -ffast-math cannot fold them.
template <class S>
S infinity() {
  return narrow<S>(std::stold("inf"));
}
template <class S>
S not_a_number() {
  return narrow<S>(std::stold("nan"));
}

template <class S>
Wide epsilon() {
  return widen<Wide>(std::numeric_limits<S>::epsilon());
}

/// Normally distributed values with mean 0. values.cpp instantiates it for the four storage types.
template <class S>
std::vector<S> make_normal_values(std::size_t count, unsigned seed, double standard_deviation = 3);

template <class Plain>
Plain make_normal_matrix(Eigen::Index rows, Eigen::Index cols, unsigned seed) {
  const auto values =
      make_normal_values<typename Plain::Scalar>(static_cast<std::size_t>(rows * cols), seed);
  return Eigen::Map<const Plain>(values.data(), rows, cols);
}

/// The elements of x in column-major order.
template <class X>
std::vector<typename X::Scalar> get_elements(const Eigen::DenseBase<X>& x) {
  const auto& values = x.derived().eval();
  std::vector<typename X::Scalar> elements;
  for (Eigen::Index col = 0; col < x.cols(); ++col) {
    for (Eigen::Index row = 0; row < x.rows(); ++row) elements.push_back(values(row, col));
  }
  return elements;
}

}  // namespace test
