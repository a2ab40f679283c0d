#pragma once

#include <memory>
#include <vector>

#include "actfn/activations/prelu_operations.hpp"

#ifndef ACTFN_NO_EIGEN
#include "actfn/eigen/broadcast.hpp"
#endif

ACTFN_BEGIN

/// Parametric ReLU (He and others, 2015): a leaky ReLU with one slope for each row or column of an
/// Eigen object. Pointers and containers need an `Extents`, and have one slope for each `length`
/// index. Copies share the slopes.
template <class T = float, Accuracy A = Accuracy::Full>
class Prelu {
  static_assert(detail::require_supported<T>());

  using Real = RealOf<T>;
  using Forward = detail::WithSlopes<detail::Forward>;
  using Derivative = detail::WithSlopes<detail::Derivative>;
  using SecondDerivative = detail::SecondDerivative<detail::ZeroSecondDerivative>;
  using Backward = detail::WithSlopes<detail::Backward>;
  using ForwardWithDerivative = detail::WithSlopes<detail::ForwardWithDerivative>;
  using SliceGradients = detail::SlopeGradients<Real>;
  using ChannelGradient = detail::ParameterGradients<kernels::LeakyRelu<Real>, Real>;

 public:
  using Scalar = T;
#ifdef ACTFN_NO_EIGEN
  using Slopes = std::vector<Real>;
#else
  using Slopes = Eigen::Matrix<Real, Eigen::Dynamic, 1>;
#endif
  using Operations = core::List<Forward, Derivative, SecondDerivative, Backward,
                                ForwardWithDerivative, SliceGradients, ChannelGradient>;
  static constexpr const char* name = "Prelu";

  Prelu(const std::vector<Real>& slopes, Per per) : slopes_(copy_slopes(slopes)), per_(per) {}
  template <class X, std::enable_if_t<detail::is_container<X>, int> = 0>
  Prelu(const X& slopes, Per per) : slopes_(copy_slopes(slopes)), per_(per) {}

  template <class X, class Y>
  void forward(const X& x, Y&& y, const Extents& shape) const {
    pass_slopes(shape, [&](const auto& slopes) { call<Forward>(shape, x, slopes, y); });
  }
  template <class X, class D>
  void derivative(const X& x, D&& d, const Extents& shape) const {
    pass_slopes(shape, [&](const auto& slopes) { call<Derivative>(shape, x, slopes, d); });
  }
  template <class X, class D>
  void second_derivative(const X& x, D&& d, const Extents& shape) const {
    validate(shape);
    const SecondDerivative operation(*this);
    detail::call_on_memory<T>(operation, shape, x, d);
  }
  template <class X, class Dy, class Dx>
  void backward(const X& x, const Dy& dy, Dx&& dx, const Extents& shape) const {
    pass_slopes(shape, [&](const auto& slopes) { call<Backward>(shape, x, dy, slopes, dx); });
  }
  /// With no negative slope, y has the sign of x, which is all that the derivative needs.
  template <class Y, class Dy, class Dx>
  void backward_from_output(const Y& y, const Dy& dy, Dx&& dx, const Extents& shape) const {
    require_no_negative_slope();
    backward(y, dy, dx, shape);
  }
  template <class X, class Y, class D>
  void forward_with_derivative(const X& x, Y&& y, D&& d, const Extents& shape) const {
    pass_slopes(shape,
                [&](const auto& slopes) { call<ForwardWithDerivative>(shape, x, slopes, y, d); });
  }

  const Slopes& parameters() const { return *slopes_; }
  /// For the LibTorch adapter, which rebuilds the functor with other slopes.
  Per get_per() const { return per_; }

  /// Returns the sum of dy * min(x, 0) for each slope.
  template <class X, class Dy>
  Slopes parameter_gradients(const X& x, const Dy& dy, const Extents& shape) const {
    validate(shape);
    Slopes gradients(slopes_->size());
    Real* const results = gradients.data();
    SliceGradients operation;
    if (shape.inner == 1) {
      detail::call_on_memory<T>(operation, Extents{1, shape.outer, shape.length}, x, dy, results);
      return gradients;
    }
    // The elements of one slope form a matrix of `outer` by `inner`.
    auto x_matrix = detail::make_memory_argument<T, 0>(operation, shape, x);
    auto dy_matrix = detail::make_memory_argument<T, 1>(operation, shape, dy);
    x_matrix.outer_stride = dy_matrix.outer_stride =
        static_cast<std::ptrdiff_t>(shape.length * shape.inner);
    const std::size_t step = shape.outer == 0 ? 0 : shape.inner;
    for (std::size_t i = 0; i < shape.length; ++i, x_matrix.data += step, dy_matrix.data += step) {
      core::WideSum sum = {};
      detail::run_map(ChannelGradient({}, &sum), shape.outer, shape.inner, x_matrix, dy_matrix);
      results[i] = static_cast<Real>(detail::get_scaled_sum(sum, 1));
    }
    return gradients;
  }

#ifndef ACTFN_NO_EIGEN
  template <class X, detail::eigen::IfDense<X> = 0>
  Prelu(const X& slopes, Per per) : Prelu(copy_vector(slopes), per) {}

  template <class X, detail::eigen::IfDense<X> = 0>
  auto operator()(X&& x) const {
    return forward(std::forward<X>(x));
  }
  template <class X, detail::eigen::IfDense<X> = 0>
  auto forward(X&& x) const {
    return make_lazy<Forward>(std::forward<X>(x));
  }
  template <class X, detail::eigen::IfDense<X> = 0>
  auto derivative(X&& x) const {
    return make_lazy<Derivative>(std::forward<X>(x));
  }
  template <class X, detail::eigen::IfDense<X> = 0>
  auto second_derivative(X&& x) const {
    broadcast_slopes(x.derived());
    return detail::apply<T>(SecondDerivative(*this), nullptr, std::forward<X>(x));
  }
  template <class X, class Dy, detail::eigen::IfDense<X, Dy> = 0>
  auto backward(X&& x, Dy&& dy) const {
    return make_lazy<Backward>(std::forward<X>(x), std::forward<Dy>(dy));
  }
  template <class Y, class Dy, detail::eigen::IfDense<Y, Dy> = 0>
  auto backward_from_output(Y&& y, Dy&& dy) const {
    require_no_negative_slope();
    return backward(std::forward<Y>(y), std::forward<Dy>(dy));
  }

  template <class X, class Y, detail::eigen::IfDense<X, Y> = 0>
  void forward(const X& x, Y&& y) const {
    y = forward(x);
  }
  template <class X, class D, detail::eigen::IfDense<X, D> = 0>
  void derivative(const X& x, D&& d) const {
    d = derivative(x);
  }
  template <class X, class D, detail::eigen::IfDense<X, D> = 0>
  void second_derivative(const X& x, D&& d) const {
    d = second_derivative(x);
  }
  template <class X, class Dy, class Dx, detail::eigen::IfDense<X, Dy, Dx> = 0>
  void backward(const X& x, const Dy& dy, Dx&& dx) const {
    dx = backward(x, dy);
  }
  template <class Y, class Dy, class Dx, detail::eigen::IfDense<Y, Dy, Dx> = 0>
  void backward_from_output(const Y& y, const Dy& dy, Dx&& dx) const {
    dx = backward_from_output(y, dy);
  }
  template <class X, class Y, class D, detail::eigen::IfDense<X, Y, D> = 0>
  void forward_with_derivative(const X& x, Y&& y, D&& d) const {
    const auto slopes = broadcast_slopes(x.derived());
    detail::call_map<T>(ForwardWithDerivative(), detail::NoShape(), x, slopes, y, d);
  }
  template <class X, class Dy, detail::eigen::IfDense<X, Dy> = 0>
  Slopes parameter_gradients(const X& x, const Dy& dy) const {
    detail::eigen::require_scalar<T, X, Dy>();
    broadcast_slopes(x.derived());
    Slopes gradients(slopes_->size());
    SliceGradients operation;
    detail::eigen::call_slices(operation, per_ == Per::Row, x, dy, gradients);
    return gradients;
  }

 private:
  template <class X>
  static std::vector<Real> copy_vector(const X& slopes) {
    if (slopes.rows() != 1 && slopes.cols() != 1) {
      core::fail(name, "the slopes must be a vector, got %td x %td", std::ptrdiff_t{slopes.rows()},
                 std::ptrdiff_t{slopes.cols()});
    }
    const Slopes all = slopes.template cast<Real>().eval().reshaped();
    return std::vector<Real>(all.data(), all.data() + all.size());
  }

  /// Checks the number of slopes, and returns them in the shape of x.
  template <class X>
  auto broadcast_slopes(const X& x) const {
    const bool is_per_row = per_ == Per::Row;
    require_slope_count(detail::eigen::to_size(is_per_row ? x.rows() : x.cols()),
                        is_per_row ? "row" : "column");
    return detail::eigen::broadcast(*slopes_, is_per_row, x);
  }

  template <class Operation, class X, class... Others>
  auto make_lazy(X&& x, Others&&... others) const {
    namespace eigen = detail::eigen;
    eigen::require_scalar<T, X, Others...>();
    const auto slopes = broadcast_slopes(x.derived());
    return eigen::make_map_expression(eigen::make_map_functor<T>(Operation(), slopes_),
                                      std::forward<X>(x), std::forward<Others>(others)..., slopes);
  }
#endif

 private:
  template <class X>
  static std::shared_ptr<const Slopes> copy_slopes(const X& given) {
    const auto slopes = std::make_shared<Slopes>(given.size());
    for (std::size_t i = 0; i < given.size(); ++i) {
      slopes->data()[i] = detail::convert<Real>(given.data()[i]);
      kernels::require_finite(name, "each slope", slopes->data()[i]);
    }
    return slopes;
  }

  void require_no_negative_slope() const {
    for (const Real slope : *slopes_) kernels::require_no_negative_slope(name, slope);
  }

  void require_slope_count(std::size_t expected, const char* unit) const {
    const auto actual = static_cast<std::size_t>(slopes_->size());
    if (actual == expected) return;
    core::fail(name, "needs one slope for each %s, got %zu slopes for %zu", unit, actual, expected);
  }

  void validate(const Extents& shape) const {
    require_slope_count(shape.length, "length index");
    Slices(shape).validate(name);
  }

  /// Calls run(slopes). They repeat in each row if `inner` is 1; otherwise each row has one of
  /// them.
  template <class Run>
  void pass_slopes(const Extents& shape, const Run& run) const {
    validate(shape);
    if (shape.inner == 1) return run(detail::ArrayArgument<const Real>{slopes_->data(), 0});
    run(detail::generate_argument<Real>(detail::RowSlopes<Real>{slopes_->data(), shape.length}));
  }

  template <class Operation, class... X>
  static void call(const Extents& shape, X&... x) {
    const Operation operation;
    detail::call_on_memory<T>(operation, shape, x...);
  }

  std::shared_ptr<const Slopes> slopes_;
  Per per_;
};

ACTFN_END
