// LeNet's convolution and pooling.
//
// A batch is a column-major matrix with one image in each row. Its columns run over channels, then
// x, then y, so the channels of neighbouring pixels are one contiguous block for the whole batch.
#pragma once

#include <Eigen/Core>
#include <random>

#include "common/parameter.hpp"

namespace examples {

/// A square image.
struct Shape {
  Eigen::Index side;
  Eigen::Index channels;

  [[nodiscard]] Eigen::Index size() const { return side * side * channels; }

  /// The columns of `batch` that hold `count` pixels from (x, y) rightwards.
  template <class Matrix>
  auto pixels(Matrix& batch, Eigen::Index x, Eigen::Index y, Eigen::Index count = 1) const {
    return batch.middleCols((y * side + x) * channels, count * channels);
  }
};

/// Convolution without padding, as one matrix product for each output pixel. With a kernel as large
/// as its input, it is a fully connected layer.
template <class T>
class Convolution {
 public:
  using Matrix = Eigen::MatrixX<T>;

  Parameter<T> weights;
  Parameter<T> bias;

  Convolution(Shape in, Eigen::Index kernel, Eigen::Index filters, std::mt19937& random)
      : weights(random_weights<T>(kernel * kernel * in.channels, filters, random)),
        bias(Matrix::Zero(1, filters)),
        in_(in),
        out_{in.side - kernel + 1, filters},
        kernel_(kernel) {}

  [[nodiscard]] Shape output_shape() const { return out_; }

  void forward(const Matrix& input, Matrix& output) {
    output.resize(input.rows(), out_.size());
    for (Eigen::Index y = 0; y < out_.side; ++y) {
      for (Eigen::Index x = 0; x < out_.side; ++x) {
        auto pixel = out_.pixels(output, x, y);
        for (Eigen::Index filter = 0; filter < out_.channels; ++filter) {
          pixel.col(filter).setConstant(bias.value(filter));
        }
        pixel.noalias() += gather_patch(input, x, y) * weights.value;
      }
    }
  }

  /// Sets the gradients of the weights and the bias, and that of the input unless it is null.
  void backward(const Matrix& input, const Matrix& d_output, Matrix* d_input) {
    weights.gradient.setZero();
    d_bias_.setZero(input.rows(), out_.channels);
    if (d_input != nullptr) {
      d_input->setZero(input.rows(), input.cols());
    }
    for (Eigen::Index y = 0; y < out_.side; ++y) {
      for (Eigen::Index x = 0; x < out_.side; ++x) {
        const auto d_pixel = out_.pixels(d_output, x, y);
        d_bias_ += d_pixel;
        weights.gradient.noalias() += gather_patch(input, x, y).transpose() * d_pixel;
        if (d_input != nullptr) {
          scatter_patch(d_pixel, x, y, *d_input);
        }
      }
    }
    bias.gradient = d_bias_.colwise().sum();
  }

 private:
  /// The inputs under the kernel whose corner is at (x, y).
  const Matrix& gather_patch(const Matrix& input, Eigen::Index x, Eigen::Index y) {
    const Eigen::Index line = kernel_ * in_.channels;
    patch_.resize(input.rows(), kernel_ * line);
    for (Eigen::Index i = 0; i < kernel_; ++i) {
      patch_.middleCols(i * line, line) = in_.pixels(input, x, y + i, kernel_);
    }
    return patch_;
  }

  /// Adds one output pixel's gradient to the inputs under its kernel.
  void scatter_patch(const Eigen::Ref<const Matrix>& d_pixel, Eigen::Index x, Eigen::Index y,
                     Matrix& d_input) const {
    const Eigen::Index line = kernel_ * in_.channels;
    for (Eigen::Index i = 0; i < kernel_; ++i) {
      in_.pixels(d_input, x, y + i, kernel_).noalias() +=
          d_pixel * weights.value.middleRows(i * line, line).transpose();
    }
  }

  Shape in_;
  Shape out_;
  Eigen::Index kernel_;
  Matrix patch_;
  Matrix d_bias_;
};

/// The maximum of each `window` by `window` square. A window of 1 passes its input on.
template <class T>
class MaxPool {
 public:
  using Matrix = Eigen::MatrixX<T>;

  MaxPool(Shape in, Eigen::Index window)
      : in_(in), out_{in.side / window, in.channels}, window_(window) {}

  [[nodiscard]] Shape output_shape() const { return out_; }

  void forward(const Matrix& input, Matrix& output) const {
    output.resize(input.rows(), out_.size());
    for (Eigen::Index y = 0; y < out_.side; ++y) {
      for (Eigen::Index x = 0; x < out_.side; ++x) {
        auto largest = out_.pixels(output, x, y);
        largest = member(input, x, y, 0);
        for (Eigen::Index k = 1; k < window_ * window_; ++k) {
          largest = largest.cwiseMax(member(input, x, y, k));
        }
      }
    }
  }

  /// Moves each gradient out of `d_output` to the first maximum of its window. Ties are common on
  /// SPTLU's plateau, and giving the gradient to each of them would overstate that of alpha.
  void backward(const Matrix& input, const Matrix& output, Matrix& d_output,
                Matrix& d_input) const {
    d_input.resizeLike(input);
    for (Eigen::Index y = 0; y < out_.side; ++y) {
      for (Eigen::Index x = 0; x < out_.side; ++x) {
        for (Eigen::Index k = 0; k < window_ * window_; ++k) {
          move_where_equal(member(input, x, y, k).data(), out_.pixels(output, x, y).data(),
                           out_.pixels(d_output, x, y).data(), member(d_input, x, y, k).data(),
                           input.rows() * in_.channels);
        }
      }
    }
  }

 private:
  /// Pixel `k` of the window that gives output (x, y).
  template <class Batch>
  auto member(Batch& batch, Eigen::Index x, Eigen::Index y, Eigen::Index k) const {
    return in_.pixels(batch, x * window_ + k % window_, y * window_ + k / window_);
  }

  // Compilers vectorise this loop; Eigen 3.4 does not vectorise `select`.
  static void move_where_equal(const T* a, const T* b, T* from, T* to, Eigen::Index count) {
    for (Eigen::Index i = 0; i < count; ++i) {
      const T available = from[i];
      const T moved = a[i] == b[i] ? available : 0;
      to[i] = moved;
      from[i] = available - moved;
    }
  }

  Shape in_;
  Shape out_;
  Eigen::Index window_;
};

}  // namespace examples
