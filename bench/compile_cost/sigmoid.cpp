// One sigmoid: with actfn, or with Eigen alone if EIGEN_BASELINE is defined.
#ifdef EIGEN_BASELINE
#include <Eigen/Core>

void compute_sigmoid(const Eigen::ArrayXXf& x, Eigen::ArrayXXf& y) { y = x.logistic(); }
#else
#include <actfn/actfn.hpp>

void compute_sigmoid(const Eigen::ArrayXXf& x, Eigen::ArrayXXf& y) {
  y = actfn::Sigmoid<float>()(x);
}
#endif
