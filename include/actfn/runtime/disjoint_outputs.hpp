// The rule that no two outputs of a call share an element.
#pragma once

#include <cstdlib>

#include "actfn/core/error.hpp"
#include "actfn/runtime/operand.hpp"

ACTFN_BEGIN
namespace detail {

/// The elements of an output, which need not have strides.
struct AddressList {
  std::size_t size;
  std::size_t element_size;
  const void* source;
  const void* (*get_address)(const void* source, std::size_t index);
};

inline AddressList list_addresses(const StridedView& view) {
  return {view.size(), view.element_size, &view, [](const void* source, std::size_t index) {
            const auto& listed = *static_cast<const StridedView*>(source);
            return static_cast<const void*>(
                listed.get_address(index / listed.column_count, index % listed.column_count));
          }};
}

[[noreturn]] inline void fail_overlapping_outputs(const char* function_name, const void* address) {
  core::fail(function_name, "two outputs of one call must not overlap, but both contain address %p",
             address);
}

/// Returns the addresses from the lowest element to the end of the highest.
inline core::IndexRange find_address_range(const AddressList& list) {
  core::IndexRange range = {SIZE_MAX, 0};
  for (std::size_t i = 0; i < list.size; ++i) {
    const auto address = reinterpret_cast<std::uintptr_t>(list.get_address(list.source, i));
    range = {min_of<std::size_t>(range.begin, address),
             max_of<std::size_t>(range.end, address + list.element_size)};
  }
  return range;
}

/// The exact test. If the lists interleave, it sorts the addresses of `a` and looks up those of
/// `b`.
ACTFN_COLD inline void require_disjoint(const char* function_name, const AddressList& a,
                                        const AddressList& b) {
  const core::IndexRange a_range = find_address_range(a);
  const core::IndexRange b_range = find_address_range(b);
  if (a_range.end <= b_range.begin || b_range.end <= a_range.begin) return;
  ScratchBuffer buffer;
  auto* sorted =
      reinterpret_cast<std::uintptr_t*>(buffer.allocate(a.size * sizeof(std::uintptr_t)));
  for (std::size_t i = 0; i < a.size; ++i) {
    sorted[i] = reinterpret_cast<std::uintptr_t>(a.get_address(a.source, i));
  }
  // The C functions have no code that files with different -m flags could share.
  const auto compare = [](const void* left, const void* right) {
    const std::uintptr_t first = *static_cast<const std::uintptr_t*>(left);
    const std::uintptr_t second = *static_cast<const std::uintptr_t*>(right);
    return first < second ? -1 : first > second ? 1 : 0;
  };
  std::qsort(sorted, a.size, sizeof *sorted, compare);
  for (std::size_t i = 0; i < b.size; ++i) {
    const void* element = b.get_address(b.source, i);
    const auto begin = reinterpret_cast<std::uintptr_t>(element);
    // Elements are aligned to their size, so these are all of a's that could overlap this one.
    for (std::uintptr_t key = begin - begin % a.element_size; key < begin + b.element_size;
         key += a.element_size) {
      if (std::bsearch(&key, sorted, a.size, sizeof key, compare) == nullptr) continue;
      fail_overlapping_outputs(function_name, element);
    }
  }
}

ACTFN_NOINLINE inline void require_disjoint(const char* function_name, const StridedView& a,
                                            const StridedView& b) {
  if (find_overlap(a, b) == Overlap::Disjoint) return;
  if (a.is_contiguous() && b.is_contiguous()) {
    fail_overlapping_outputs(function_name, max_of(a.data, b.data));
  }
  require_disjoint(function_name, list_addresses(a), list_addresses(b));
}

inline void require_disjoint_outputs(const char* function_name, const Operands& operands) {
  for (std::size_t k = operands.input_count + 1; k < operands.count; ++k) {
    for (std::size_t other = operands.input_count; other < k; ++other) {
      if (operands[k].copy == nullptr || operands[other].copy == nullptr) continue;
      require_disjoint(function_name, operands[k].view, operands[other].view);
    }
  }
}

}  // namespace detail
ACTFN_END
