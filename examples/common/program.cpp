#include "common/program.hpp"

#include <CLI/CLI.hpp>
#include <cstdio>
#include <exception>
#include <string>

namespace examples {

int run(const char* description, int argc, char** argv, const Program& program) {
  CLI::App app(description);
  return run(app, argc, argv, program);
}

int run(CLI::App& app, int argc, char** argv, const Program& program) {
  std::string directory = embedded_slice().string();
  app.add_option("--data", directory,
                 "Fashion-MNIST's or MNIST's four IDX files, gzipped or not\n"
                 "(default: the slice of Fashion-MNIST in examples/data)")
      ->type_name("DIR");
  return parse_and_run(app, argc, argv, [&] { program(load_dataset(directory)); });
}

int parse_and_run(CLI::App& app, int argc, char** argv, const std::function<void()>& program) {
  try {
    app.parse(argc, argv);
    program();
    return 0;
  } catch (const CLI::ParseError& error) {
    return app.exit(error);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}

}  // namespace examples
