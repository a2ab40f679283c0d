// audit_slices passes correct kernels and detects each kind of fault.
#include <actfn/verify/audit_slices.hpp>
#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <set>
#include <vector>

#include "../reference/support.hpp"
#include "function_ref.hpp"
#include "minimal_float16.hpp"

namespace oracle {
namespace {

using actfn::verify::audit_slices;
using actfn::verify::SliceAudit;
using actfn::verify::SliceOptions;

using Kernel = FunctionRef<void(const float*, float*, std::size_t)>;
using ReferenceRow = std::vector<long double>;

constexpr actfn::verify::Tolerance tolerance{16, 1e-8};
constexpr SliceOptions short_rows{20};

float find_maximum(const float* x, std::size_t n) { return *std::max_element(x, x + n); }

float sum_exponentials(const float* x, std::size_t n, float shift) {
  double sum = 0;
  for (std::size_t i = 0; i < n; ++i) sum += std::exp(x[i] - shift);
  return static_cast<float>(sum);
}

void compute_shifted_softmax(float shift, const float* x, float* y, std::size_t n) {
  const float sum = sum_exponentials(x, n, shift);
  for (std::size_t i = 0; i < n; ++i) y[i] = std::exp(x[i] - shift) / sum;
}

void compute_softmax(const float* x, float* y, std::size_t n) {
  compute_shifted_softmax(find_maximum(x, n), x, y, n);
}

float compute_class_loss(const float* x, std::size_t n, std::ptrdiff_t label) {
  const float shift = find_maximum(x, n);
  return std::log(sum_exponentials(x, n, shift)) + (shift - x[label]);
}

SliceAudit<float> audit_softmax(Kernel f, const SliceOptions& options = short_rows) {
  return audit_slices<float>(f, reference::Softmax<>(), options);
}

/// The verdict on a softmax that subtracts `shift(x, n)` instead of the maximum.
actfn::verify::Verdict audit_with_shift(float (*shift)(const float*, std::size_t)) {
  const auto f = [shift](const float* x, float* y, std::size_t n) {
    compute_shifted_softmax(shift(x, n), x, y, n);
  };
  return audit_softmax(f).within(tolerance);
}

/// Audits a kernel that computes a correct softmax and then calls `inject_fault`.
SliceAudit<float> audit_slices_with_fault(Kernel inject_fault,
                                          const SliceOptions& options = short_rows) {
  const auto f = [&inject_fault](const float* x, float* y, std::size_t n) {
    compute_softmax(x, y, n);
    inject_fault(x, y, n);
  };
  return audit_softmax(f, options);
}

std::size_t get_offset(const float* x) { return reinterpret_cast<std::uintptr_t>(x) % 64 / 4; }

TEST_CASE("a correct softmax passes at many lengths and at every offset", "[verify]") {
  std::set<std::size_t> lengths;
  std::set<std::size_t> offsets;
  const auto report = audit_slices_with_fault(
      [&](const float* x, float*, std::size_t n) {
        lengths.insert(n);
        offsets.insert(get_offset(x));
      },
      {});
  CHECK(report.within(tolerance));
  CHECK_FALSE(report.within({0.5, 0}));
  CHECK(report.position_dependence.empty());
  CHECK(lengths.size() == 65 + 4 * 3);
  CHECK(*lengths.rbegin() == 1025);
  CHECK(offsets.size() == 16);
}

TEST_CASE("each incorrect maximum fails on the rows that expose it", "[verify]") {
  CHECK_FAILS(audit_with_shift([](const float*, std::size_t) { return 0.0F; }), "nan");
  CHECK_FAILS(audit_with_shift(
                  [](const float* x, std::size_t n) { return std::max(0.0F, find_maximum(x, n)); }),
              "large negative logits");
  CHECK_FAILS(audit_with_shift(
                  [](const float* x, std::size_t n) { return find_maximum(x, n - (n == 17)); }),
              "(n = 17,");
}

TEST_CASE("a running maximum that starts with -inf fails, but not on finite rows", "[verify]") {
  const auto report = audit_softmax([](const float* x, float* y, std::size_t n) {
    float shift = x[0];
    double sum = 0;
    for (std::size_t i = 0; i < n; ++i) {
      const float next = std::max(shift, x[i]);
      sum = sum * std::exp(double{shift} - next) + std::exp(x[i] - next);
      shift = next;
    }
    for (std::size_t i = 0; i < n; ++i) y[i] = static_cast<float>(std::exp(x[i] - shift) / sum);
  });
  CHECK(report.finite_within(tolerance));
  CHECK_FAILS(report.within(tolerance), "masked at the start");
}

TEST_CASE("a fully masked row is tested only on request", "[verify]") {
  CHECK_FAILS(audit_softmax(&compute_softmax, {20, true}).within(tolerance), "masks only");
  const auto zero_if_masked = [](const float* x, float* y, std::size_t n) {
    if (find_maximum(x, n) == -inf) std::fill_n(y, n, 0.0F);
  };
  CHECK(audit_slices_with_fault(zero_if_masked, {20, true}).within(tolerance));
}

TEST_CASE("the worst row is reported in full, with the incorrect element", "[verify]") {
  const auto report = audit_slices_with_fault([](const float* x, float* y, std::size_t n) {
    if (n == 4 && x[0] == 3 && x[1] == 3) y[2] = 0.5F;
  });
  CHECK(report.worst_row.x == std::vector<float>(4, 3));
  CHECK(report.max_absolute == 0.25);
  CHECK_FAILS(report.within(tolerance),
              "at x[2] = 3 of a row of equal logits (n = 4, offset 0, x = {3, 3, 3, 3}): "
              "actual 0.5, expected 0.25");
  CHECK_THAT(report.position_dependence, ContainsSubstring("but 0.25 at the equal x[0]"));
}

TEST_CASE("a result that depends on the row's alignment is noted and checked", "[verify]") {
  const auto report = audit_slices_with_fault([](const float* x, float* y, std::size_t) {
    if (get_offset(x) == 3) y[0] *= 1.001F;
  });
  CHECK_FAILS(report.within(tolerance), "offset 3");
  CHECK_THAT(report.position_dependence, ContainsSubstring("at offset 0"));
}

TEST_CASE("a slice function that writes past its row fails", "[verify]") {
  const auto report =
      audit_slices_with_fault([](const float*, float* y, std::size_t n) { y[n] /= 2; });
  CHECK_FAILS(report.within(tolerance), "writes y[1], outside the buffer");
}

TEST_CASE("a loss of a class passes, unless it adds the maximum back first", "[verify]") {
  const auto audit_loss = [](float (*loss)(const float*, std::size_t, std::ptrdiff_t)) {
    return audit_slices<float>(loss, reference::SoftmaxCrossEntropy<>(), short_rows)
        .within({4, 2e-7});
  };
  CHECK(audit_loss(compute_class_loss));
  const auto cancelling = [](const float* x, std::size_t n, std::ptrdiff_t label) {
    const float shift = find_maximum(x, n);
    return shift + std::log(sum_exponentials(x, n, shift)) - x[label];
  };
  CHECK_FAILS(audit_loss(cancelling), ", class ");
}

TEST_CASE("a loss of targets passes, unless it multiplies a mask by 0", "[verify]") {
  const auto audit_loss = [](bool skips_zeros) {
    const auto loss = [skips_zeros](const float* x, const float* targets, std::size_t n) {
      float sum = 0;
      for (std::size_t i = 0; i < n; ++i) {
        if (skips_zeros && targets[i] == 0) continue;
        sum += targets[i] * compute_class_loss(x, n, static_cast<std::ptrdiff_t>(i));
      }
      return sum;
    };
    return audit_slices<float>(loss, reference::SoftmaxCrossEntropy<>(), short_rows)
        .within({8, 2e-7});
  };
  CHECK(audit_loss(true));
  CHECK_FAILS(audit_loss(false), ", targets = {");
}

TEST_CASE("a loss's gradient passes, unless it takes the wrong class", "[verify]") {
  const auto audit_loss = [](int divisor) {
    const auto gradient = [divisor](const float* x, float* y, std::size_t n, int label) {
      compute_softmax(x, y, n);
      y[label / divisor] -= 1;
    };
    const auto expected = [](const ReferenceRow& x, std::ptrdiff_t label) {
      return reference::SoftmaxCrossEntropy<>().derivative(x, label);
    };
    return audit_slices<float>(gradient, expected, short_rows).within({16, 2e-7});
  };
  CHECK(audit_loss(1));
  CHECK_FALSE(audit_loss(2));
}

TEST_CASE("a 16-bit kernel's result is measured in the type that it returns", "[verify]") {
  const auto return_float = [](const Half* x, std::size_t n) {
    const std::vector<float> wide(x, x + n);
    return wide[0] / 3;
  };
  const auto return_half = [&](const Half* x, std::size_t n) { return Half(return_float(x, n)); };
  const auto return_widened_half = [&](const Half* x, std::size_t n) {
    return static_cast<float>(return_half(x, n));
  };
  const auto expected = [](const ReferenceRow& x) { return x[0] / 3; };
  CHECK(audit_slices<Half>(return_float, expected, short_rows).within({0.5, 0}));
  CHECK(audit_slices<Half>(return_half, expected, short_rows).within({0.5, 0}));
  CHECK_FALSE(audit_slices<Half>(return_widened_half, expected, short_rows).within({1000, 0}));
}

TEST_CASE("audit_slices rejects an invalid max_length and a reference of the wrong size",
          "[verify]") {
  CHECK_INVALID_ARGUMENT(audit_softmax(&compute_softmax, {0}),
                         "audit_slices: max_length must lie in [1, ");
  CHECK_INVALID_ARGUMENT(
      audit_slices<float>(compute_softmax, [](const ReferenceRow&) { return ReferenceRow(1); }),
      "the reference's output has 1 elements, expected 2");
}

/// A softmax in T whose maximum starts at `initial_maximum` and skips each index that `skips`
/// accepts.
template <class T>
actfn::verify::Verdict audit_maximum(T initial_maximum,
                                     FunctionRef<bool(std::size_t i, std::size_t n)> skips,
                                     const SliceOptions& options) {
  const auto f = [&](const T* x, T* y, std::size_t n) {
    T maximum = initial_maximum;
    for (std::size_t i = 0; i < n; ++i) maximum = skips(i, n) ? maximum : std::max(maximum, x[i]);
    double sum = 0;
    for (std::size_t i = 0; i < n; ++i) sum += y[i] = std::exp(x[i] - maximum);
    for (std::size_t i = 0; i < n; ++i) y[i] = static_cast<T>(y[i] / sum);
  };
  return audit_slices<T>(f, reference::Softmax<>(), options).finite_within({64, 1e-8});
}

TEMPLATE_LIST_TEST_CASE("audit_slices fails a maximum that omits one lane", "[verify]",
                        AuditableTypes) {
  const TestType lowest = std::numeric_limits<TestType>::lowest();
  for (std::size_t lane = 0; lane < 8; ++lane) {
    CAPTURE(lane);
    const auto skips = [lane](std::size_t i, std::size_t n) {
      return i < n - n % 8 && i % 8 == lane;
    };
    CHECK_FALSE(audit_maximum<TestType>(lowest, skips, short_rows));
  }
  const auto skips_one_index = [](std::size_t i, std::size_t n) { return n >= 128 && i == 78; };
  CHECK_FAILS(audit_maximum<TestType>(lowest, skips_one_index, {130}), "with one peak (n = 130");
}

TEMPLATE_LIST_TEST_CASE("audit_slices fails a maximum that starts above the lowest value",
                        "[verify]", AuditableTypes) {
  const auto audit_starting_at = [](TestType initial_maximum) {
    return audit_maximum<TestType>(
        initial_maximum, [](std::size_t, std::size_t) { return false; }, short_rows);
  };
  const TestType lowest = std::numeric_limits<TestType>::lowest();
  CHECK(audit_starting_at(lowest));
  CHECK(audit_starting_at(static_cast<TestType>(-inf)));
  CHECK_FAILS(audit_starting_at(-10000), "actual ");
  CHECK_FALSE(audit_starting_at(-1e30F));
  CHECK_FAILS(audit_starting_at(std::nextafter(lowest, TestType{0})), "the lowest finite value");
}

TEST_CASE("audit_slices fails a softmax that maps NaN to 0, as a non-finite row", "[verify]") {
  const auto report = audit_slices_with_fault([](const float*, float* y, std::size_t n) {
    std::replace_if(
        y, y + n, [](float value) { return std::isnan(value); }, 0.0F);
  });
  CHECK(report.finite_within(tolerance));
  CHECK_FAILS(report.within(tolerance), "actual 0, expected nan");
  CHECK_FAILS(report.within(tolerance), "call finite_within");
  const auto expects_nan = [](const auto& sample) { return std::isnan(sample.expected); };
  CHECK(std::count_if(report.non_finite.begin(), report.non_finite.end(), expects_nan) == 3);
}

TEST_CASE("audit_slices counts a row once, however many of its results fail", "[verify]") {
  const auto report = audit_slices_with_fault([](const float* x, float* y, std::size_t n) {
    if (n >= 19 && x[0] == 3 && x[1] == 3) std::iota(y, y + n, 1.0F);
  });
  CHECK_FAILS(report.within(tolerance), "failed: 2 of ");
}

}  // namespace
}  // namespace oracle
