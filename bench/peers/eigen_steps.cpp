// The steps of real models in Eigen: a row or a tile at a time, with each term evaluated once.
#include "harness/steps.hpp"
#include "peers/formulas.hpp"

#include <algorithm>
#include <limits>

namespace bench {
namespace {

using Eigen::ArrayXf;
using Eigen::Index;
using Floats = Job<float>;

template <class T>
auto row_of(T* data, const Shape& shape, std::size_t row) {
  return Eigen::ArrayX<std::remove_const_t<T>>::Map(data + row * shape.length, index(shape.length));
}

/// Where a row of floats is worked on: in the output, or beside one of 16 bits.
template <class T>
auto work_row(const Job<T>& job, std::size_t row, ArrayXf& spare) {
  if constexpr (std::is_same_v<T, float>) {
    return row_of(job.y, job.shape, row);
  } else {
    return ArrayXf::Map(spare.data(), spare.size());
  }
}

template <class T>
void add_in_any_type() {
  add_step<T>(Role::Peer, "Eigen-slices", "MaskedSoftmax", [](const Job<T>& j) {
    return [j, spare = ArrayXf(index(j.shape.length))]() mutable {
      for (std::size_t r = 0; r < j.shape.outer; ++r) {
        auto s = work_row(j, r, spare);
        s = row_of(j.x, j.shape, r).template cast<float>() * attention_scale +
            row_of(j.dy, j.shape, r).template cast<float>();
        s = (s - s.maxCoeff()).exp();
        row_of(j.y, j.shape, r) = (s * (1 / s.sum())).template cast<T>();
      }
    };
  });
  add_step<T>(Role::Peer, "Eigen-slices", "MeanLoss", [](const Job<T>& j) {
    return [j, labels = labels_of(j.shape), spare = ArrayXf(index(j.shape.length))]() mutable {
      const float share = 1 / static_cast<float>((*labels != ignored_label).count());
      float loss = 0;
      for (std::size_t r = 0; r < j.shape.outer; ++r) {
        const Index label = (*labels)[index(r)];
        auto dx = row_of(j.y, j.shape, r);
        if (label == ignored_label) {
          dx.setZero();
          continue;
        }
        auto e = work_row(j, r, spare);
        const auto gradient = [&](const auto& x) {
          const float top = x.maxCoeff();
          loss += top - x[label];
          e = (x - top).exp();
          const float sum = e.sum();
          loss += std::log(sum);
          const float own = (e[label] / sum - 1) * share;
          dx = (e * (share / sum)).template cast<T>();
          dx[label] = static_cast<T>(own);
        };
        if constexpr (std::is_same_v<T, float>) {
          gradient(row_of(j.x, j.shape, r));
        } else {
          gradient(e = row_of(j.x, j.shape, r).template cast<float>());
        }
      }
      result_sink = loss * share;
    };
  });
}

/// Short rows share the vectors of one exponential and of one logarithm.
void add_loss_in_passes() {
  add_step(Role::Peer, "Eigen-passes", "MeanLoss", [](const Floats& j) {
    return [j, labels = labels_of(j.shape), sums = ArrayXf(index(j.shape.outer))]() mutable {
      const auto x = Array2D<float>::Map(j.x, index(j.shape.length), sums.size());
      auto dx = Array2D<float>::Map(j.y, x.rows(), x.cols());
      const auto counts = *labels != ignored_label;
      const float share = 1 / static_cast<float>(counts.count());
      float loss = 0;
      for (Index r = 0; r < x.cols(); ++r) {
        const float top = x.col(r).maxCoeff();
        dx.col(r) = x.col(r) - top;
        if (counts[r]) loss += top - x((*labels)[r], r);
      }
      dx = dx.exp();
      for (Index r = 0; r < x.cols(); ++r) {
        sums[r] = counts[r] ? dx.col(r).sum() : 1;
        dx.col(r) *= counts[r] ? share / sums[r] : 0;
        if (counts[r]) dx((*labels)[r], r) -= share;
      }
      result_sink = (loss + sums.log().sum()) * share;
    };
  });
}

void add_attention() {
  add_step(Role::Peer, "Eigen-slices", "CausalSoftmax", [](const Floats& j) {
    return [j] {
      for (std::size_t r = 0; r < j.shape.outer; ++r) {
        const Index seen = index(std::min(r + 1, j.shape.length));
        const auto x = ArrayXf::Map(j.x + r * j.shape.length, seen);
        auto all = row_of(j.y, j.shape, r);
        auto y = all.head(seen);
        y = ((x - x.maxCoeff()) * attention_scale).exp();
        y *= 1 / y.sum();
        all.tail(all.size() - seen).setZero();
      }
    };
  });
  add_step(Role::Peer, "Eigen-slices", "OnlineSoftmax", [](const Floats& j) {
    return [j, state = Array2D<float>(index(j.shape.outer), 5)]() mutable {
      enum { Maximum, Total, Rescale, Raised, Sum };
      state.col(Maximum).setConstant(-std::numeric_limits<float>::infinity());
      state.col(Total).setZero();
      for (std::size_t r = 0; r < j.shape.outer; ++r) {
        const auto x = row_of(j.x, j.shape, r);
        auto y = row_of(j.y, j.shape, r);
        const float top = std::max(state(index(r), Maximum), x.maxCoeff() * attention_scale);
        y = (x * attention_scale - top).exp();
        state(index(r), Raised) = top;
        state(index(r), Sum) = y.sum();
      }
      state.col(Rescale) = (state.col(Maximum) - state.col(Raised)).exp();
      state.col(Total) = state.col(Total) * state.col(Rescale) + state.col(Sum);
      state.col(Maximum) = state.col(Raised);
      result_sink = state(0, Total);
    };
  });
}

/// Calls body(part) on tiles that stay in the first-level cache. part(data) is that tile of an
/// array.
template <class Body>
void in_tiles(std::size_t n, const Body& body) {
  constexpr std::size_t tile = 1024;
  for (std::size_t i = 0; i < n; i += tile) {
    body([&](auto* data) { return ArrayXf::Map(data + i, index(std::min(tile, n - i))); });
  }
}

template <class Sigmoid>
void add_elementwise(const char* name, Sigmoid sigmoid) {
  // softplus(x) - t x, with softplus(x) = max(x, 0) - log sigmoid(|x|).
  add_step(Role::Peer, name, "BinaryLoss", [sigmoid](const Floats& j) {
    return [j, sigmoid, targets = targets_of(j)] {
      const float share = 1 / static_cast<float>(j.n);
      float loss = 0;
      in_tiles(j.n, [&](auto part) {
        const auto x = part(j.x);
        const auto t = part(targets->data());
        auto s = part(j.y);
        s = sigmoid(x);
        loss += (x.max(0) - x * t - s.max(1 - s).log()).sum();
        s = (s - t) * share;
      });
      result_sink = loss * share;
    };
  });
  add_step(Role::Peer, name, "BiasGeluTanh", [sigmoid](const Floats& j) {
    return [j, sigmoid, bias = array_of<float>(j.shape.length, bias_of)] {
      constexpr auto linear = static_cast<float>(2 * root_two_over_pi);
      constexpr auto cubic = static_cast<float>(2 * root_two_over_pi * gelu_cubic);
      for (std::size_t r = 0; r < j.shape.outer; ++r) {
        const auto x = row_of(j.x, j.shape, r) + *bias;
        row_of(j.y, j.shape, r) = x * sigmoid(x * (linear + cubic * x.square()));
      }
    };
  });
  add_step(Role::Peer, name, "Swiglu", [sigmoid](const Floats& j) {
    return on_arrays(
        j, [sigmoid](const auto& x, const auto& value, auto y) { y = value * x * sigmoid(x); });
  });
  add_step(Role::Peer, name, "SwigluBackward", [sigmoid](const Floats& j) {
    return [j, sigmoid, dy = copy_of(j.dy, j.n)] {
      in_tiles(j.n, [&](auto part) {
        const auto x = part(j.x);
        auto s = part(j.z);
        s = sigmoid(x);
        part(j.y) = part(dy->data()) * part(j.dy) * s * (1 + x * (1 - s));
        s *= part(dy->data()) * x;
      });
    };
  });
  add_step(Role::Peer, name, "LstmCell", [sigmoid](const Floats& j) {
    return [j, sigmoid, more = LstmInputs(j)] {
      in_tiles(j.n, [&](auto part) {
        part(j.z) = sigmoid(part(j.dy)) * part(more.state->data()) +
                    sigmoid(part(j.x)) * part(more.candidate->data()).tanh();
        part(j.y) = sigmoid(part(more.output->data())) * part(j.z).tanh();
      });
    };
  });
}

const Registrar registrar([] {
  add_in_any_type<float>();
  add_in_any_type<Eigen::bfloat16>();
  add_loss_in_passes();
  add_attention();
  add_elementwise("Eigen-tiled", [](const auto& x) { return x.logistic(); });
  add_elementwise("Eigen-tiled-tanh",
                  [](const auto& x) { return 0.5F + 0.5F * (0.5F * x).tanh(); });
});

}  // namespace
}  // namespace bench
