// audit passes correct kernels and detects each kind of fault.
#include <actfn/verify/audit.hpp>
#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <sstream>
#include <string>
#include <vector>

#include "../reference/support.hpp"
#include "function_ref.hpp"
#include "minimal_float16.hpp"

namespace oracle {
namespace {

using actfn::verify::audit;

long double identity(long double x) { return x; }
float copy(float x) { return x; }

using Kernel = FunctionRef<void(const float*, float*, std::size_t)>;

/// Audits a kernel that copies x to y and then calls `inject_fault`.
actfn::verify::Audit<float> audit_with_fault(Kernel inject_fault) {
  const auto f = [&inject_fault](const float* x, float* y, std::size_t n) {
    std::copy_n(x, n, y);
    inject_fault(x, y, n);
  };
  return audit<float>(f, identity, 1, 8, 1000);
}

TEMPLATE_TEST_CASE("audit tests all 65,536 inputs of a 16-bit kernel", "[verify]", Half, Bfloat) {
  using T = TestType;
  std::vector<bool> visited(65536);
  const auto audit_with_error_at = [&visited](int bits) {
    const auto divide_by_three = [&visited, bits](const T* x, T* y, std::size_t n) {
      for (std::size_t i = 0; i < n; ++i) {
        visited[x[i].bits] = true;
        y[i] = T(x[i].bits == bits ? 1 : static_cast<float>(x[i]) / 3);
      }
    };
    return audit<T>(divide_by_three, [](long double x) { return x / 3; });
  };
  const auto correct = audit_with_error_at(-1);
  CHECK(std::count(visited.begin(), visited.end(), true) == 65536);
  CHECK(correct.within({0.5, 0}));
  CHECK(correct.max_ulp <= 0.34);
  CHECK(correct.max_ulp > 0.33);
  CHECK(audit_with_error_at(T(-77).bits).worst_input == -77);
  CHECK_FAILS(audit_with_error_at(0xffed).within({1, 0}), "nan: actual 1");
}

TEST_CASE("a half kernel is tested only in the range, and must preserve its subnormals",
          "[verify]") {
  const auto flush = [](Half x) { return static_cast<float>(x) < 0x1p-14F ? Half(0) : x; };
  const auto normal = audit<Half>(flush, identity, 1, 2);
  CHECK(normal.count == 1025);
  CHECK(normal.within({0, 0}));
  CHECK(audit<Half>(flush, identity, 0, 1).max_ulp == 1023);
}

TEMPLATE_LIST_TEST_CASE("audit passes a rounded reference over all inputs", "[verify]",
                        AuditableTypes) {
  const reference::Silu<long double> exact;
  const auto report =
      audit<TestType>([&](TestType x) { return static_cast<TestType>(exact(x)); }, exact);
  CHECK(report.within({0.5, 0}));
  CHECK(report.max_ulp > 0.49);
  CHECK(report.count >= 100000);
  CHECK(report.non_finite.size() == 3);
}

TEMPLATE_LIST_TEST_CASE("audit fails y (1 - y) in the tail", "[verify]", AuditableTypes) {
  const reference::Sigmoid<TestType> sigmoid;
  const auto report = audit<TestType>(
      [&](TestType x) { return sigmoid(x) * (1 - sigmoid(x)); },
      [](long double x) { return reference::Sigmoid<long double>().derivative(x); }, -50, 50);
  CHECK(report.max_ulp > 1e6);
  CHECK(report.worst_input > 15);
  CHECK_FALSE(report.within({4, 0}));
  CHECK(report.within({4, 1e-6}));
}

TEST_CASE("audit fails a constant with a missing digit", "[verify]") {
  const auto audit_selu = [](float scale) {
    return audit<float>([scale](float x) { return scale * x; }, reference::Selu<long double>(), 0,
                        8);
  };
  CHECK(audit_selu(1.0507010F).within({2, 0}));
  CHECK_FALSE(audit_selu(1.050700F).within({2, 0}));
}

TEST_CASE("audit fails a ReLU that maps NaN to 0, and reports it separately", "[verify]") {
  const auto report =
      audit<float>([](float x) { return x > 0 ? x : 0; }, reference::Relu<long double>(), -8, 8);
  CHECK(report.max_ulp == 0);
  CHECK(report.finite_within({0, 0}));
  CHECK_FALSE(report.within({1e30, 1e30}));
  CHECK_FAILS(report.within({0, 0}), "x = nan: actual 0, expected nan");
  CHECK_FAILS(report.within({0, 0}), "call finite_within");
}

TEST_CASE("audit checks an infinite bound of the range unless the reference is NaN there",
          "[verify]") {
  const auto softsign = [](auto x) { return x / (1 + std::abs(x)); };  // NaN at the infinities
  const reference::Softsign<long double> exact;
  CHECK(audit<float>(softsign, exact, -8, 8, 100).within({2, 0}));
  CHECK_FAILS(audit<float>(softsign, exact, 0, inf, 100).within({2, 0}), "at x = inf");
  CHECK(audit<float>(reference::Softsign<float>(), softsign, -inf, inf, 100).within({2, 0}));
}

TEST_CASE("a failed audit gives the input, both results and the error", "[verify]") {
  const auto report = audit<float>([](float x) { return x == 1.5F ? 1.75F : x; }, identity);
  CHECK(report.worst_input == 1.5F);
  CHECK(report.max_absolute == 0.25);
  std::ostringstream out;
  out << report.within({4, 1e-6});
  CHECK(out.str() == "failed: 1 of " + std::to_string(report.count) +
                         " finite inputs exceeds 4 ULP or 1e-06 absolute\n"
                         "largest absolute error: 0.25 at x = 1.5: actual 1.75, expected 1.5 "
                         "(error 2.1e+06 ULP, 0.25 absolute, 0.167 relative)");
  out << report;
  CHECK_THAT(out.str(),
             ContainsSubstring("finite inputs: at x = 1.5") && ContainsSubstring("x = -inf"));
}

TEST_CASE("each input must satisfy at least one bound", "[verify]") {
  const auto f = [](float x) {
    if (x == 0.25F) return x + 0x1p-15F;  // 1024 ULP
    if (x == 4) return x + 0x1p-14F;      // 128 ULP
    return x == 0x1p20F ? x + 1 : x;      // 8 ULP
  };
  const auto report = audit<float>(f, identity);
  CHECK(report.within({128, 0x1p-15}));
  CHECK(report.within({8, 0x1p-14}));
  CHECK_FAILS(report.within({8, 0x1p-15}), "at x = 4:");

  SECTION("a pass names the bound that holds, and the error in that metric") {
    CHECK_PASSES(report.within({1024, 0}),
                 "every input is within 1024 ULP; the largest error is 1.02e+03 ULP at x = 0.25: "
                 "actual 0.250030518, expected 0.25");
    CHECK_PASSES(
        report.within({0, 2}),
        "every input is within 2 absolute; the largest error is 1 absolute at x = 1048576: "
        "actual 1048577, expected 1048576");
    CHECK(report.within({8, 0.5}).message() ==
          "passed: every input is within 8 ULP or 0.5 absolute\n"
          "where only the ULP bound holds, the largest error is 8 ULP at x = 1048576: "
          "actual 1048577, expected 1048576 (error 8 ULP, 1 absolute, 9.54e-07 relative)\n"
          "where only the absolute bound holds, the largest error is 6.1e-05 absolute at x = 4: "
          "actual 4.00006104, expected 4 (error 128 ULP, 6.1e-05 absolute, 1.53e-05 relative)");
  }
  SECTION("the relative bound is a third alternative") {
    CHECK_PASSES(report.within({0, 0, 0x1p-13}),
                 "the largest error is 0.000122 relative at x = 0.25");
    CHECK_FAILS(report.within({0, 0, 0x1p-16}), "0 ULP or 0 absolute or 1.52588e-05 relative");
    CHECK_PASSES(report.within({8, 0x1p-15, 0x1p-16}), "only the absolute bound holds");
    CHECK_FAILS(report.within({8, 0x1p-15, 0x1p-17}), "at x = 4:");
  }
  SECTION("each metric's maximum has its own input") {
    CHECK(report.worst_input == 0.25F);
    CHECK(report.worst_absolute_input == 0x1p20F);
    std::ostringstream out;
    out << report;
    CHECK_THAT(out.str(), ContainsSubstring("largest absolute error: at x = 1048576:"));
  }
}

TEST_CASE("audit accepts zero for a subnormal result, but not for a normal one", "[verify]") {
  const auto audit_flushing_below = [](float limit) {
    return audit<float>([limit](float x) { return std::abs(x) < limit ? 0 : x; }, identity);
  };
  CHECK(audit_flushing_below(0x1p-126F).within({0, 0}));
  CHECK_FALSE(audit_flushing_below(0x1p-125F).within({4, 0}));
}

TEST_CASE("audit tests every value of a short range, and none outside", "[verify]") {
  const auto report = audit<float>([](float x) { return x < 1 || x > 1 + 0x1p-10F ? 0 : x; },
                                   identity, 1, 1 + 0x1p-10);
  CHECK(report.count == 8193);
  CHECK(report.within({0, 0}));
}

TEST_CASE("audit fails a buffer function that skips its remainder", "[verify]") {
  const auto audit_block_size = [](std::size_t block_size) {
    const auto f = [block_size](const float* x, float* y, std::size_t n) {
      std::copy_n(x, n - n % block_size, y);
    };
    return audit<float>(f, identity, -8, 8, 1000).finite_within({0, 0});
  };
  CHECK(audit_block_size(1));
  CHECK_FALSE(audit_block_size(8));
}

TEST_CASE("a write outside a buffer, or to the input, fails and reports the index", "[verify]") {
  const auto audit_stray_write = [](bool to_input, std::ptrdiff_t index) {
    const auto inject_fault = [=](const float* x, float* y, std::size_t n) {
      if (n == 5) (to_input ? const_cast<float*>(x) : y)[index] = 0;
    };
    return audit_with_fault(inject_fault).finite_within({1e30, 1e30});
  };
  CHECK_FAILS(audit_stray_write(false, 5),
              "the kernel writes y[5], outside the buffer, when n = 5");
  CHECK_FAILS(audit_stray_write(false, 200), "writes y[200], outside");
  CHECK_FAILS(audit_stray_write(false, -1), "writes y[-1], outside");
  CHECK_FAILS(audit_stray_write(true, 5), "writes x[5], outside");
  CHECK_FAILS(audit_stray_write(true, 4), "the kernel changes its input x[4] when n = 5");

  const auto write_past_end = [](const float* x, float* y, std::size_t n) { y[n] = x[n]; };
  CHECK_THAT(audit_with_fault(write_past_end).fault, ContainsSubstring("outside the buffer"));
}

TEST_CASE("an accumulating kernel is distinguished from one that returns NaN", "[verify]") {
  const auto audit_accumulating = [](bool wrapped) {
    const auto f = [wrapped](const float* x, float* y, std::size_t n) {
      if (wrapped) std::fill_n(y, n, 0.0F);
      for (std::size_t i = 0; i < n; ++i) y[i] += x[i];
    };
    return audit<float>(f, identity, 1, 8, 1000).within({0, 0});
  };
  CHECK(audit_accumulating(true));
  CHECK_FAILS(audit_accumulating(false),
              "Outputs start as NaN: wrap a kernel that accumulates in a lambda that "
              "first fills y with zeros");
  const auto report = audit_with_fault([](const float*, float* y, std::size_t) { y[0] = NAN; });
  CHECK_FAILS(report.within({0, 0}), "actual nan");
}

TEST_CASE("a result that depends on its position is noted, and both values are checked",
          "[verify]") {
  CHECK(audit_with_fault([](const float*, float*, std::size_t) {}).position_dependence.empty());
  const auto report = audit_with_fault([](const float* x, float* y, std::size_t n) {
    for (std::size_t i = n - n % 8; i < n; ++i) y[i] += x[i] == 2 ? 0x1p-22F : 0;
  });
  CHECK_FALSE(report.within({0.5, 0}));
  CHECK_PASSES(report.within({1, 0}),
               "depends on its position: at x = 2 the result is 2.00000024, but 2 in");
}

TEST_CASE("audit rejects invalid ranges, sample counts and tolerances", "[verify]") {
  CHECK_INVALID_ARGUMENT(audit<float>(copy, identity, 8, -8),
                         "audit: the range is empty or reversed");
  CHECK_INVALID_ARGUMENT(audit<float>(copy, identity, 1, 1), "got [1, 1]");
  CHECK_INVALID_ARGUMENT(audit<float>(copy, identity, nan, 1), "empty");
  CHECK_INVALID_ARGUMENT(audit<float>(copy, identity, 1e50, 1e60), "empty");
  CHECK_INVALID_ARGUMENT(audit<float>(copy, identity, 0, 1, 0), "samples");
  CHECK_INVALID_ARGUMENT(audit<float>(copy, identity, 0, 1, std::size_t{1} << 30U), "samples");
  CHECK_INVALID_ARGUMENT(audit<float>(copy, identity, 0, 1, 9).within({nan, 0}), "tolerance");
  CHECK_INVALID_ARGUMENT(audit<float>(copy, identity, 0, 1, 9).within({1, -1}), "tolerance");
  CHECK_FALSE(actfn::verify::Audit<float>().within({1, 1}));
}

TEST_CASE("audit rejects a tolerance with swapped members", "[verify]") {
  const auto report = audit<float>([](float) { return 0.0F; }, reference::Tanh<>(), -8, 8, 100);
  CHECK_INVALID_ARGUMENT(report.within({1e-6, 4}), "ulp must be 0 or at least 0.5, got 1e-06");
  CHECK_INVALID_ARGUMENT(report.finite_within({0.49, 4}), "{ulp, absolute, relative}");
  CHECK_INVALID_ARGUMENT(report.within({1, 0, -1}), "relative = -1");
  CHECK_FALSE(report.within({0.5, 1e-6}));
}

TEST_CASE("a failed audit gives the largest absolute error and the failure count", "[verify]") {
  const reference::Gelu<> gelu;
  std::vector<double> errors;
  const auto gelu_tanh = [&](float x) {
    const auto y = static_cast<float>(reference::GeluTanh<double>()(x));
    if (std::isfinite(x)) errors.push_back(static_cast<double>(std::abs(y - gelu(x))));
    return y;
  };
  const auto report = audit<float>(gelu_tanh, gelu, -8, 8, 20000);
  for (const double limit : {1e-6, 1e-5, 1e-4}) {
    const auto failure_count = std::count_if(errors.begin(), errors.end(),
                                             [limit](double error) { return error > limit; });
    const std::string counts =
        std::to_string(failure_count) + " of " + std::to_string(errors.size());
    CHECK_FAILS(report.within({0, limit}), ("failed: " + counts + " finite inputs exceed").c_str());
    CHECK_FAILS(report.within({4, limit}), "largest absolute error: 0.000473 at x = ");
  }
  CHECK(report.within({4, 5e-4}));
}

TEST_CASE("the largest error of a failure is that of an input that fails", "[verify]") {
  const auto f = [](float x) {
    if (x == 2 || std::isinf(x)) return NAN;
    if (x == 0x1p30F) return x + 128;  // 1 ULP
    return x == 1 || x == 0.25F ? x * 1.5F : x;
  };
  const auto verdict = audit<float>(f, identity, 0, inf, 1000).within({1, 0});
  CHECK_FAILS(verdict, "failed: 3 of ");
  CHECK_FAILS(verdict, "largest absolute error: 0.5 at x = 1:");
  CHECK_FAILS(verdict, "NaN or infinity mismatch at x = 2: actual nan, expected 2");
  CHECK_FAILS(verdict, "1 of 2 non-finite inputs exceeds");
  CHECK_THAT(verdict.message(), !ContainsSubstring("finite_within"));
}

TEST_CASE("audit detects a fault that needs a long call, whatever the sample count", "[verify]") {
  const auto audit_truncating_at = [](std::size_t limit) {
    const auto f = [limit](const float* x, float* y, std::size_t n) {
      std::copy_n(x, std::min(n, limit), y);
    };
    return audit<float>(f, identity, -8, 8, 100).within({0, 0});
  };
  CHECK_FAILS(audit_truncating_at(512), "skips or accumulates into y[512] when n = 519");
  CHECK_FAILS(audit_truncating_at(99999), "y[99999] when n = 100000");
  CHECK(audit_truncating_at(100000));

  const auto wrap_index = [](const float* x, float* y, std::size_t n) {
    for (std::size_t i = 65536; i < n; ++i) y[i] = x[static_cast<std::uint16_t>(i)];
  };
  CHECK_FAILS(audit_with_fault(wrap_index).within({4, 0}), "of a call with n = 100000");
}

TEST_CASE("audit sends NaN through the vector loop as well as the remainder", "[verify]") {
  const auto report = audit_with_fault([](const float* x, float* y, std::size_t n) {
    for (std::size_t i = 0; i < n - n % 64; ++i) y[i] = std::fmax(x[i], 0.0F);
  });
  CHECK(report.finite_within({0, 0}));
  CHECK_FAILS(report.within({0, 0}), "actual 0, expected nan");
}

}  // namespace
}  // namespace oracle
