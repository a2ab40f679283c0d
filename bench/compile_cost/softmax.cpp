// One softmax of each column: with actfn, or with Eigen alone if EIGEN_BASELINE is defined.
#ifdef EIGEN_BASELINE
#include <Eigen/Core>

void compute_softmax(const Eigen::ArrayXXf& logits, Eigen::ArrayXXf& probabilities) {
  probabilities = (logits.rowwise() - logits.colwise().maxCoeff()).exp();
  probabilities.rowwise() /= probabilities.colwise().sum().eval();
}
#else
#include <actfn/actfn.hpp>

void compute_softmax(const Eigen::ArrayXXf& logits, Eigen::ArrayXXf& probabilities) {
  probabilities = actfn::Softmax<float>(actfn::Each::Column)(logits);
}
#endif
