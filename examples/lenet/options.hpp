// The options that `lenet` and `deep` share.
#pragma once

#include <CLI/CLI.hpp>
#include <stdexcept>
#include <string>

#include "lenet/choice.hpp"

namespace examples {

inline void add_activation(CLI::App& app, ActivationChoice& choice) {
  const auto store = [&choice](const std::string& text) {
    try {
      choice = parse_activation(text);
    } catch (const std::invalid_argument& error) {
      throw CLI::ValidationError("--activation", error.what());
    }
  };
  app.add_option_function<std::string>("--activation", store, activation_help)->default_str("relu");
}

inline void add_fraction(CLI::App& app, const std::string& name, float& value,
                         const std::string& help) {
  const auto store = [name, &value](float given) {
    const bool in_range = given >= 0 && given <= 1;  // CLI::Range lets NaN through.
    if (!in_range) {
      throw CLI::ValidationError(name, "must lie between 0 and 1");
    }
    value = given;
  };
  app.add_option_function<float>(name, store, help)->check(CLI::Number)->default_val(value);
}

}  // namespace examples
