// Shapes, logits and slice indexing for the tests of the softmax family.
#pragma once

#include "support/common.hpp"

namespace test {

inline std::size_t count_elements(const actfn::Extents& shape) {
  return shape.outer * shape.length * shape.inner;
}

inline std::size_t get_flat_index(const actfn::Extents& shape, std::size_t slice_index,
                                  std::size_t i) {
  return (slice_index / shape.inner * shape.length + i) * shape.inner + slice_index % shape.inner;
}

template <class To, class S>
std::vector<To> extract_slice(const std::vector<S>& x, const actfn::Extents& shape,
                              std::size_t slice_index) {
  std::vector<To> elements(shape.length);
  for (std::size_t i = 0; i < shape.length; ++i) {
    elements[i] = static_cast<To>(widen<std::conditional_t<sizeof(S) == 8, double, float>>(
        x[get_flat_index(shape, slice_index, i)]));
  }
  return elements;
}

/// The slices cycle through six kinds: normal, nearly constant, one dominant element, high
/// variance, partly masked, and offset by 1000.
template <class S>
std::vector<S> make_logits(const actfn::Extents& shape, unsigned seed) {
  const auto normal = make_normal_values<double>(count_elements(shape), seed, 1);
  std::vector<S> x(normal.size());
  for (std::size_t slice_index = 0; slice_index < shape.outer * shape.inner; ++slice_index) {
    const std::size_t kind = (slice_index + seed) % 6;
    for (std::size_t i = 0; i < shape.length; ++i) {
      const double z = normal[get_flat_index(shape, slice_index, i)];
      const double choices[] = {
          3 * z, i == 0 ? 1 : 0.1, i == slice_index % shape.length ? 19 : z, 40 * z, z, 1000 + z};
      x[get_flat_index(shape, slice_index, i)] =
          kind == 4 && i % 3 == 1 ? -infinity<S>() : narrow<S>(choices[kind]);
    }
  }
  return x;
}

/// Shapes on both sides of each threshold that selects a slice layout.
inline std::vector<actfn::Extents> get_slice_shapes() {
  std::vector<actfn::Extents> shapes = {{0, 5, 1},    {3, 0, 1},   {2, 3, 0},   {2, 0, 3},
                                        {83, 3, 1},   {67, 10, 1}, {1, 10, 83}, {3, 70, 5},
                                        {1, 300, 18}, {6, 513, 1}, {2, 4100, 1}};
  for (const std::size_t length :
       {1U, 2U, 5U, 8U, 13U, 16U, 17U, 31U, 32U, 33U, 64U, 65U, 129U, 257U}) {
    shapes.push_back({length < 40 ? 19U : 6U, length, 1});
  }
  return shapes;
}

}  // namespace test
