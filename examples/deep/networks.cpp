// The paper gives only the number of layers of each kind. Widths, kernels, normalisation and
// dropout are the usual ones, and are listed in docs/sptlu.md.
#include "deep/networks.hpp"

#include <torch/nn/init.h>
#include <torch/nn/modules/batchnorm.h>
#include <torch/nn/modules/conv.h>
#include <torch/nn/modules/dropout.h>
#include <torch/nn/modules/linear.h>
#include <torch/nn/modules/pooling.h>

#include <actfn/libtorch.hpp>

#include "lenet/functors.hpp"

namespace examples::deep {
namespace {

namespace nn = torch::nn;
using std::int64_t;
using torch::Tensor;

/// The chosen actfn module, and a clock around it.
class Activation : public nn::Module {
 public:
  Activation(const ActivationChoice& choice, Probe& probe) : choice_(choice), probe_(&probe) {
    const auto [alpha, beta, gamma] = choice.thresholds;
    const std::array thresholds{float(alpha), float(beta), float(gamma)};
    with_functor(choice, thresholds, [&](const auto& f) {
      actfn::libtorch::Module module(f);
      if (module->weight.defined()) {
        module->weight.set_requires_grad(choice.peak == ActivationChoice::Peak::Learned);
      }
      thresholds_ = module->start;
      module_ = nn::AnyModule(register_module("function", module.ptr()));
    });
  }

  Tensor forward(const Tensor& x) {
    if (probe_->is_sampling) {
      const Tensor samples = x.contiguous();
      thresholds_.copy_(at::tensor(at::ArrayRef<float>(sampled_thresholds(
          choice_, samples.const_data_ptr<float>(), static_cast<std::size_t>(samples.numel())))));
    }
    probe_->ticks -= std::clock();
    Tensor y = module_.forward(x);
    probe_->ticks += std::clock();
    if (x.requires_grad()) {
      y.register_hook([probe = probe_](const Tensor&) { probe->ticks -= std::clock(); });
      x.register_hook([probe = probe_](const Tensor&) { probe->ticks += std::clock(); });
    }
    return y;
  }

 private:
  ActivationChoice choice_;
  Probe* probe_;
  nn::AnyModule module_;
  Tensor thresholds_;
};

template <class Layer>
Layer with_he_weights(Layer layer) {
  nn::init::kaiming_normal_(layer->weight);
  if (layer->bias.defined()) {
    nn::init::zeros_(layer->bias);
  }
  return layer;
}

/// Appends layers to a network, and keeps track of the shape that they give.
struct Builder {
  const ActivationChoice& choice;
  Probe& probe;
  int64_t width;
  int64_t side;
  nn::Sequential layers{};

  void activation() { layers->push_back(std::make_shared<Activation>(choice, probe)); }

  void convolution(int64_t filters, int64_t kernel, int64_t stride = 1, bool bias = true) {
    layers->push_back(with_he_weights(nn::Conv2d(
        nn::Conv2dOptions(width, filters, kernel).stride(stride).padding(kernel / 2).bias(bias))));
    width = filters;
    side = (side + stride - 1) / stride;
  }

  void normalised_convolution(int64_t filters, int64_t stride = 1) {
    convolution(filters, 3, stride, /*bias=*/false);
    layers->push_back(nn::BatchNorm2d(filters));
  }

  void pooling() {
    layers->push_back(nn::MaxPool2d(2));
    side /= 2;
  }

  void flatten() {
    layers->push_back(nn::Flatten());
    width *= side * side;
  }

  void fully_connected(int64_t units) {
    layers->push_back(with_he_weights(nn::Linear(width, units)));
    width = units;
    activation();
  }
};

/// Two convolutions, and a shortcut that has no weights: it drops pixels and adds channels of
/// zeros (He and others, 2015, option A).
class ResidualBlock : public nn::Module {
 public:
  ResidualBlock(Builder& net, int64_t filters, int64_t stride)
      : stride_(stride), new_channels_(filters - net.width) {
    Builder branch{net.choice, net.probe, net.width, net.side};
    branch.normalised_convolution(filters, stride);
    branch.activation();
    branch.normalised_convolution(filters);
    branch_ = register_module("branch", branch.layers);
    net.width = branch.width;
    net.side = branch.side;
  }

  Tensor forward(const Tensor& x) {
    if (new_channels_ == 0) {
      return branch_->forward(x) + x;
    }
    const Tensor kept = x.slice(2, 0, {}, stride_).slice(3, 0, {}, stride_);
    return branch_->forward(x) + at::pad(kept, {0, 0, 0, 0, 0, new_channels_});
  }

 private:
  int64_t stride_;
  int64_t new_channels_;
  nn::Sequential branch_;
};

void lenet7(Builder& net) {
  for (const int64_t filters : {16, 32, 64, 128}) {
    net.convolution(filters, 5);
    net.activation();
    net.pooling();
  }
  net.flatten();
  net.fully_connected(120);
  net.fully_connected(84);
}

void vgg16(Builder& net) {
  for (const auto& [filters, depth] : {std::pair{64, 2}, {128, 2}, {256, 3}, {512, 3}, {512, 3}}) {
    for (int i = 0; i < depth; ++i) {
      net.normalised_convolution(filters);
      net.activation();
    }
    net.pooling();
  }
  net.flatten();
  for (int i = 0; i < 2; ++i) {
    net.fully_connected(4096);
    net.layers->push_back(nn::Dropout(0.5));
  }
}

void resnet31(Builder& net) {
  for (const int64_t filters : {16, 32, 64}) {
    for (int i = 0; i < 5; ++i) {
      const int64_t stride = filters > 16 && i == 0 ? 2 : 1;
      net.layers->push_back(std::make_shared<ResidualBlock>(net, filters, stride));
      net.activation();
    }
  }
  net.layers->push_back(nn::AdaptiveAvgPool2d(1));
  net.side = 1;
  net.flatten();
}

}  // namespace

nn::Sequential make_network(const Settings& settings, int64_t channels, int64_t classes,
                            Probe& probe) {
  const std::map<std::string, void (*)(Builder&)> networks{
      {"lenet7", lenet7}, {"vgg16", vgg16}, {"resnet31", resnet31}};
  Builder net{settings.activation, probe, channels, settings.side};
  networks.at(settings.network)(net);
  net.layers->push_back(nn::Linear(net.width, classes));
  // Convolutions on the CPU are quickest with the channels last.
  for (const Tensor& weight : net.layers->parameters()) {
    if (weight.dim() == 4) {
      weight.set_data(weight.detach().to(at::MemoryFormat::ChannelsLast));
    }
  }
  return net.layers;
}

}  // namespace examples::deep
