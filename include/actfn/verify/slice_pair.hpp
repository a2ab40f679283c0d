// Type-erased wrappers of a slice function and its reference.
#pragma once

#include <cstddef>
#include <functional>
#include <type_traits>
#include <vector>

#include "actfn/verify/format.hpp"
#include "actfn/verify/guard.hpp"
#include "actfn/verify/rows.hpp"
#include "actfn/verify/ulp_error.hpp"

namespace actfn::verify::detail {

using ReferenceRow = std::vector<long double>;

/// Both functions give one result for each element, or one for the row if they reduce it.
template <class T, class Real>
struct SlicePair {
  TargetKind target_kind;
  bool reduces;
  Format result_format;
  std::function<std::vector<Value<T>>(const Row<Value<T>>&, Guard&)> kernel;
  std::function<std::vector<Real>(const Row<Value<T>>&)> reference;
};

/// A loss's reference takes a class or targets alike, so there the kernel decides.
template <class T, class Function, class Reference>
constexpr TargetKind deduce_target_kind() {
  if constexpr (std::is_invocable_v<Reference&, const ReferenceRow&>) {
    return TargetKind::Unused;
  } else if constexpr (std::is_invocable_v<Function&, const T*, std::size_t, std::ptrdiff_t> ||
                       std::is_invocable_v<Function&, const T*, T*, std::size_t, std::ptrdiff_t>) {
    return TargetKind::Label;
  } else {
    return TargetKind::Targets;
  }
}

template <TargetKind target_kind, class Reference, class T>
auto call_reference(Reference& reference, const Row<T>& row) {
  const ReferenceRow x = to_values<long double>(row.x);
  if constexpr (target_kind == TargetKind::Unused) return std::invoke(reference, x);
  if constexpr (target_kind == TargetKind::Label) return std::invoke(reference, x, row.label);
  if constexpr (target_kind == TargetKind::Targets) {
    return std::invoke(reference, x, to_values<long double>(row.targets));
  }
}

/// `y` is the output, or nothing for a kernel that returns its result.
template <TargetKind target_kind, class Function, class T, class... Output>
auto call_kernel(Function& f, const T* x, [[maybe_unused]] const T* targets, std::size_t n,
                 [[maybe_unused]] std::ptrdiff_t label, Output... y) {
  if constexpr (target_kind == TargetKind::Unused) return std::invoke(f, x, y..., n);
  if constexpr (target_kind == TargetKind::Label) return std::invoke(f, x, y..., n, label);
  if constexpr (target_kind == TargetKind::Targets) return std::invoke(f, x, targets, y..., n);
}

template <class T>
std::vector<Value<T>> call_on_row(const Guard::Function<T>& f, const char* output,
                                  const Row<Value<T>>& row, Guard& guard) {
  const std::vector<T> x(row.x.begin(), row.x.end());
  const std::vector<T> targets(row.targets.begin(), row.targets.end());
  const CallNames names{"the kernel", targets.empty() ? nullptr : "targets", output};
  return to_values<Value<T>>(guard.call(names, f, x.data(), targets.data(), x.size(), row.offset));
}

template <class Result>
inline constexpr bool is_vector = false;
template <class Element>
inline constexpr bool is_vector<std::vector<Element>> = true;

/// The pair refers to both functions, and must not outlive them.
template <class T, class Function, class Reference>
auto make_slice_pair(Function& f, Reference& reference) {
  using V = Value<T>;
  constexpr TargetKind target_kind = deduce_target_kind<T, Function, Reference>();
  using Expected = decltype(call_reference<target_kind>(reference, Row<V>()));

  if constexpr (is_vector<Expected>) {
    using Real = Wide<typename Expected::value_type>;
    return SlicePair<T, Real>{target_kind, false, get_format<T>(),
                              [&f](const Row<V>& row, Guard& guard) {
                                const auto call = [&](const T* x, const T* targets, T* y,
                                                      std::size_t n) {
                                  call_kernel<target_kind>(f, x, targets, n, row.label, y);
                                };
                                return call_on_row<T>(call, "y", row, guard);
                              },
                              [&reference](const Row<V>& row) {
                                return to_values<Real>(call_reference<target_kind>(reference, row));
                              }};
  } else {
    // A 16-bit kernel may return a float, which is then measured as one.
    using Result = decltype(call_kernel<target_kind, Function, T>(f, nullptr, nullptr, 0, 0));
    return SlicePair<T, Wide<Expected>>{
        target_kind, true, get_format<std::conditional_t<is_16_bit<Result>, T, V>>(),
        [&f](const Row<V>& row, Guard& guard) {
          std::vector<V> result(1);
          const auto call = [&](const T* x, const T* targets, T* /*y*/, std::size_t n) {
            result[0] =
                static_cast<V>(to_value(call_kernel<target_kind>(f, x, targets, n, row.label)));
          };
          call_on_row<T>(call, nullptr, row, guard);
          return result;
        },
        [&reference](const Row<V>& row) {
          return std::vector<Wide<Expected>>(1, call_reference<target_kind>(reference, row));
        }};
  }
}

}  // namespace actfn::verify::detail
