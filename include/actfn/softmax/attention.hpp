#pragma once

#include <tuple>

#include "actfn/core/attention_options.hpp"
#include "actfn/math/parameters.hpp"
#include "actfn/softmax/attention_operations.hpp"
#include "actfn/softmax/slice_functor.hpp"

ACTFN_BEGIN

/// The softmax of attention scores, with their scale, cap, bias and masks. Its calls take pointers
/// or containers with a `Rows`, or Eigen objects, whose slice r is row r of the options. With a
/// 16-bit T, each array may also be of float.
template <class T = float, Accuracy A = Accuracy::Full>
class AttentionSoftmax {
  static_assert(detail::require_supported<T>());

  using Real = RealOf<T>;
  using NoShape = detail::NoShape;
  using Forward = detail::AttentionForward<Real, A>;
  using Block = detail::AttentionBlock<Real, A>;
  using Backward = detail::AttentionBackward<Real>;
  using BackwardFromOutput = detail::AttentionBackwardFromOutput<Real>;

 public:
  using Scalar = T;
  using Operations = core::List<Forward, Block, Backward, BackwardFromOutput>;
  static constexpr const char* name = Forward::get_name();

  AttentionSoftmax() = default;
  explicit AttentionSoftmax(const AttentionOptions<T>& options)
      : AttentionSoftmax(detail::Axis(), options) {}
  explicit AttentionSoftmax(Each each, const AttentionOptions<T>& options = {})
      : AttentionSoftmax(detail::Axis(each), options) {}

  template <class X, class Y>
  void forward(const X& x, Y&& y, const Rows& rows) const {
    call<Forward>(rows, std::tie(x), y);
  }
  template <class X, class Y>
  void forward(const X& x, Y&& y) const {
    call<Forward>(NoShape(), std::tie(x), y);
  }

  /// Writes dy times the Jacobian by x. The dy of a masked element is ignored.
  template <class X, class Dy, class Dx>
  void backward(const X& x, const Dy& dy, Dx&& dx, const Rows& rows) const {
    call<Backward>(rows, std::tie(x, dy), dx);
  }
  template <class X, class Dy, class Dx>
  void backward(const X& x, const Dy& dy, Dx&& dx) const {
    call<Backward>(NoShape(), std::tie(x, dy), dx);
  }

  /// The same from the output, which is faster and does not read the bias.
  template <class Y, class Dy, class Dx>
  void backward_from_output(const Y& y, const Dy& dy, Dx&& dx, const Rows& rows) const {
    require_no_cap();
    call<BackwardFromOutput>(rows, std::tie(y, dy), dx);
  }
  template <class Y, class Dy, class Dx>
  void backward_from_output(const Y& y, const Dy& dy, Dx&& dx) const {
    require_no_cap();
    call<BackwardFromOutput>(NoShape(), std::tie(y, dy), dx);
  }

  /// One block of an online softmax. The last three have one number for each row. `maximum` and
  /// `total` start at -inf and 0, or at the sink and 1. The call raises `maximum` to cover the
  /// block, writes e^(score - maximum) to `weights` and e^(old maximum - maximum) to `rescale`, and
  /// sets `total` to total * rescale plus the sum of the weights.
  template <class X, class Weights, class Maximum, class Total, class Rescale>
  void forward_block(const X& x, Weights&& weights, const Rows& rows, Maximum&& maximum,
                     Total&& total, Rescale&& rescale) const {
    constexpr bool has_real_state = detail::is_memory_of<Real, Maximum> &&
                                    detail::is_memory_of<Real, Total> &&
                                    detail::is_memory_of<Real, Rescale>;
    static_assert(has_real_state,
                  "actfn: maximum, total and rescale must be pointers or containers of float, or "
                  "of double if T is");
    if constexpr (has_real_state) call<Block>(rows, std::tie(x), weights, maximum, total, rescale);
  }

#ifndef ACTFN_NO_EIGEN
  template <class X, detail::eigen::IfDense<X> = 0>
  auto operator()(X&& x) const {
    return forward(std::forward<X>(x));
  }
  template <class X, detail::eigen::IfDense<X> = 0>
  auto forward(X&& x) const {
    const auto write = [*this](const auto& input, auto& y) { this->forward(input, y); };
    return axis_.make_lazy<T, false>(Forward(), write, std::forward<X>(x));
  }
  template <class X, class Dy, detail::eigen::IfDense<X, Dy> = 0>
  auto backward(X&& x, Dy&& dy) const {
    const auto write = [*this](const auto& input, const auto& gradient, auto& dx) {
      this->backward(input, gradient, dx);
    };
    return axis_.make_lazy<T, false>(Backward(), write, std::forward<X>(x), std::forward<Dy>(dy));
  }
  template <class Y, class Dy, detail::eigen::IfDense<Y, Dy> = 0>
  auto backward_from_output(Y&& y, Dy&& dy) const {
    require_no_cap();
    const auto write = [*this](const auto& output, const auto& gradient, auto& dx) {
      this->backward_from_output(output, gradient, dx);
    };
    return axis_.make_lazy<T, false>(BackwardFromOutput(), write, std::forward<Y>(y),
                                     std::forward<Dy>(dy));
  }
#endif

 private:
  AttentionSoftmax(detail::Axis axis, const AttentionOptions<T>& options)
      : axis_(axis), options_(options) {
    detail::require_moderate(name, "scale", options.scale);
    detail::require_moderate(name, "bias_scale", options.bias_scale);
    if (has_cap()) math::require_positive(name, "soft_cap, if not 0,", options.soft_cap);
    if ((simd::to_bits(options.sink) & ~simd::sign_bit<Real>) > simd::exponent_field<Real>) {
      core::fail(name, "sink must not be NaN");
    }
  }

  bool has_cap() const { return simd::to_bits(options_.soft_cap) << 1 != 0; }

  void require_no_cap() const {
    if (!has_cap()) return;
    core::fail(
        name,
        "backward_from_output requires soft_cap == 0, got %g. Call backward(x, dy, dx, rows).",
        double{options_.soft_cap});
  }

  /// If `may_rescale`, the scores may differ from the true ones by a constant factor.
  detail::AttentionParameters<Real> make_parameters(bool may_rescale) const {
    const AttentionOptions<T>& options = options_;
    const bool has_mask = options.keep != nullptr;
    const bool has_sink =
        simd::to_bits(options.sink) != simd::to_bits(simd::get_minus_infinity<Real>());
    if (!has_cap() && options.bias == nullptr && !has_mask &&
        (options.scale == 1 || (may_rescale && !has_sink))) {
      const auto temperature = detail::Temperature<Real>::from_inverse(options.scale);
      return {{}, temperature, options.sink, has_sink, has_mask, options.scale};
    }
    // Each of a score's two terms is reduced to less than half the largest number.
    const Real max_scale = simd::max_of(simd::max_of<Real>(options.scale, 1), options.bias_scale);
    const int exponent = may_rescale ? simd::exponent_of(max_scale) + 2 : 0;
    const Real factor = simd::power_of_two<Real>(-exponent);
    const Real cap =
        has_cap() ? simd::max_of(options.soft_cap * factor, simd::smallest_normal<Real>) : 0;
    return {{options.scale * factor, cap, options.bias_scale * factor, false},
            detail::Temperature<Real>(factor),
            options.sink * factor,
            has_sink,
            has_mask,
            options.scale};
  }

  /// Returns one of the options' arrays, which may be null.
  template <class S>
  static auto make_argument(const S* data, std::optional<std::ptrdiff_t> given_stride,
                            std::size_t row_count, std::size_t row_size) {
    const std::ptrdiff_t stride = given_stride.value_or(static_cast<std::ptrdiff_t>(row_size));
    if (data != nullptr && row_count > 1) {
      const auto distance = static_cast<std::size_t>(stride);
      detail::require_addressable(name, 1, row_count, stride < 0 ? 0 - distance : distance);
    }
    using Format = const simd::Format<S>;
    return detail::ArrayArgument<Format>{reinterpret_cast<Format*>(data),
                                         row_count > 1 ? stride : 0};
  }

  /// Calls run(bias, keep) with the options' arrays.
  template <class Operation, class Run>
  void pass_masks(std::size_t row_count, std::size_t row_size, const Run& run) const {
    const std::ptrdiff_t keep_stride = options_.keep_stride.value_or(0);
    if (options_.keep != nullptr &&
        (keep_stride < 0 ||
         (keep_stride != 0 && row_count > 1 && static_cast<std::size_t>(keep_stride) < row_size))) {
      core::fail(name, "keep_stride must be 0 or at least the rows' length, %zu, got %td", row_size,
                 keep_stride);
    }
    const auto keep = make_argument(static_cast<const std::uint8_t*>(options_.keep.get_address()),
                                    options_.keep_stride, row_count, row_size);
    core::visit_pointer(options_.bias, [&](const auto* data) {
      const bool is_used = !std::is_same_v<Operation, BackwardFromOutput>;
      const auto bias =
          make_argument(is_used ? data : nullptr, options_.bias_stride, row_count, row_size);
      run(bias, keep);
    });
  }

  template <class Operation, class Shape, class... Inputs, class... Outputs>
  void call([[maybe_unused]] const Shape& shape, const std::tuple<Inputs&...>& inputs,
            Outputs&... outputs) const {
    Operation operation;
    static_cast<detail::AttentionParameters<Real>&>(operation) =
        make_parameters(!std::is_same_v<Operation, Block>);
    operation.set_diagonals(options_.lowest_diagonal, options_.highest_diagonal);
    std::apply(
        [&](const auto& x, const auto&... dy) {
          if constexpr (!std::is_same_v<Shape, NoShape>) {
            const Rows& rows = shape;
            pass_masks<Operation>(rows.count, rows.length, [&](const auto& bias, const auto& keep) {
              detail::call_on_memory<T>(operation, rows, x, dy..., bias, keep, outputs...);
            });
          } else {
            call_on_eigen(operation, x, std::tie(dy...), outputs...);
          }
        },
        inputs);
  }

  template <class Operation, class X, class... Dy, class Output>
  void call_on_eigen([[maybe_unused]] Operation& operation, [[maybe_unused]] const X& x,
                     [[maybe_unused]] const std::tuple<Dy&...>& others,
                     [[maybe_unused]] Output& output) const {
#ifndef ACTFN_NO_EIGEN
    if constexpr (detail::eigen::is_dense<X, Dy..., Output>) {
      namespace eigen = detail::eigen;
      const bool are_rows = axis_.slices_are_rows(name, x);
      const auto run = [&](const auto& bias, const auto& keep) {
        std::apply(
            [&](const auto&... dy) {
              if constexpr (eigen::require_types<T, Operation, X, Dy..., decltype(bias),
                                                 decltype(keep), Output>()) {
                // The options index rows, so each slice is a row of the views, whatever the storage
                // order.
                are_rows ? eigen::call_slices<eigen::Orientation::Rows>(operation, true, x, dy...,
                                                                        bias, keep, output)
                         : eigen::call_slices<eigen::Orientation::Columns>(
                               operation, false, x, dy..., bias, keep, output);
              }
            },
            others);
      };
      return pass_masks<Operation>(eigen::to_size(are_rows ? x.rows() : x.cols()),
                                   eigen::to_size(are_rows ? x.cols() : x.rows()), run);
    } else
#endif
      static_assert(sizeof(X) == 0,
                    "actfn: AttentionSoftmax takes Eigen objects, or pointers or containers with a "
                    "Rows last");
  }

  detail::Axis axis_;
  AttentionOptions<T> options_;
};
explicit AttentionSoftmax(Each)->AttentionSoftmax<>;

ACTFN_END
