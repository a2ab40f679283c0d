// Integer labels: their validation, and the elements that they select in a block.
#pragma once

#include "actfn/core/error.hpp"
#include "actfn/kernels/slice_block.hpp"
#include "actfn/kernels/sum_loop.hpp"

ACTFN_BEGIN
namespace detail {

/// The options of `SoftmaxCrossEntropy` that concern labels.
struct IgnoredLabel {
  bool is_enabled = false;
  /// No valid label is -1, unless that is the ignored one.
  std::int64_t value = -1;
};

/// Throws unless each label is a class or is ignored. Returns the sum of the weights of those that
/// are not ignored; `weights` may be null, for 1 each.
template <class T, class Label>
ACTFN_NOINLINE double validate_labels(const char* function_name, const Label* labels,
                                      std::ptrdiff_t stride, std::size_t count,
                                      std::size_t class_count, IgnoredLabel ignored,
                                      const T* weights) {
  const auto get_label = [&](std::size_t i) {
    return static_cast<std::int64_t>(labels[static_cast<std::ptrdiff_t>(i) * stride]);
  };
  // A negative label wraps around to a huge one.
  const auto is_class = [&](std::int64_t label) {
    return static_cast<std::uint64_t>(label) < class_count;
  };
  // This loop has no branch, so that it can be vectorised.
  std::size_t class_label_count = 0;
  std::size_t ignored_count = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const std::int64_t label = get_label(i);
    class_label_count += (is_class(label) & (label != ignored.value)) ? 1 : 0;
    ignored_count += label == ignored.value ? 1 : 0;
  }
  for (std::size_t i = 0; class_label_count + (ignored.is_enabled ? ignored_count : 0) != count;
       ++i) {
    const std::int64_t label = get_label(i);
    if (is_class(label) || (ignored.is_enabled && label == ignored.value)) continue;
    core::fail(function_name,
               "a label must lie in [0, %zu), got %jd for slice %zu; to skip such slices, set "
               "LossOptions::ignore_index",
               class_count, std::intmax_t{label}, i);
  }
  if (weights == nullptr) return static_cast<double>(count - ignored_count);
  std::conditional_t<sizeof(T) == 4, double, long double> sum = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (get_label(i) != ignored.value) sum += weights[get_label(i)];
  }
  return static_cast<double>(sum);
}

/// The labels of one block.
template <class T>
class ClassLabels {
 public:
  /// `weights` may be null. A label's target is its weight times `target_scale`.
  ACTFN_INLINE ClassLabels(const SliceBlock& block, const std::int64_t* labels,
                           IgnoredLabel ignored, const T* weights, T target_scale)
      : block_(block), labels_(labels) {
    for_each_slice_batch<T>(block, [&](std::size_t slice) ACTFN_LAMBDA {
      target_.store(slice, target_scale);
      logit.store(slice, simd::Vector<T>::minus_infinity());
    });
    if (!ignored.is_enabled && weights == nullptr) return;
    has_active = false;
    for (std::size_t slice = 0; slice < block.slice_count; ++slice) {
      const std::int64_t label = labels[slice];
      const bool is_active = label != ignored.value;
      has_active |= is_active;
      target_.values[slice] = !is_active           ? -1
                              : weights == nullptr ? target_scale
                                                   : weights[label] * target_scale;
    }
  }

  /// Whether the label is not ignored.
  ACTFN_INLINE auto is_active(std::size_t slice) const { return target_.load(slice) >= 0; }
  ACTFN_INLINE simd::Vector<T> get_target(std::size_t slice) const {
    return max_propagate_nan(target_.load(slice), 0);
  }

  /// Calls visit(slice, element) for each label in the current chunk of `array`. One in the masked
  /// part of its row is visited only if `includes_masked`.
  template <class S, class Visit>
  ACTFN_INLINE void visit_elements(const Array<S> array, bool includes_masked,
                                   const Visit& visit) const {
    const std::int64_t* const labels = labels_;
    const std::size_t slice_count = block_.slice_count;
    const core::IndexRange chunk = block_.chunk;
    const core::IndexRange* const ranges = includes_masked ? nullptr : block_.ranges;
    const auto stride = static_cast<std::size_t>(array.stride);
    const std::size_t slice_stride = block_.layout == Layout::Row ? stride : 1;
    const std::size_t index_stride = block_.layout == Layout::Row ? 1 : stride;
    for (std::size_t slice = 0; slice != slice_count; ++slice) {
      // A negative label wraps around to a huge one.
      const auto label = static_cast<std::uint64_t>(labels[slice]);
      if (is_unlikely(label - chunk.begin >= chunk.end - chunk.begin)) continue;
      if (is_unlikely(ranges != nullptr) && label >= ranges[slice].end) continue;
      const auto index = static_cast<std::size_t>(label - chunk.begin);
      visit(slice, *array.get_address(0, slice * slice_stride + index * index_stride));
    }
  }

  /// Each label's logit, which the caller gathers. It stays -inf if the label is masked.
  Statistic<T> logit;
  bool has_active = true;

 private:
  const SliceBlock& block_;
  const std::int64_t* labels_;
  /// Negative if the label is ignored.
  Statistic<T> target_;
};

}  // namespace detail
ACTFN_END
