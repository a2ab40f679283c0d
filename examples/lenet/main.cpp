// Trains LeNet with ReLU, SPTLU or one of their relatives. docs/sptlu.md has the results.
#include <CLI/CLI.hpp>

#include "common/program.hpp"
#include "lenet/options.hpp"
#include "lenet/train.hpp"

int main(int argc, char** argv) {
  examples::Settings settings;
  CLI::App app("Trains LeNet on Fashion-MNIST or MNIST and prints its test accuracy.");
  app.option_defaults()->always_capture_default();

  examples::add_activation(app, settings.activation);
  app.add_option("--epochs", settings.epochs, "Passes over the training images")
      ->check(CLI::Range(1, 10'000));
  app.add_option("--seed", settings.seed, "Fixes the initial weights and the order of the images")
      ->check(CLI::Number);
  app.add_flag("--validate", settings.validate,
               "Hold out the last sixth of the training images and score those instead");

  examples::add_fraction(app, "--rate", settings.rate,
                         "Adam's first learning rate; it falls to 0 along a cosine");
  examples::add_fraction(app, "--decay", settings.decay, "Decoupled weight decay");
  examples::add_fraction(app, "--threshold-rate", settings.threshold_rate,
                         "The first rate of learned thresholds");

  return examples::run(app, argc, argv, [&](const examples::Dataset& data) {
    examples::train_lenet(settings, data);
  });
}
