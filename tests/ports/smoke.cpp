// One small program that uses each kind of primitive, for a quick run on every port.
// Usage: smoke SET    where SET is what instruction_set() must give.
#include <actfn/actfn.hpp>
#include <actfn/reference.hpp>
#include <actfn/verify/ulp_error.hpp>
#include <cstdio>
#include <string>
#include <vector>

namespace {

int failure_count = 0;

void check(const char* label, double error, double bound) {
  std::printf("%s: %.2f of %.2f\n", label, error, bound);
  failure_count += error <= bound ? 0 : 1;
}

template <class S>
std::vector<S> make_inputs(std::size_t n, float max_magnitude) {
  std::vector<S> x;
  for (std::size_t i = 0; i < n; ++i) {
    x.push_back(
        S(max_magnitude * (2 * static_cast<float>(i * 37 % n) / static_cast<float>(n) - 1)));
  }
  return x;
}

template <class F, class Exact>
double get_max_ulp_error(const F& f, const Exact& exact, float max_magnitude) {
  const auto x = make_inputs<typename F::Scalar>(1003, max_magnitude);
  auto y = x;
  f.forward(x, y);
  double max_error = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    max_error = (std::max)(max_error, actfn::verify::ulp_error(y[i], exact(x[i])));
  }
  return max_error;
}

/// The lengths 3, 13 and 301 select the interleaving transpose, the square transpose and no
/// transpose.
double get_max_softmax_error(std::size_t length) {
  const auto x = make_inputs<float>(67 * length, 2);
  auto y = x;
  actfn::Softmax<float>().forward(x.data(), y.data(), actfn::Rows::of(67, length));
  double max_error = 0;
  for (std::size_t row = 0; row < x.size(); row += length) {
    const auto exact = actfn::reference::Softmax<double>()({&x[row], &x[row] + length});
    for (std::size_t i = 0; i < length; ++i) {
      max_error = (std::max)(max_error, actfn::verify::ulp_error(y[row + i], exact[i]));
    }
  }
  return max_error;
}

template <class Half>
double count_half_mismatches() {
  const auto x = make_inputs<Half>(203, 9);
  auto y = x;
  actfn::Softsign<Half>().forward(x, y);
  double mismatch_count = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    mismatch_count +=
        y[i].bits == Half(actfn::Softsign<float>()(static_cast<float>(x[i]))).bits ? 0 : 1;
  }
  return mismatch_count;
}

/// The number of the target's lane permutations that differ from the portable implementation.
template <class T>
double count_permutation_mismatches() {
  using namespace actfn::simd;
  double mismatch_count = 0;
  const auto compare = [&](auto actual, auto expected) {
    mismatch_count += xsimd::all(actual == expected) ? 0 : 1;
  };
  const Batch<T> a = lane_numbers<T>();
  const Batch<T> b = a + Batch<T>(100);
  unroll<8>([&](auto i) {
    using Permutation = Pattern<(i & 4) != 0, (i & 2) != 0, (i & 1) != 0>;
    constexpr std::make_index_sequence<lanes<T>> all;
    if constexpr (native::segment_count == 1) {
      compare(native::shuffle_within_segments<Permutation>(a, b, all),
              portable::shuffle_within_segments<Permutation>(a, b, all));
    }
  });
  const std::uint8_t bytes[64] = {1, 0, 200, 3, 4, 0, 255, 7};
  compare(native::zero_extend_bytes<Bits<T>>(bytes), portable::zero_extend_bytes<Bits<T>>(bytes));
  compare(native::zero_unless(a < Batch<T>(1), b), xsimd::select(a < Batch<T>(1), b, Batch<T>(0)));
  return mismatch_count;
}

}  // namespace

int main(int argc, char** argv) {
  namespace exact = actfn::reference;
  std::printf("instruction set: %s\n", actfn::instruction_set());
  if (argc != 2 || std::string(argv[1]) != actfn::instruction_set()) ++failure_count;

  check("sigmoid", get_max_ulp_error(actfn::Sigmoid<float>(), exact::Sigmoid<double>(), 80), 4);
  check("GELU", get_max_ulp_error(actfn::Gelu<float>(), exact::Gelu<double>(), 13), 8);
  check("double sigmoid", get_max_ulp_error(actfn::Sigmoid<double>(), exact::Sigmoid<>(), 700), 4);
  for (const std::size_t length : {3U, 13U, 301U})
    check("softmax", get_max_softmax_error(length), 16);
  check("half mismatches", count_half_mismatches<actfn::Float16>(), 0);
  check("permutation mismatches",
        count_permutation_mismatches<float>() + count_permutation_mismatches<double>(), 0);
#ifndef ACTFN_NO_EIGEN
  const Eigen::ArrayXf y = 2 * actfn::Sigmoid<float>()(Eigen::ArrayXf::Zero(19));
  check("Eigen", static_cast<double>((y - 1).abs().sum()), 0);
#endif
  return failure_count;
}
