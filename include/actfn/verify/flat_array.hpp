// A copy of a range, an Eigen object or an Eigen tensor, made without including Eigen.
#pragma once

#include <cstddef>
#include <iterator>
#include <string>
#include <type_traits>
#include <vector>

#include "actfn/reference/range.hpp"

namespace actfn::verify::detail {

struct ArrayShape {
  std::vector<std::size_t> sizes;
  bool is_row_major = false;

  /// Whether the storage order matters: at least two axes have a size other than 1.
  bool is_multidimensional() const {
    std::size_t axis_count = 0;
    for (const std::size_t size : sizes) axis_count += size != 1 ? 1 : 0;
    return axis_count > 1;
  }

  std::vector<std::size_t> to_indices(std::size_t offset) const {
    std::vector<std::size_t> indices(sizes.size());
    for (std::size_t k = 0; k < sizes.size(); ++k) {
      const std::size_t axis = is_row_major ? sizes.size() - 1 - k : k;
      indices[axis] = offset % sizes[axis];
      offset /= sizes[axis];
    }
    return indices;
  }

  std::size_t to_offset(const std::vector<std::size_t>& indices) const {
    std::size_t offset = 0;
    for (std::size_t k = 0; k < sizes.size(); ++k) {
      const std::size_t axis = is_row_major ? k : sizes.size() - 1 - k;
      offset = offset * sizes[axis] + indices[axis];
    }
    return offset;
  }

  std::string describe() const { return sizes.empty() ? "1" : join(sizes, " x "); }
  std::string describe_offset(std::size_t offset) const {
    return is_multidimensional() ? "(" + join(to_indices(offset), ", ") + ")"
                                 : std::to_string(offset);
  }

 private:
  static std::string join(const std::vector<std::size_t>& numbers, const char* separator) {
    std::string text;
    for (const std::size_t number : numbers) {
      if (!text.empty()) text += separator;
      text += std::to_string(number);
    }
    return text;
  }
};

template <class T>
struct FlatArray {
  /// In storage order.
  std::vector<T> elements;
  ArrayShape shape;
};

template <class T, class = void>
inline constexpr bool is_eigen_tensor = false;
template <class T>
inline constexpr bool
    is_eigen_tensor<T, std::void_t<decltype(T::NumIndices), decltype(T::Layout)>> = true;

template <class Array>
auto flatten(const Array& array) {
  if constexpr (reference::detail::is_eigen_dense<Array>) {
    // A reference to a plain object, or a temporary that holds the value of an expression.
    const typename Array::PlainObject& plain = array;
    return FlatArray<typename Array::Scalar>{
        std::vector<typename Array::Scalar>(plain.data(), plain.data() + plain.size()),
        {{static_cast<std::size_t>(plain.rows()), static_cast<std::size_t>(plain.cols())},
         static_cast<bool>(Array::PlainObject::IsRowMajor)}};
  } else if constexpr (is_eigen_tensor<Array>) {
    FlatArray<std::remove_const_t<typename Array::Scalar>> flat;
    flat.elements.assign(array.data(), array.data() + array.size());
    flat.shape.is_row_major = static_cast<bool>(Array::Layout);
    for (int axis = 0; axis < static_cast<int>(Array::NumIndices); ++axis) {
      flat.shape.sizes.push_back(
          static_cast<std::size_t>(array.dimensions()[static_cast<unsigned char>(axis)]));
    }
    return flat;
  } else {
    FlatArray<reference::detail::RangeElement<Array>> flat;
    flat.elements.assign(std::begin(array), std::end(array));
    flat.shape.sizes = {flat.elements.size()};
    return flat;
  }
}

}  // namespace actfn::verify::detail
