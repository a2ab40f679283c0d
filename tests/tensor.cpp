// Eigen::Tensor and TensorMap.
#include <actfn/tensor.hpp>

#include "support/common.hpp"

namespace test::tensor_tests {

using namespace actfn;

TEMPLATE_TEST_CASE_SIG("tensor calls accept every axis in both layouts", "", ((int Layout), Layout),
                       Eigen::ColMajor, Eigen::RowMajor) {
  using Tensor = Eigen::Tensor<float, 3, Layout>;
  const auto values = make_normal_values<float>(24, 1);
  const Eigen::TensorMap<const Tensor> x(values.data(), 2, 3, 4);
  Tensor y, p, d;

  actfn::tensor::forward(actfn::Gelu<float>(), x, y);
  actfn::tensor::forward(actfn::Softmax<float>(), x, p, /*axis=*/1);

  CHECK(y(1, 2, 3) == actfn::Gelu<float>()(x(1, 2, 3)));
  const actfn::Softmax<float> softmax;
  const auto get_slice = [](const auto& t, int axis) {
    Eigen::VectorXf slice(t.dimensions()[static_cast<std::size_t>(axis)]);
    for (int i = 0; i < slice.size(); ++i)
      slice[i] = t(axis == 0 ? i : 1, axis == 1 ? i : 2, axis == 2 ? i : 0);
    return slice;
  };
  for (int axis = 0; axis < 3; ++axis) {
    actfn::tensor::forward(softmax, x, p, axis - 3);
    CHECK(same_bits(get_slice(p, axis), softmax(get_slice(x, axis))));
    actfn::tensor::backward_from_output(softmax, p, y, d, axis);
    CHECK(same_bits(get_slice(d, axis),
                    softmax.backward_from_output(get_slice(p, axis), get_slice(y, axis))));
  }

  const actfn::Relu<float> relu;
  actfn::tensor::forward_with_derivative(relu, x, y, d);
  actfn::tensor::backward(relu, x, y, Eigen::TensorMap<Tensor>(y.data(), 2, 3, 4));
  CHECK(same_bits(get_slice(y, 2), relu(get_slice(x, 2))));
  CHECK(same_bits(get_slice(d, 2), relu.derivative(get_slice(x, 2))));
  actfn::tensor::second_derivative(actfn::Softsign<float>(), x, d);
  CHECK(d(1, 2, 3) == actfn::Softsign<float>().second_derivative(x(1, 2, 3)));

  Eigen::TensorRef<const Tensor> doubled = y + y;
  CHECK(throws_with_message([&] { actfn::tensor::forward(relu, doubled, p); },
                            {"Relu", "must have memory"}));

  Tensor other(2, 4, 3);
  CHECK(throws_with_message([&] { actfn::tensor::derivative(relu, x, other); },
                            {"Relu", "2 x 3 x 4 and 2 x 4 x 3"}));
  CHECK(throws_with_message([&] { actfn::tensor::forward(softmax, x, p, 3); },
                            {"Softmax", "[-3, 3)", "got 3"}));
}

}  // namespace test::tensor_tests
