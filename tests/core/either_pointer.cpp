// AttentionOptions::bias and keep behave as raw pointers.
#include <actfn/core/attention_options.hpp>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <cstdint>
#include <utility>

#include "support/instrumentation.hpp"

namespace test::core_either_pointer {

using actfn::AttentionOptions;

/// The options depend only on the size of a 16-bit type.
struct Half {
  std::uint16_t bits;
};
using Keep = decltype(AttentionOptions<>::keep);
using Bias = decltype(AttentionOptions<Half>::bias);

static_assert(std::is_same_v<decltype(AttentionOptions<float>::bias), const float*>);
static_assert(std::is_trivially_copyable_v<AttentionOptions<Half>>);
static_assert(!std::is_convertible_v<const int*, Keep> && !std::is_convertible_v<int, Keep> &&
              !std::is_convertible_v<const double*, Bias>);

constexpr bool constant_mask[] = {true, false};
constexpr AttentionOptions<> constant_options{1, 0, nullptr, {}, 1, constant_mask};
static_assert(constant_options.keep[0] && constant_options.keep + 1 == &constant_mask[1]);

enum { two = 2 };

/// The operations that need no conversion to the released pointer type.
template <class Option, class Element>
void check_common_operations() {
  std::array<Element, 8> elements{};
  Element raw_array[2] = {};
  Option p = raw_array;
  CHECK((p == raw_array && raw_array == p && p != elements.data() && elements.data() != p));
  p = elements.data();
  p += std::size_t{3}, p += two, p -= 1U, p += -1, ++p, --p;
  CHECK((p++ == &elements[3] && p-- == &elements[4] && p == &std::as_const(elements)[3]));
  Option q = p;
  CHECK((q == p && !(q != p) && ++q != p));
  CHECK((p && !!p && p != nullptr && nullptr != p && !(p == nullptr) && !(nullptr == p)));
  std::swap(p, q);
  CHECK(p == &elements[4]);

  // NOLINTBEGIN(modernize-use-nullptr)
  for (const Option& null : {Option(), Option(nullptr), Option(0), Option(NULL), p = 0, q = {}}) {
    CHECK((!null && null == nullptr && nullptr == null && null == 0 && !(null != NULL)));
  }
  // NOLINTEND(modernize-use-nullptr)
}

/// The operations on the pointer that an option converts back to.
template <class Option, class Element>
void check_conversions() {
  const Element elements[4] = {};
  const Option p = elements + 1;
  const Element* const converted = p;
  const void* const untyped = p;
  const bool is_set = p;
  CHECK((converted == &elements[1] && untyped == converted && is_set));
  CHECK((p + 2 == &elements[3] && 2 + p == &elements[3] && p - std::size_t{1} == elements));
  CHECK((&*p == converted && &p[1] == &elements[2] && p - elements == 1));
  CHECK((p > elements && p <= elements + 1 && (is_set ? p : nullptr) == converted));
}

TEST_CASE("bias and keep support the operations of a pointer") {
  check_common_operations<const bool*, bool>();
  check_common_operations<Keep, bool>();
  check_common_operations<Keep, std::uint8_t>();
  check_common_operations<Bias, Half>();
  check_common_operations<Bias, float>();
  check_conversions<const bool*, bool>();
  check_conversions<Keep, bool>();
  check_conversions<Bias, Half>();
}

TEST_CASE("AttentionOptions is an aggregate of pointers and numbers") {
  const Half bias[1] = {};
  bool keep[1] = {};
  const AttentionOptions<Half> options{2, 0, bias, 0, 1, keep};
  const AttentionOptions<Half> empty{2, 0, nullptr, {}, 1, {}};
  CHECK((options.bias == bias && options.keep == keep && !empty.bias && !empty.keep));
}

TEST_CASE("an option does not convert to another pointer type than it was assigned") {
  const std::uint8_t bytes[1] = {};
  const Keep keep = bytes;
  CHECK(throws_with_message([&] { static_cast<void>(static_cast<const bool*>(keep)); },
                            {"AttentionOptions", "type"}));
}

}  // namespace test::core_either_pointer
