// The softmax family, compiled once for each BENCH_TYPE.
#include "ours/common.hpp"

#include <actfn/actfn.hpp>

namespace bench {
namespace {

using actfn::Each;

// Adds `body(f, x, dy, y)` on Eigen matrices, whose slices are columns if contiguous, else rows.
template <class F, class Body>
void add_on_matrices(const char* call, Body body) {
  using T = typename F::Scalar;
  add_prepared<T>(Role::Ours, "actfn-eigen", F::name, call, [body](const Job<T>& job) -> Run {
    const Shape& shape = job.shape;
    const bool contiguous = shape.inner == 1;
    if (!contiguous && shape.outer != 1) return {};
    const Eigen::Index rows = index(contiguous ? shape.length : shape.inner);
    return [body, job, rows, columns = index(job.n) / rows,
            f = F(contiguous ? Each::Column : Each::Row)] {
      body(f, Array2D<T>::Map(job.x, rows, columns), Array2D<T>::Map(job.dy, rows, columns),
           Array2D<T>::Map(job.y, rows, columns));
    };
  });
}

template <class F>
void add_forward() {
  using T = typename F::Scalar;
  add_sliced_operations(F::name, type_name<T>);
  add<T>(Role::Ours, "actfn", F::name, forward,
         [f = F()](const Job<T>& j) { f.forward(j.x, j.y, j.shape); });
}

template <class F>
void add_normaliser() {
  using T = typename F::Scalar;
  add_forward<F>();
  add<T>(Role::Ours, "actfn", F::name, backward,
         [f = F()](const Job<T>& j) { f.backward(j.x, j.dy, j.y, j.shape); });
  add<T>(Role::Ours, "actfn", F::name, from_output,
         [f = F()](const Job<T>& j) { f.backward_from_output(j.x, j.dy, j.y, j.shape); });
  add_on_matrices<F>(forward, [](const F& f, const auto& x, const auto&, auto y) { y = f(x); });
  add_on_matrices<F>(from_output, [](const F& f, const auto& y, const auto& dy, auto dx) {
    dx = f.backward_from_output(y, dy);
  });
}

template <class T>
void add_cross_entropy() {
  const char* const name = "SoftmaxCrossEntropy";
  add_sliced_operations(name, type_name<T>);
  add_prepared<T>(Role::Ours, "actfn", name, with_derivative, [](const Job<T>& j) {
    return
        [j, f = actfn::SoftmaxCrossEntropy<T>(), labels = std::vector<int>(j.n / j.shape.length)] {
          f.forward_with_derivative(j.x, labels.data(), j.z, j.y, j.shape);
        };
  });
  add_prepared<T>(Role::Ours, "actfn-valid", name, with_derivative, [](const Job<T>& j) -> Run {
    if (j.shape.inner != 1) return {};
    return [j, f = actfn::SoftmaxCrossEntropy<T>(), labels = std::vector<int>(j.shape.outer),
            valid = std::vector<std::size_t>(j.shape.outer, j.shape.length)] {
      actfn::Rows rows = actfn::Rows::of(j.shape.outer, j.shape.length);
      rows.valid = valid.data();
      f.forward_with_derivative(j.x, labels.data(), j.z, j.y, rows);
    };
  });
  add<T>(Role::Ours, "two-step", name, with_derivative, [](const Job<T>& j) {
    actfn::LogSumExp<T>().forward(j.x, j.z, j.shape);
    actfn::Softmax<T>().forward(j.x, j.y, j.shape);
    for (std::size_t o = 0; o < j.shape.outer; ++o) {
      for (std::size_t i = 0; i < j.shape.inner; ++i) {
        const std::size_t label = o * j.shape.length * j.shape.inner + i;
        j.z[o * j.shape.inner + i] -= j.x[label];
        j.y[label] -= T(1);
      }
    }
  });
}

template <class T>
void add_family() {
  if constexpr (is_built("Softmax")) add_normaliser<actfn::Softmax<T>>();
  if constexpr (is_built("LogSoftmax")) add_normaliser<actfn::LogSoftmax<T>>();
  if constexpr (is_built("Hardmax")) add_forward<actfn::Hardmax<T>>();
  if constexpr (is_built("LogSumExp")) add_forward<actfn::LogSumExp<T>>();
  if constexpr (is_built("SoftmaxCrossEntropy")) add_cross_entropy<T>();
  if constexpr (is_built("Softmax") && std::is_same_v<T, float>) {
    add<T>(Role::Ours, "actfn-fast", "Softmax", forward,
           [f = actfn::Softmax<T, actfn::Accuracy::Fast>()](const Job<T>& j) {
             f.forward(j.x, j.y, j.shape);
           });
    add_prepared<T>(Role::Ours, "actfn-fixed", "Softmax", forward, [](const Job<T>& job) {
      return on_fixed_arrays(
          job, [f = actfn::Softmax<T>()](const auto& x, const auto&, auto y) { y = f(x); });
    });
  }
}

const Registrar registrar(add_family<BENCH_TYPE>);

}  // namespace
}  // namespace bench
