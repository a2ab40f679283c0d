// Plain Eigen on the softmax family, in the three ways that win at different shapes.
#include "harness/arrays.hpp"

#include <cmath>
#include <limits>
#include <type_traits>

namespace bench {
namespace {

template <class T>
using Vector = Eigen::Array<T, Eigen::Dynamic, 1>;

// Slices are the columns of a matrix if they are contiguous, else its rows.
template <bool Contiguous, class Matrix>
auto slices(Matrix& matrix) {
  if constexpr (Contiguous) {
    return matrix.colwise();
  } else {
    return matrix.rowwise();
  }
}

template <bool Contiguous, class Matrix>
auto across(Matrix& matrix) {
  return slices<!Contiguous>(matrix);
}

template <bool Contiguous, class Matrix>
auto slice(Matrix& matrix, Eigen::Index j) {
  return matrix.template subVector < Contiguous ? Eigen::Vertical : Eigen::Horizontal > (j);
}

// Times `body(contiguous, x, dy, y, a, b)` on whole matrices. `a` and `b` hold a number a slice.
template <bool Contiguous, class T, class Body>
Run on_matrices(const Job<T>& job, Body body, bool reduces = false) {
  using Numbers = Eigen::Array<T, Contiguous ? 1 : Eigen::Dynamic, Contiguous ? Eigen::Dynamic : 1>;
  const Shape& shape = job.shape;
  const Eigen::Index rows = index(Contiguous ? shape.length : shape.inner);
  const Eigen::Index columns = index(Contiguous ? shape.outer : shape.length);
  const Numbers numbers = Numbers::Zero(Contiguous ? columns : rows);
  return [job, body, reduces, rows, columns, a = numbers, b = numbers]() mutable {
    for (Eigen::Index at = 0; at < index(job.n); at += rows * columns) {
      const Eigen::Map<const Array2D<T>> x(job.x + at, rows, columns);
      const Eigen::Map<const Array2D<T>> dy(job.dy + at, rows, columns);
      Eigen::Map<Array2D<T>> y(job.y + (reduces ? at / index(job.shape.length) : at), rows,
                               columns);
      body(std::bool_constant<Contiguous>(), x, dy, y, a, b);
    }
  };
}

// "Eigen": the whole matrix with broadcasts, as the formula reads.
template <class T, class Body>
void add_broadcast(const char* function, const char* call, Body body, bool reduces = false) {
  add_prepared<T>(Role::Peer, "Eigen", function, call, [body, reduces](const Job<T>& job) {
    return job.shape.inner == 1 ? on_matrices<true>(job, body, reduces)
                                : on_matrices<false>(job, body, reduces);
  });
}

// Broadcasts are not vectorised, so the tuned forms walk the columns. "Eigen-slices" finishes one
// contiguous slice at a time, and "Eigen-fixed" does so at a fixed size.
template <class T, class Body>
void add_slices(const char* function, const char* call, Body body) {
  add_prepared<T>(Role::Peer, "Eigen-slices", function, call, [body](const Job<T>& job) -> Run {
    if (job.shape.inner != 1) return {};
    return [job, body] {
      const Eigen::Index n = index(job.shape.length);
      for (Eigen::Index at = 0; at < index(job.n); at += n) {
        body(Vector<T>::Map(job.x + at, n), Vector<T>::Map(job.dy + at, n),
             Vector<T>::Map(job.y + at, n));
      }
    };
  });
}

// "Eigen-passes" takes each step over all slices, so that short ones share the vectors of one exp
// and strided ones fill them. `each(step)` calls step(x, dy, y, a, b) on every column, with a and b
// as one number if the column is a slice, else as arrays.
template <class T, class Body>
void add_passes(const char* function, const char* call, Body body) {
  const auto passes = [body](auto contiguous, const auto& x, const auto& dy, auto& y, auto& a,
                             auto& b) {
    const auto each = [&](auto step) {
      for (Eigen::Index j = 0; j < x.cols(); ++j) {
        if constexpr (decltype(contiguous)::value) {
          step(x.col(j), dy.col(j), y.col(j), a[j], b[j]);
        } else {
          step(x.col(j), dy.col(j), y.col(j), a, b);
        }
      }
    };
    body(each, x, y, a, b);
  };
  add_prepared<T>(Role::Peer, "Eigen-passes", function, call, [passes](const Job<T>& job) {
    return job.shape.inner == 1 ? on_matrices<true>(job, passes) : on_matrices<false>(job, passes);
  });
}

template <class Total, class X>
void add_to(Total& total, const X& x) {
  if constexpr (std::is_scalar_v<Total>) {
    total = x.sum();
  } else {
    total += x;
  }
}

template <class Top, class X>
void raise_to(Top& top, const X& x) {
  if constexpr (std::is_scalar_v<Top>) {
    top = x.maxCoeff();
  } else {
    top = top.max(x);
  }
}

#define BENCH_ANY [[maybe_unused]] auto&&
#define BENCH_MATRICES(...) \
  [](auto c, BENCH_ANY x, BENCH_ANY dy, BENCH_ANY y, BENCH_ANY a, BENCH_ANY b) { __VA_ARGS__; }
#define BENCH_SLICE(...) [](BENCH_ANY x, BENCH_ANY dy, BENCH_ANY y) { __VA_ARGS__; }
#define BENCH_PASSES(...) \
  [](auto each, BENCH_ANY xs, BENCH_ANY ys, BENCH_ANY as, BENCH_ANY bs) { __VA_ARGS__; }
#define BENCH_STEP(...) \
  [](BENCH_ANY x, BENCH_ANY dy, BENCH_ANY y, BENCH_ANY a, BENCH_ANY b) { __VA_ARGS__; }

template <class T>
void add_obvious() {
  add_broadcast<T>("Softmax", forward, BENCH_MATRICES({
                     a = slices<c>(x).maxCoeff();
                     y = (across<c>(x) - a).exp();
                     a = slices<c>(y).sum().inverse();
                     across<c>(y) *= a;
                   }));
  add_broadcast<T>("Softmax", from_output, BENCH_MATRICES({
                     const auto product = x * dy;
                     a = slices<c>(product).sum();
                     y = x * (across<c>(dy) - a);
                   }));
  add_broadcast<T>("LogSoftmax", forward, BENCH_MATRICES({
                     a = slices<c>(x).maxCoeff();
                     y = (across<c>(x) - a).exp();
                     a += slices<c>(y).sum().log();
                     y = across<c>(x) - a;
                   }));
  add_broadcast<T>("LogSoftmax", from_output, BENCH_MATRICES({
                     a = slices<c>(dy).sum();
                     y = x.exp();
                     y = dy - across<c>(y) * a;
                   }));
  add_broadcast<T>("LogSumExp", forward, BENCH_MATRICES({
                     a = slices<c>(x).maxCoeff();
                     const auto e = (across<c>(x) - a).exp();
                     a.Map(y.data(), a.size()) = a + slices<c>(e).sum().log();
                   }),
                   true);
  add_broadcast<T>("Hardmax", forward, BENCH_MATRICES({
                     y.setZero();
                     for (Eigen::Index j = 0, top = 0; j < a.size(); ++j) {
                       slice<c>(x, j).maxCoeff(&top);
                       slice<c>(y, j)[top] = 1;
                     }
                   }));
  add_broadcast<T>("SoftmaxCrossEntropy", with_derivative, BENCH_MATRICES({
                     a = slices<c>(x).maxCoeff();
                     y = (across<c>(x) - a).exp();
                     b = slices<c>(y).sum();
                     a += b.log() - slice<!c>(x, 0);  // the losses
                     b = b.inverse();
                     across<c>(y) *= b;
                     slice<!c>(y, 0) -= 1;
                   }));
}

template <class T>
void add_tuned() {
  const auto softmax = BENCH_SLICE({
    y = (x - x.maxCoeff()).exp();
    y *= 1 / y.sum();
  });
  add_slices<T>("Softmax", forward, softmax);
  if constexpr (std::is_same_v<T, float>) {
    add_prepared<T>(Role::Peer, "Eigen-fixed", "Softmax", forward,
                    [softmax](const Job<T>& job) { return on_fixed_arrays(job, softmax); });
  }
  add_slices<T>("Softmax", from_output, BENCH_SLICE(y = x * (dy - (x * dy).sum())));
  add_slices<T>("LogSoftmax", forward, BENCH_SLICE({
                  const T top = x.maxCoeff();
                  y = x - (top + std::log((x - top).exp().sum()));
                }));
  add_slices<T>("LogSoftmax", from_output, BENCH_SLICE(y = dy - x.exp() * dy.sum()));

  // Leaves the maxima in a, exp(x - a) in y and its sums in b.
  [[maybe_unused]] static constexpr auto exponentials = BENCH_PASSES({
    as.setConstant(-std::numeric_limits<T>::infinity());
    bs.setZero();
    each(BENCH_STEP(raise_to(a, x)));
    each(BENCH_STEP(y = x - a));
    ys = ys.exp();
    each(BENCH_STEP(add_to(b, y)));
  });
  add_passes<T>("Softmax", forward, BENCH_PASSES({
                  exponentials(each, xs, ys, as, bs);
                  bs = bs.inverse();
                  each(BENCH_STEP(y *= b));
                }));
  add_passes<T>("Softmax", from_output, BENCH_PASSES({
                  as.setZero();
                  each(BENCH_STEP(add_to(a, x * dy)));
                  each(BENCH_STEP(y = x * (dy - a)));
                }));
  add_passes<T>("LogSoftmax", forward, BENCH_PASSES({
                  exponentials(each, xs, ys, as, bs);
                  as += bs.log();
                  each(BENCH_STEP(y = x - a));
                }));
  add_passes<T>("LogSoftmax", from_output, BENCH_PASSES({
                  as.setZero();
                  ys = xs.exp();
                  each(BENCH_STEP(add_to(a, dy)));
                  each(BENCH_STEP(y = dy - y * a));
                }));
}

const Registrar registrar([] {
  add_obvious<float>();
  add_obvious<double>();
  add_tuned<float>();
  add_tuned<double>();
});

}  // namespace
}  // namespace bench
