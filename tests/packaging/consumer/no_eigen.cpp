// A user's program that has no Eigen.
#include <actfn/actfn.hpp>
#include <vector>

#ifdef EIGEN_WORLD_VERSION
#error "Eigen was included"
#endif

int main() {
  const std::vector<float> x{-2, 2};
  std::vector<float> y(2), p(2), loss(1);
  const actfn::Prelu<float> prelu(std::vector<float>{0.5, 0.5}, actfn::Per::Row);
  prelu.forward(x, y, actfn::Extents::of(1, 2));
  const std::vector<float> sums = prelu.parameter_gradients(x, x, actfn::Extents::of(1, 2));
  actfn::SoftmaxCrossEntropy<float>().forward_with_derivative(p, std::vector<int>{0}, loss, p);
  const bool right = y[0] == -1 && sums[0] == 4 && p[0] == -0.5F &&
                     actfn::Sigmoid<float>()(xsimd::batch<float>(0)).get(0) == 0.5F &&
                     static_cast<float>(actfn::Relu<actfn::Float16>()(actfn::Float16(3))) == 3;
  return right ? 0 : 1;
}
