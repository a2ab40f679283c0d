// The loops that a user writes around a maths library's functions, on batches or on scalars.
#pragma once

#include "peers/formulas.hpp"

#include <xsimd/xsimd.hpp>

#include <algorithm>
#include <limits>
#include <string>
#include <type_traits>

namespace bench {

/// On a scalar, each of these xsimd functions is the std:: one.
template <class Math, class T>
struct XsimdMathBase : MathBase<Math, T> {
  // clang-format off
  template <class V> static V abs(V x) { return xsimd::abs(x); }
  template <class V> static V erf(V x) { return xsimd::erf(x); }
  template <class V> static V exp(V x) { return xsimd::exp(x); }
  template <class V> static V log(V x) { return xsimd::log(x); }
  template <class V> static V log1p(V x) { return xsimd::log1p(x); }
  template <class V> static V tanh(V x) { return xsimd::tanh(x); }
  template <class V, class W> static V max(V x, W y) { return xsimd::max(x, V(y)); }
  template <class V, class W> static V min(V x, W y) { return xsimd::min(x, V(y)); }
  template <class If, class V> static V select(If c, V x, V y) { return xsimd::select(c, x, y); }
  // clang-format on
};

/// Moves up to one V, which is T or a batch of T.
template <class V, class T>
struct Lanes {
  static constexpr std::size_t width = std::is_same_v<V, T> ? 1 : xsimd::batch<T>::size;

  static V load(const T* from, std::size_t count = width, T padding = 0) {
    if constexpr (width == 1) {
      return *from;
    } else {
      if (count == width) return V::load_unaligned(from);
      if (count == 1) return xsimd::select(V::batch_bool_type::from_mask(1), V(*from), V(padding));
      T padded[width];
      for (std::size_t i = 0; i < width; ++i) padded[i] = i < count ? from[i] : padding;
      return V::load_unaligned(padded);
    }
  }

  static void store(T* to, V value, std::size_t count = width) {
    if constexpr (width == 1) {
      *to = value;
    } else {
      if (count == width) return value.store_unaligned(to);
      T padded[width];
      value.store_unaligned(padded);
      for (std::size_t i = 0; i < count; ++i) to[i] = padded[i];
    }
  }
};

/// A visitor that adds each formula as a loop over V. The last vector overlaps the one before it.
template <class Math, class V, class T>
auto elementwise_loops(const std::string& name) {
  return [name](const char* function, const char* call, auto formula) {
    add_prepared<T>(Role::Peer, name, function, call, [formula](const Job<T>& given) {
      return [formula, given, parameters = parameters_as<T>(given.parameters)] {
        using L = Lanes<V, T>;
        const Job<T> job = given;  // local copies, which no store can be thought to change
        const std::array<T, 4> p = parameters;
        const auto step = [&](std::size_t i, std::size_t count) {
          const V y = formula(Math(), L::load(job.x + i, count), L::load(job.dy + i, count), p);
          L::store(job.y + i, y, count);
        };
        if (job.n < L::width) return step(0, job.n);
        for (std::size_t i = 0; i + L::width <= job.n; i += L::width) step(i, L::width);
        if (job.n % L::width != 0) step(job.n - L::width, L::width);
      };
    });
  };
}

/// Adds the formulas that make do with the library's exp, as "<name>-exp" and "<name>-square".
template <class Math, class T>
void add_loops_by_exp(const std::string& name) {
  const auto loops = elementwise_loops<Math, xsimd::batch<T>, T>(name + "-exp");
  tanh_by_exp(loops);
  gelu_by_exp(loops);
  mish_by_square(elementwise_loops<Math, xsimd::batch<T>, T>(name + "-square"));
}

/// One contiguous slice, or as many strided ones as V has lanes.
template <class V, class T>
struct Slices {
  using L = Lanes<V, T>;
  const Job<T>& job;
  std::size_t first, lanes;

  /// Calls `step(x, dy, y, count)` with the pointers of each vector, then of each element left.
  template <class Step>
  void each(Step step) const {
    const Shape shape = job.shape;
    const bool along = shape.inner == 1;
    const std::size_t stride = along ? L::width : shape.inner;
    const std::size_t end = first + shape.length * shape.inner;
    const std::size_t whole = along ? end - shape.length % L::width : lanes == L::width ? end : 0;
    const T* const x = job.x;
    const T* const dy = job.dy;
    T* const y = job.y;
    std::size_t i = first;
    for (; i < whole; i += stride) step(x + i, dy + i, y + i, L::width);
    for (; along && i < end; ++i) step(x + i, dy + i, y + i, 1);
    for (; i < end; i += stride) step(x + i, dy + i, y + i, lanes);
  }

  V sum(V partial) const {
    if constexpr (L::width > 1) {
      if (job.shape.inner == 1) return V(xsimd::reduce_add(partial));
    }
    return partial;
  }

  V max(V partial) const {
    if constexpr (L::width > 1) {
      if (job.shape.inner == 1) return V(xsimd::reduce_max(partial));
    }
    return partial;
  }
};

template <class Math, bool Log, class V, class T>
void softmax_forward(const Slices<V, T>& slices) {
  using L = Lanes<V, T>;
  constexpr T masked = -std::numeric_limits<T>::infinity();
  V top(masked);
  V total(0);
  slices.each([&](const T* x, const T*, T*, std::size_t n) {
    top = Math::max(top, L::load(x, n, masked));
  });
  top = slices.max(top);
  slices.each([&](const T* x, const T*, T* y, std::size_t n) {
    const V e = Math::exp(L::load(x, n, masked) - top);
    if (!Log) L::store(y, e, n);
    total += e;
  });
  const V last = Log ? top + Math::log(slices.sum(total)) : T(1) / slices.sum(total);
  slices.each([&](const T* x, const T*, T* y, std::size_t n) {
    L::store(y, Log ? L::load(x, n) - last : L::load(y, n) * last, n);
  });
}

template <class Math, bool Log, class V, class T>
void softmax_backward(const Slices<V, T>& slices) {
  using L = Lanes<V, T>;
  V total(0);
  slices.each([&](const T* y, const T* dy, T*, std::size_t n) {
    total += Log ? L::load(dy, n) : L::load(dy, n) * L::load(y, n);
  });
  total = slices.sum(total);
  slices.each([&](const T* y, const T* dy, T* dx, std::size_t n) {
    const V g = L::load(dy, n);
    L::store(dx, Log ? g - Math::exp(L::load(y, n)) * total : L::load(y, n) * (g - total), n);
  });
}

template <class Math, class V, class T>
void add_softmax_loops(const char* name) {
  const auto add_one = [name](const char* function, const char* call, auto body) {
    add<T>(Role::Peer, name, function, call, [body](const Job<T>& job) {
      constexpr std::size_t width = Lanes<V, T>::width;
      const Shape shape = job.shape;
      for (std::size_t at = 0; at < job.n; at += shape.length * shape.inner) {
        for (std::size_t j = 0; j < shape.inner; j += width) {
          body(Slices<V, T>{job, at + j, std::min(width, shape.inner - j)});
        }
      }
    });
  };
  add_one("Softmax", forward, [](const auto& s) { softmax_forward<Math, false>(s); });
  add_one("LogSoftmax", forward, [](const auto& s) { softmax_forward<Math, true>(s); });
  add_one("Softmax", from_output, [](const auto& s) { softmax_backward<Math, false>(s); });
  add_one("LogSoftmax", from_output, [](const auto& s) { softmax_backward<Math, true>(s); });
}

}  // namespace bench
