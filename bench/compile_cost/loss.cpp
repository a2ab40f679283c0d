// One mean cross-entropy with its gradient: with actfn, or with Eigen alone if EIGEN_BASELINE is
// defined.
#ifdef EIGEN_BASELINE
#include <Eigen/Core>
#include <cmath>

float compute_mean_loss(const Eigen::ArrayXXf& logits, const Eigen::ArrayXi& labels,
                        Eigen::ArrayXXf& gradient) {
  gradient.resizeLike(logits);
  const float sample_weight = 1 / static_cast<float>(logits.cols());
  float total_loss = 0;
  for (Eigen::Index sample = 0; sample < logits.cols(); ++sample) {
    const float max_logit = logits.col(sample).maxCoeff();
    gradient.col(sample) = (logits.col(sample) - max_logit).exp();
    const float normalizer = gradient.col(sample).sum();
    gradient.col(sample) *= sample_weight / normalizer;
    gradient(labels[sample], sample) -= sample_weight;
    total_loss += max_logit - logits(labels[sample], sample) + std::log(normalizer);
  }
  return total_loss * sample_weight;
}
#else
#include <actfn/actfn.hpp>

float compute_mean_loss(const Eigen::ArrayXXf& logits, const Eigen::ArrayXi& labels,
                        Eigen::ArrayXXf& gradient) {
  const actfn::SoftmaxCrossEntropy<float> loss(actfn::Each::Column);
  return loss.mean_with_derivative(logits, labels, gradient);
}
#endif
