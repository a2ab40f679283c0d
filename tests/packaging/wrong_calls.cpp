// Calls that must not compile. wrong_calls.sh takes each by its number, and looks for the text
// after it in the compiler's one static assertion.
#include <actfn/actfn.hpp>
#include <actfn/reference.hpp>
#include <actfn/tensor.hpp>
#include <unsupported/Eigen/AutoDiff>
#include <vector>

using Floats = std::vector<float>;

using Dual = Eigen::AutoDiffScalar<Eigen::Vector2d>;

/// Like boost::multi_array: `size()` and the iterators count rows, and `data()` has the elements.
struct RowContainer {
  float* data() { return rows[0]; }
  const float* data() const { return rows[0]; }
  static std::size_t size() { return 3; }
  auto begin() const { return std::begin(rows); }

  float rows[3][4];
};

void call(Floats& x, const Floats& fixed, std::vector<double>& wide, Eigen::ArrayXf& a,
          Eigen::ArrayXd& b, [[maybe_unused]] RowContainer& matrix,
          Eigen::Tensor<float, 2>& tensor) {
  const actfn::Sigmoid<float> f;
  const auto same = [](auto v) { return v; };
  float c_array[3] = {};
#if CALL == 1  // element type must be the functor's T
  f.forward(x, wide);
#elif CALL == 2   // does not fix its derivative
  a = actfn::Mish<float>().backward_from_output(a, a);
#elif CALL == 3   // element type must be the functor's T
  f.backward(x.data(), wide.data(), x.data(), 3);
#elif CALL == 4   // use .cast<T>()
  a = f.backward(a, b);
#elif CALL == 5   // must all be Eigen objects, or all contiguous
  f.forward(a, x);
#elif CALL == 6   // a C array needs the count
  f.forward(c_array, c_array);
#elif CALL == 7   // an output must not be const
  actfn::Softmax<float>().forward(x, fixed);
#elif CALL == 8   // A container needs an output
  x = f(x);
#elif CALL == 9   // would be rounded silently
  f(0.5);
#elif CALL == 10  // must all be float, all double
  actfn::transform(same, actfn::in(x), actfn::out(wide));
#elif CALL == 11  // one value for each output
  actfn::transform(same, actfn::in(fixed), actfn::out(x, x));
#elif CALL == 12  // use .cast<T>()
  b = actfn::Softmax<float>()(b);
#elif CALL == 13  // element type must be the functor's T
  actfn::SoftmaxCrossEntropy<float>().forward(x, wide, x);
#elif CALL == 14  // defines no second_derivative
  struct Derived : actfn::kernels::Tanh {};
  a = actfn::Activation<Derived>().second_derivative(a);
#elif CALL == 15  // must be auto, not float
  actfn::transform([](float v) { return v; }, actfn::in(fixed), actfn::out(x));
#elif CALL == 16  // use select(condition, a, b)
  actfn::transform([](auto v) { return v > 0 ? v : 2 * v; }, actfn::in(fixed), actfn::out(x));
#elif CALL == 17  // such as a chip
  Eigen::Tensor<float, 1> row;
  actfn::tensor::forward(f, tensor.chip(0, 0), row);
#elif CALL == 18  // such as a chip
  const Eigen::Tensor<float, 1> row(3);
  actfn::tensor::forward(actfn::Softmax<float>(), row, tensor.chip(0, 0), 0);
#elif CALL == 19  // needs actfn::tensor::forward(f, x, y)
  tensor = f(tensor);
#elif CALL == 20  // needs the axis
  actfn::tensor::forward(actfn::Softmax<float>(), tensor, tensor);
#elif CALL == 21  // call .eval()
  x[0] = actfn::Softmax<float>()(a)(0);
#elif CALL == 22  // call .eval()
  for (const float probability : actfn::Softmax<float>()(a)) x[0] += probability;
#elif CALL == 23  // contiguous containers of numbers
  f.forward(matrix, matrix);
#elif CALL == 24  // automatic-differentiation scalar
  actfn::reference::Sigmoid<double>()(Dual(1));
#elif CALL == 25  // automatic-differentiation scalar
  actfn::reference::Gelu<Dual>()(Dual(1));
#else
  f.forward(a, a);
  actfn::tensor::forward(f, tensor, tensor);
  actfn::transform(same, actfn::in(fixed), actfn::out(x));
  f.forward(c_array, c_array, wide.size());
  a = f(b.cast<float>());
#endif
}
