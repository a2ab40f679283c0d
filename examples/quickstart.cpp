#include <actfn/actfn.hpp>
#include <iostream>
#include <vector>

int main() {
  const Eigen::MatrixXf w = Eigen::MatrixXf::Random(3, 4);
  const Eigen::MatrixXf x = Eigen::MatrixXf::Random(4, 2);  // One sample in each column.
  const Eigen::VectorXf b = Eigen::VectorXf::Ones(3);

  const actfn::Sptlu<float> f(1.5F, 2.0F, 2.75F);  // Or Sigmoid, Tanh, Relu, Gelu, ...
  const actfn::Softmax<float> softmax(actfn::Each::Column);

  // On Eigen objects: a forward pass, and the backward pass of a squared error.
  const Eigen::MatrixXf z = (w * x).colwise() + b;
  const Eigen::MatrixXf p = softmax(f(z));
  const Eigen::MatrixXf dp = p - Eigen::MatrixXf::Identity(3, 2);
  const Eigen::MatrixXf dz = f.backward(z, softmax.backward_from_output(p, dp));
  std::cout << "probabilities\n" << p << "\ngradient\n" << dz << '\n';

  // On pointers: the input, the output and the number of elements.
  const std::vector<float> input = {-1.0F, 1.0F, 2.5F};
  std::vector<float> output(input.size());
  f.forward(input.data(), output.data(), input.size());
  std::cout << "f(2.5) = " << output[2] << ", and on a scalar " << f(2.5F) << '\n';
}
