// What the examples that train share: `--data`, `--help` and error reporting.
#pragma once

#include <functional>

#include "common/dataset.hpp"

namespace CLI {
class App;
}

namespace examples {

using Program = std::function<void(const Dataset&)>;

/// Parses the command line, loads the images and runs `program`. Returns the exit status.
int run(const char* description, int argc, char** argv, const Program& program);

/// The same, for a program that has put options of its own in `app`.
int run(CLI::App& app, int argc, char** argv, const Program& program);

/// The same, for one that loads its own images.
int parse_and_run(CLI::App& app, int argc, char** argv, const std::function<void()>& program);

}  // namespace examples
