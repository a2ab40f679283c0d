#include "harness/select.hpp"

#include "harness/suites.hpp"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <regex>
#include <set>
#include <stdexcept>
#include <tuple>

namespace bench {

namespace {

using Names = std::set<std::string>;
using Options = std::map<std::string, std::vector<std::string>>;

constexpr double most_elements = 1 << 28;
constexpr std::size_t widest_range = 1000;

[[noreturn]] void refuse(const std::string& why) { throw std::invalid_argument(why); }

void define_flags(CLI::App& app, Options& options) {
  std::map<std::string, Names> known = {{"--accuracy", {"full", "fast"}},
                                        {"--input", {input_kinds.begin(), input_kinds.end()}}};
  for (const auto& suite : suites()) known["--suite"].insert(suite.first);
  for (const Kernel& kernel : kernels()) known["--kernel"].insert(kernel.name);
  for (const Operation& operation : operations()) {
    known["--function"].insert(operation.key.function);
    known["--call"].insert(operation.key.call);
    known["--type"].insert(operation.key.type);
  }
  const std::pair<const char*, const char*> flags[] = {
      {"--suite", "The sets of rows to run"},
      {"--function", "Keep only these functions"},
      {"--call", "Keep only these calls"},
      {"--type", "Keep only these types"},
      {"--kernel", "Keep only these kernels"},
      {"--accuracy", "Time these of actfn's tiers"},
      {"--size", "Sizes to use for elementwise functions, such as 100 or 1-300"},
      {"--shape", "OUTERxLENGTHxINNER to use for the softmax family, such as 64x1-300x1"},
      {"--input", "Kinds of input to use"}};
  for (const auto& [flag, help] : flags) {
    CLI::Option* option = app.add_option(flag, options[flag], help)->delimiter(',');
    if (known.count(flag) != 0) option->check(CLI::IsMember(known[flag]));
  }
}

std::vector<Shape> parse_shapes(const std::vector<std::string>& values, bool sliced) {
  const std::string number = "([1-9][0-9]{0,8})";
  const std::regex form(number + 'x' + number + "(?:-" + number + ")?x" + number);
  std::vector<Shape> shapes;
  for (const std::string& value : values) {
    const std::string what = (sliced ? "--shape '" : "--size '") + value + "' ";
    const std::string text = sliced ? value : "1x" + value + "x1";
    std::smatch parts;
    if (!std::regex_match(text, parts, form)) {
      refuse(what + "is not of the form " + (sliced ? "64x10x1 or 64x1-300x1" : "100 or 1-300"));
    }
    const std::size_t outer = std::stoul(parts[1]);
    const std::size_t first = std::stoul(parts[2]);
    const std::size_t last = parts[3].matched ? std::stoul(parts[3]) : first;
    const std::size_t inner = std::stoul(parts[4]);
    if (last < first || last - first >= widest_range) {
      refuse(what + "must rise through at most " + std::to_string(widest_range) + " lengths");
    }
    if (static_cast<double>(outer * last) * static_cast<double>(inner) > most_elements) {
      refuse(what + "has more than 2^28 elements");
    }
    for (std::size_t n = first; n <= last; ++n) shapes.push_back({outer, n, inner});
  }
  return shapes;
}

std::vector<Grid> grids_of(Options options) {
  if (options["--suite"].empty()) options["--suite"] = {"default"};
  const std::vector<Shape> sizes = parse_shapes(options["--size"], false);
  const std::vector<Shape> shapes = parse_shapes(options["--shape"], true);
  std::vector<Grid> grids;
  auto all = suites();
  for (const std::string& suite : options["--suite"]) {
    for (Grid grid : all[suite]) {
      if (!sizes.empty() || !shapes.empty()) grid.shapes = grid.sliced ? shapes : sizes;
      if (!options["--input"].empty()) grid.inputs = options["--input"];
      grids.push_back(grid);
    }
  }
  return grids;
}

bool passes(const Options& options, const Kernel& kernel) {
  const auto allows = [&options](const char* flag, const std::string& value) {
    const std::vector<std::string>& given = options.at(flag);
    return given.empty() || std::count(given.begin(), given.end(), value) != 0;
  };
  const char* accuracy = kernel.name == "actfn-fast" ? "fast" : "full";
  return allows("--function", kernel.key.function) && allows("--call", kernel.key.call) &&
         allows("--type", kernel.key.type) && allows("--kernel", kernel.name) &&
         (kernel.role != Role::Ours || allows("--accuracy", accuracy));
}

std::string role_and_name(const Kernel& kernel) {
  const char* const roles[] = {"ours/", "peer/", "user/"};
  return roles[static_cast<int>(kernel.role)] + kernel.name;
}

// Each kernel with its operation. A peer's kernel for a function that is not built in has none.
std::vector<std::pair<const Kernel*, const Operation*>> known_kernels() {
  std::map<std::string, const Operation*> by_key;
  for (const Operation& operation : operations()) by_key[operation.key.text()] = &operation;
  std::vector<std::pair<const Kernel*, const Operation*>> known;
  Names seen;
  for (const Kernel& kernel : kernels()) {
    const std::string key = kernel.key.text();
    std::string who = "kernel '" + kernel.name;
    who += "' for " + key;
    if (!seen.insert(key + role_and_name(kernel)).second) refuse(who + " is added twice");
    if (by_key.count(key) != 0) {
      known.emplace_back(&kernel, by_key[key]);
    } else if (kernel.role == Role::User) {
      refuse(who + ": no such function is built; --help lists them");
    }
  }
  return known;
}

// Google Benchmark's rule, applied here so that an empty selection leaves --benchmark_out alone.
void keep_matches(std::vector<Row>& rows, const std::string& filter) {
  if (filter.empty() || filter == "all") return;
  const bool negated = filter[0] == '-';
  try {
    const std::regex pattern(filter.substr(negated ? 1 : 0), std::regex::extended);
    const auto fails = [&](const Row& row) {
      return std::regex_search(row.name, pattern) == negated;
    };
    rows.erase(std::remove_if(rows.begin(), rows.end(), fails), rows.end());
  } catch (const std::regex_error& error) {
    refuse("--benchmark_filter '" + filter + "' is not a regular expression: " + error.what());
  }
}

auto order_of(const Row& row) {
  const Shape& shape = row.cell.shape;
  const Key& key = row.kernel->key;
  return std::tie(row.cell.operation->sliced, key.function, key.type, row.cell.operation,
                  shape.inner, shape.length, shape.outer, row.chain, row.name);
}

}  // namespace

std::string usage() {
  CLI::App app("Times actfn beside its peers. Each flag takes a list with commas.", "actfn_bench");
  Options options;
  define_flags(app, options);
  return app.help();
}

std::vector<Row> select_rows(int argc, char** argv, const std::string& filter) {
  const auto known = known_kernels();
  CLI::App app;
  Options options;
  define_flags(app, options);
  app.parse(argc, argv);
  const bool fast = !options["--accuracy"].empty();  // naming a tier adds it to any suite
  std::vector<Row> rows;
  Names seen;
  for (const Grid& grid : grids_of(options)) {
    const std::regex keys('(' + grid.functions + ")/(" + grid.calls + ")/(" + grid.types + ')');
    const std::regex names(grid.kernels + (fast ? "|ours/actfn-fast" : ""));
    for (const auto& [kernel, operation] : known) {
      const std::string who = role_and_name(*kernel);
      if (operation->sliced != grid.sliced || !passes(options, *kernel) ||
          !std::regex_match(kernel->key.text(), keys) ||
          (kernel->role != Role::User && !std::regex_match(who, names))) {
        continue;
      }
      const std::string suffix = "/chain:" + std::to_string(grid.chain) + '/' + who;
      for (const Shape& shape : grid.shapes) {
        for (const std::string& input : grid.inputs) {
          const Cell cell{operation, shape, input};
          const Row row{cell, kernel, grid.chain, cell.text() + suffix};
          if (seen.insert(row.name).second) rows.push_back(row);
        }
      }
    }
  }
  keep_matches(rows, filter);
  std::sort(rows.begin(), rows.end(),
            [](const Row& a, const Row& b) { return order_of(a) < order_of(b); });
  return rows;
}

}  // namespace bench
