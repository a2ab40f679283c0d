// A framework's layer interface whose hooks overwrite their argument, so the input is gone by the
// time of the backward pass.
#include <Eigen/Core>
#include <actfn/actfn.hpp>

#include "common/check.hpp"

// The framework's side.
class Layer {
 public:
  virtual ~Layer() = default;
  virtual void activate(Eigen::MatrixXd& values) = 0;
  virtual void backward(const Eigen::MatrixXd& output, Eigen::MatrixXd& gradient) const = 0;
};

// Where the output fixes the slope (sigmoid, tanh, ReLU, softmax), nothing needs to be kept.
template <class F>
class OutputLayer : public Layer {
 public:
  explicit OutputLayer(F f = F()) : f_(f) {}
  void activate(Eigen::MatrixXd& values) override { values = f_(values); }
  void backward(const Eigen::MatrixXd& output, Eigen::MatrixXd& gradient) const override {
    gradient = f_.backward_from_output(output, gradient);
  }

 private:
  F f_;
};

// SPTLU, GELU and SiLU reach one output from several inputs, so this layer keeps the slopes.
template <class F>
class SlopeLayer : public Layer {
 public:
  explicit SlopeLayer(F f = F()) : f_(f) {}
  void activate(Eigen::MatrixXd& values) override {
    slopes_.resizeLike(values);
    f_.forward_with_derivative(values, values, slopes_);
  }
  void backward(const Eigen::MatrixXd& /*output*/, Eigen::MatrixXd& gradient) const override {
    gradient.array() *= slopes_.array();
  }

 private:
  F f_;
  Eigen::MatrixXd slopes_;
};

// Compares the backward hook with central differences of the activate hook.
static void check_layer(const char* name, Layer&& layer, examples::Check& check) {
  const Eigen::MatrixXd input{{-1.2, 0.4}, {0.9, 2.4}, {1.7, 3.1}};
  const Eigen::MatrixXd d_output{{1, -2}, {3, 0.5}, {-1, 2}};
  Eigen::MatrixXd output = input;
  Eigen::MatrixXd gradient = d_output;
  layer.activate(output);
  layer.backward(output, gradient);

  const auto loss_with = [&](Eigen::Index i, double shift) {
    Eigen::MatrixXd values = input;
    values(i) += shift;
    layer.activate(values);
    return values.cwiseProduct(d_output).sum();
  };
  for (Eigen::Index i = 0; i < input.size(); ++i) {
    check.near(name, gradient(i), (loss_with(i, 1e-6) - loss_with(i, -1e-6)) / 2e-6);
  }
}

int main() {
  examples::Check check;
  check_layer("tanh", OutputLayer<actfn::Tanh<double>>(), check);
  check_layer("softmax", OutputLayer(actfn::Softmax<double>(actfn::Each::Column)), check);
  check_layer("SPTLU", SlopeLayer(actfn::Sptlu<double>(1.5, 2, 2.75)), check);
  return check.finish();
}
