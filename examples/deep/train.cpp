#include <ATen/Parallel.h>
#include <torch/optim/sgd.h>

#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <random>
#include <stdexcept>

#include "deep/checkpoint.hpp"
#include "deep/images.hpp"
#include "deep/networks.hpp"

namespace examples::deep {
namespace {

using std::int64_t;
using torch::Tensor;
using torch::nn::Sequential;

/// Each epoch's order and each step's noise has a seed of its own, so that a checkpoint needs no
/// generator's state.
enum class Stream { Weights, Order, Noise };
void reseed(const Settings& settings, Stream stream, int64_t number) {
  std::seed_seq sequence{int64_t{settings.seed}, static_cast<int64_t>(stream), number};
  std::uint32_t seed = 0;
  sequence.generate(&seed, &seed + 1);
  torch::manual_seed(seed);
}

Tensor as_input(const Tensor& pixels) {
  return ((pixels.to(at::kFloat) / 255 - 0.5) * 4).to(at::MemoryFormat::ChannelsLast);
}

/// Shifts each image by up to an eighth of its side, and mirrors half of them.
Tensor augmented(const Tensor& pixels) {
  const int64_t side = pixels.size(3);
  const int64_t most = side / 8;
  const auto draw = [](int64_t choices) { return at::randint(choices, {}).item<int64_t>(); };
  std::vector<Tensor> images = at::pad(pixels, {most, most, most, most}).unbind();
  for (Tensor& image : images) {
    image = image.narrow(1, draw(2 * most + 1), side);
    image = image.narrow(2, draw(2 * most + 1), side);
    image = draw(2) == 0 ? image : image.flip(2);
  }
  return at::stack(images);
}

/// The images of a step, counted from 0. An epoch leaves out those that do not fill a batch.
Images batch_of(const Images& images, const Settings& settings, int64_t step) {
  const int64_t size = std::min(settings.batch, images.size());
  const int64_t steps_in_epoch = images.size() / size;
  reseed(settings, Stream::Order, step / steps_in_epoch);
  const Tensor chosen = at::randperm(images.size()).narrow(0, step % steps_in_epoch * size, size);
  reseed(settings, Stream::Noise, step);
  const Tensor pixels = images.pixels.index_select(0, chosen);
  return {settings.augment ? augmented(pixels) : pixels, images.labels.index_select(0, chosen)};
}

/// A straight rise over the first twentieth of the steps, times a cosine that falls to 0.
double rate_at(const Settings& settings, int64_t step) {
  const double progress = (static_cast<double>(step) + 0.5) / static_cast<double>(settings.steps);
  const double fall = (1 + std::cos(progress * std::acos(-1.0))) / 2;
  return double{settings.rate} * std::min(1.0, 20 * progress) * fall;
}

/// Returns the batch's loss.
double take_step(Sequential& network, Run& run, const Images& images, const Settings& settings) {
  const Images batch = batch_of(images, settings, run.step);
  run.optimiser.param_groups()[0].options().set_lr(rate_at(settings, run.step++));
  run.optimiser.zero_grad();
  const Tensor loss =
      at::cross_entropy_loss(network->forward(as_input(batch.pixels)), batch.labels);
  if (!std::isfinite(loss.item<double>())) {
    throw std::runtime_error(c10::str("training diverged at step ", run.step, "; lower --rate"));
  }
  loss.backward();
  run.optimiser.step();
  return loss.item<double>();
}

double accuracy(Sequential& network, const Images& images, int64_t batch) {
  const torch::NoGradGuard no_gradients;
  network->eval();
  std::vector<Tensor> answers;
  for (const Tensor& pixels : images.pixels.split(batch)) {
    answers.push_back(network->forward(as_input(pixels)).argmax(1));
  }
  return 100 * at::cat(answers).eq(images.labels).to(at::kDouble).mean().item<double>();
}

std::map<std::string, std::string> get_checkpoint_options(const Settings& settings) {
  return {{"network", settings.network},       {"activation", settings.activation.text},
          {"size", c10::str(settings.side)},   {"augment", settings.augment ? "on" : "off"},
          {"batch", c10::str(settings.batch)}, {"rate", c10::str(settings.rate)},
          {"decay", c10::str(settings.decay)}, {"seed", c10::str(settings.seed)}};
}

/// Loads the checkpoint, or saves a first one, which finds a bad path before any time is spent.
void open_checkpoint(Run& run, const Settings& settings) {
  const std::string& file = settings.checkpoint;
  if (std::filesystem::exists(file) != settings.resume) {
    throw std::runtime_error(file + (settings.resume ? ": there is no checkpoint to resume from"
                                                     : ": exists; add --resume, or remove it"));
  }
  if (!settings.resume) {
    return save_checkpoint(run, file);
  }
  load_checkpoint(run, file);
  if (run.step > settings.steps) {
    throw std::runtime_error(c10::str(file, ": is at step ", run.step, ", beyond --steps"));
  }
}

}  // namespace

void train(const Settings& settings) {
  if (settings.threads > 0) {
    at::set_num_threads(settings.threads);
  }
  const Data data = load_data(settings.data, settings.side);
  if (!data.skipped.empty()) {
    std::fprintf(stderr, "skipped %zu that are not named as images, such as %s\n",
                 data.skipped.size(), data.skipped[0].string().c_str());
  }

  reseed(settings, Stream::Weights, 0);
  Probe probe;
  const auto classes = static_cast<int64_t>(data.classes.size());
  Sequential network = make_network(settings, data.train.pixels.size(1), classes, probe);
  if (settings.activation.peak == ActivationChoice::Peak::FromSamples) {
    const torch::NoGradGuard no_gradients;
    probe.is_sampling = true;
    const Tensor chosen = at::randperm(data.train.size()).slice(0, 0, 256);
    network->forward(as_input(data.train.pixels.index_select(0, chosen)));
    probe = {};
  }
  torch::optim::SGD optimiser(
      network->parameters(),
      torch::optim::SGDOptions(settings.rate).momentum(0.9).weight_decay(settings.decay));
  Run run{get_checkpoint_options(settings), DataFingerprint(data), *network, optimiser};
  if (!settings.checkpoint.empty()) {
    open_checkpoint(run, settings);
  }
  std::printf("%" PRId64 " training and %" PRId64 " test images of %" PRId64 " classes\n",
              data.train.size(), data.test.size(), classes);
  std::fflush(stdout);

  const int64_t first = run.step;
  const int64_t last =
      std::min(settings.steps, settings.stop_at > 0 ? settings.stop_at : INT64_MAX);
  std::clock_t ticks = 0;
  while (run.step < last) {
    const int64_t count =
        std::min(settings.report_every - run.step % settings.report_every, last - run.step);
    double loss = 0;
    ticks -= std::clock();
    for (int64_t i = 0; i < count; ++i) {
      loss += take_step(network, run, data.train, settings) / static_cast<double>(count);
    }
    ticks += std::clock();
    if (!settings.checkpoint.empty()) {
      save_checkpoint(run, settings.checkpoint);
    }
    std::printf("step %" PRId64 "/%" PRId64 "  loss %.4f\n", run.step, settings.steps, loss);
    std::fflush(stdout);
  }
  if (run.step > first) {
    std::fprintf(
        stderr, "%.3f s of processor time a step, %.1f%% of it in activations\n",
        static_cast<double>(ticks) / CLOCKS_PER_SEC / static_cast<double>(run.step - first),
        100 * static_cast<double>(probe.ticks) / static_cast<double>(ticks));
  }
  if (run.step == settings.steps) {
    std::printf("test accuracy in percent: %.2f\n", accuracy(network, data.test, settings.batch));
  }
}

}  // namespace examples::deep
