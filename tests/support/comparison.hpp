// Comparisons of scalars, buffers, vectors and Eigen objects.
#pragma once

#include <cstring>

#include "support/values.hpp"

namespace test {

struct BitwiseEqual {
  template <class S>
  static bool compare(const S* a, const S* b, std::size_t n) {
    return n == 0 || std::memcmp(static_cast<const void*>(a), static_cast<const void*>(b),
                                 n * sizeof(S)) == 0;
  }
};

/// Allows the difference between two instruction sets that both meet the error bounds.
struct EqualWithinRounding {
  template <class S>
  static bool compare(const S* a, const S* b, std::size_t n) {
    return std::equal(a, a + n, b, [](const S& left, const S& right) {
      const Wide magnitude = std::abs(widen<Wide>(left));
      const Wide tolerance =
          epsilon<S>() * (sizeof(S) == 2 ? magnitude + 0.01L : 64 * (magnitude + 1));
      if (std::isnan(magnitude)) return std::isnan(widen<Wide>(right));
      return BitwiseEqual::compare(&left, &right, 1) ||
             std::abs(widen<Wide>(left) - widen<Wide>(right)) <= tolerance;
    });
  }
};

template <class Equal>
struct Comparison {
  template <class S>
  bool operator()(const S* a, const S* b, std::size_t n) const {
    return Equal::compare(a, b, n);
  }
  template <class S, std::enable_if_t<std::numeric_limits<S>::is_specialized, int> = 0>
  bool operator()(S a, S b) const {
    return Equal::compare(&a, &b, 1);
  }
  template <class S>
  bool operator()(const std::vector<S>& a, const std::vector<S>& b) const {
    return a.size() == b.size() && Equal::compare(a.data(), b.data(), a.size());
  }
  template <class A, class B>
  bool operator()(const Eigen::DenseBase<A>& a, const Eigen::DenseBase<B>& b) const {
    return a.rows() == b.rows() && (*this)(get_elements(a), get_elements(b));
  }
};

/// Whether the arguments have the same size and the same bits, in every build.
inline constexpr Comparison<BitwiseEqual> same_bits;

/// Whether the results of two forms of an elementwise call agree as the manual specifies. They have
/// the same bits, except under run-time dispatch, where an inlined form and a kernel may use
/// different instruction sets.
#ifdef ACTFN_DISPATCH
inline constexpr Comparison<EqualWithinRounding> forms_agree;
#else
inline constexpr Comparison<BitwiseEqual> forms_agree;
#endif

}  // namespace test
