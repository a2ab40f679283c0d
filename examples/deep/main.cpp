// Trains the three deep networks of the SPTLU paper on LibTorch. docs/sptlu.md has the results.
#include <CLI/CLI.hpp>

#include "common/program.hpp"
#include "deep/settings.hpp"
#include "lenet/options.hpp"

int main(int argc, char** argv) {
  examples::deep::Settings settings;
  settings.data = examples::embedded_slice().string();
  CLI::App app("Trains LeNet7, VGG16 or ResNet31 and prints its test accuracy.");
  app.option_defaults()->always_capture_default();
  const CLI::Range count(1, 100'000'000);

  app.add_option("--network", settings.network)
      ->check(CLI::IsMember({"lenet7", "vgg16", "resnet31"}));
  examples::add_activation(app, settings.activation);
  app.add_option("--data", settings.data,
                 "The four IDX files; or CIFAR-10's binary batches; or 'train' and 'test', each\n"
                 "with a directory for each class; or just those class directories, of which\n"
                 "every sixth image is then for the test")
      ->type_name("DIR");
  app.add_option("--size", settings.side, "Images are resized to a square with this side")
      ->check(CLI::Range(32, 512));
  app.add_flag("--augment", settings.augment, "Shift and mirror the training images at random");

  app.add_option("--steps", settings.steps, "Steps of SGD, with momentum 0.9")->check(count);
  app.add_option("--batch", settings.batch, "Images in a step")->check(count);
  examples::add_fraction(app, "--rate", settings.rate,
                         "The highest learning rate, reached after a twentieth of the steps");
  examples::add_fraction(app, "--decay", settings.decay, "Weight decay");
  app.add_option("--seed", settings.seed, "Fixes all that is random")->check(CLI::Number);

  app.add_option("--threads", settings.threads, "0 leaves the choice to LibTorch")
      ->check(CLI::Range(0, 1024));
  app.add_option("--report-every", settings.report_every, "Steps between lines of progress")
      ->check(count);
  auto* const checkpoint =
      app.add_option("--checkpoint", settings.checkpoint, "Save the run here at each such line")
          ->type_name("FILE");
  app.add_flag("--resume", settings.resume, "Go on from the checkpoint")->needs(checkpoint);
  app.add_option("--stop-at", settings.stop_at, "Save and stop after this step")
      ->check(count)
      ->default_str("")
      ->needs(checkpoint);

  return examples::parse_and_run(app, argc, argv, [&] { examples::deep::train(settings); });
}
