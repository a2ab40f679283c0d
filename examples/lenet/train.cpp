#include "lenet/train.hpp"

#include <cmath>
#include <cstdio>
#include <ctime>
#include <stdexcept>

#include "lenet/network.hpp"

namespace examples {
namespace {

constexpr Eigen::Index batch_size = 64;
constexpr Eigen::Index sample_size = 256;

/// One pass over the images, with both rates falling to 0 along a cosine. Returns the mean loss.
double train_epoch(LeNet<float>& network, const Images& images, const Settings& settings, int epoch,
                   std::mt19937& random) {
  double loss = 0;
  double seen = 0;
  const auto count = static_cast<double>(images.size());
  for (const Indices& group : images.groups(batch_size, &random)) {
    const Batch batch = images.batch(group);
    const auto size = static_cast<double>(group.size());
    loss += size * static_cast<double>(network.loss_and_gradients(batch.images, batch.labels));
    if (!std::isfinite(loss)) {
      throw std::runtime_error("training diverged; lower --rate or --decay");
    }
    const double progress = (epoch + seen / count) / settings.epochs;
    const auto scale = static_cast<float>(1 + std::cos(progress * std::acos(-1.0))) / 2;
    network.step(scale * settings.rate, settings.decay, scale * settings.threshold_rate);
    seen += size;
  }
  return loss / count;
}

double accuracy(LeNet<float>& network, const Images& images) {
  Eigen::Index correct = 0;
  for (const Indices& group : images.groups(batch_size)) {
    const Batch batch = images.batch(group);
    correct += count_correct(network.forward(batch.images), batch.labels);
  }
  return percent(correct, images.size());
}

/// Each hidden layer's share of zero activations on `images`, and its thresholds.
void print_layers(LeNet<float>& network, const Images& images) {
  Indices zeros(network.hidden.size());
  for (const Indices& group : images.groups(batch_size)) {
    network.forward(images.batch(group).images);
    for (std::size_t i = 0; i < zeros.size(); ++i) {
      zeros[i] += (network.hidden[i].activations.array() == 0).count();
    }
  }
  for (std::size_t i = 0; i < zeros.size(); ++i) {
    const auto& layer = network.hidden[i];
    std::printf("layer %zu  zeros %.1f%%", i + 1,
                percent(zeros[i], images.size() * layer.activations.cols()));
    if (layer.nonlinearity.has_peak()) {
      const auto [alpha, beta, gamma] = layer.nonlinearity.thresholds();
      std::printf("  thresholds %.4g,%.4g,%.4g", double{alpha}, double{beta}, double{gamma});
    }
    std::printf("\n");
  }
}

}  // namespace

void train_lenet(const Settings& settings, Dataset data) {
  if (settings.validate) {
    if (data.train.size() < 6) {
      throw std::runtime_error("--validate needs at least 6 training images");
    }
    data.test = data.train.split_off(data.train.size() / 6);
  }
  const char* scored = settings.validate ? "validation" : "test";
  std::printf("%td training and %td %s images\n", data.train.size(), data.test.size(), scored);

  std::mt19937 random(settings.seed);
  LeNet<float> network(settings.activation, lenet_widths, random);
  network.forward(data.train.batch(data.train.groups(sample_size).front()).images, true);

  double score = 0;
  std::clock_t training_ticks = 0;
  std::clock_t activation_ticks = 0;
  for (int epoch = 0; epoch < settings.epochs; ++epoch) {
    network.activation_ticks = 0;
    const std::clock_t start = std::clock();
    const double loss = train_epoch(network, data.train, settings, epoch, random);
    training_ticks += std::clock() - start;
    activation_ticks += network.activation_ticks;
    score = accuracy(network, data.test);
    std::printf("epoch %d/%d  loss %.4f  %s %.2f%%\n", epoch + 1, settings.epochs, loss, scored,
                score);
    std::fflush(stdout);
  }
  std::fprintf(stderr, "%.2f s of processor time an epoch, %.1f%% of it in activations (%s)\n",
               static_cast<double>(training_ticks) / CLOCKS_PER_SEC / settings.epochs,
               percent(activation_ticks, training_ticks), actfn::instruction_set());
  print_layers(network, data.test);
  std::printf("%s accuracy in percent: %.2f\n", scored, score);
}

}  // namespace examples
