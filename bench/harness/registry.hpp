// What can be timed: operations, and the kernels that compute them.
#pragma once

#include <actfn/core/options.hpp>

#include <array>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace Eigen {
struct half;
struct bfloat16;
}  // namespace Eigen

namespace bench {

template <class T>
inline constexpr const char* type_name = nullptr;
template <>
inline constexpr const char* type_name<float> = "float";
template <>
inline constexpr const char* type_name<double> = "double";
template <>
inline constexpr const char* type_name<Eigen::bfloat16> = "bfloat16";
template <>
inline constexpr const char* type_name<Eigen::half> = "half";

/// The forward call has a type of its own, so that some kernels are compiled for it alone.
struct Forward {
  constexpr operator const char*() const { return "forward"; }  // NOLINT(*-explicit-*)
};
inline constexpr Forward forward;
inline constexpr const char* backward = "backward";
inline constexpr const char* from_output = "backward_from_output";
inline constexpr const char* with_derivative = "forward_with_derivative";
inline constexpr const char* second_derivative = "second_derivative";

using Real = long double;
using Values = std::vector<Real>;
using Shape = actfn::Extents;

inline std::size_t size_of(const Shape& shape) { return shape.outer * shape.length * shape.inner; }

/// The columns of the most nearly square matrix of n elements.
std::size_t columns_of(std::size_t n);

/// One call of one function in one type.
struct Key {
  std::string function;
  const char* call;
  const char* type;

  std::string text() const { return function + '/' + call + '/' + type; }
};

/// What a kernel has to compute.
struct Operation {
  Key key;
  bool sliced = false;  ///< works along the middle axis of a shape, as softmax does
  int arrays = 2;       ///< arrays read or written, for bytes a second
  std::array<double, 4> parameters{};
  /// The exact result for some elements, or for one slice. A reduction returns one value.
  std::function<Values(const Values& x, const Values& dy)> exact;
  /// If set, it stands in for `exact` on a row whose result depends on its number. Errors then
  /// count against the row's largest result, and not against 1.
  std::function<Values(const Values& x, const Values& dy, std::size_t row, Shape shape)> exact_row;
  /// If set, the kernel is given this function of x. `exact` still takes x.
  std::function<Values(const Values& x)> input;
  /// If set, where the result cancels by nature, so that errors count against at least 1.
  std::function<bool(Real x)> cancels;
};

/// The memory of one timed call. Only `y` is checked; `z` takes a second output.
template <class T>
struct Job {
  Shape shape;
  std::size_t n = 0;
  const T* x = nullptr;
  const T* dy = nullptr;
  T* y = nullptr;
  T* z = nullptr;
  std::array<double, 4> parameters{};
};

/// The timed part of a call, with its set-up done. Empty if the kernel cannot do the job.
using Run = std::function<void()>;

/// True while a Run's output is being checked. A kernel that cannot write to `y` copies it then.
inline bool is_checking = false;

enum class Role { Ours, Peer, User };

struct Kernel {
  Role role = Role::Peer;
  std::string name;
  Key key;
  std::function<Run(const Job<void>&)> prepare;
  int threads = 1;
};

std::vector<Operation>& operations();
std::vector<Kernel>& kernels();

/// Adds a line to the header of the run.
void describe(const std::string& subject, const std::string& text);

void add_kernel(Role role, const std::string& name, const std::string& function, const char* call,
                const char* type, std::function<Run(const Job<void>&)> prepare);

template <class T>
Job<T> typed(const Job<void>& job) {
  return {job.shape,
          job.n,
          static_cast<const T*>(job.x),
          static_cast<const T*>(job.dy),
          static_cast<T*>(job.y),
          static_cast<T*>(job.z),
          job.parameters};
}

/// Adds a kernel with set-up: `prepare(Job<T>)` returns the Run.
template <class T, class Prepare>
void add_prepared(Role role, const std::string& name, const std::string& function, const char* call,
                  Prepare prepare) {
  add_kernel(role, name, function, call, type_name<T>,
             [prepare](const Job<void>& job) -> Run { return prepare(typed<T>(job)); });
}

/// Adds a kernel without set-up: all of `body(Job<T>)` is timed.
template <class T, class Body>
void add(Role role, const std::string& name, const std::string& function, const char* call,
         Body body) {
  add_prepared<T>(role, name, function, call,
                  [body](const Job<T>& job) { return [body, job] { body(job); }; });
}

/// A source file's `const Registrar name([] { ... });` has `main` run that function first.
struct Registrar {
  explicit Registrar(void (*add_all)()) noexcept;
  static void run_all();
};

}  // namespace bench
