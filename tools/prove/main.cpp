// Checks every value and both derivatives against its reference: on all floats, and on samples of
// double.
#include <CLI/CLI.hpp>
#include <cstdio>
#include <regex>

#include "prove/functions.hpp"
#include "prove/monotonicity.hpp"
#include "support/sample_inputs.hpp"

std::vector<prove::Build>& prove::get_builds() {
  static std::vector<Build> all;
  return all;
}

namespace {

constexpr std::size_t block_size = 1024;

struct Options {
  std::string filter;
  std::uint64_t stride = 1;
  std::size_t samples = 6'000'000;
};

/// Checks one function on every instruction set, so that the reference is computed once for all of
/// them.
template <class S, class Wide>
class FunctionCheck {
  using Functions = std::vector<test::TestedFunction<S, Wide>> prove::Build::*;

 public:
  FunctionCheck(Functions functions, std::size_t index) : statistics_(prove::get_builds().size()) {
    for (const prove::Build& build : prove::get_builds())
      functions_.push_back(&(build.*functions)[index]);
    if (prove::is_monotonic(*functions_[0])) violations_.resize(functions_.size());
  }

  bool is_monotonic() const { return !violations_.empty(); }

  std::string get_name() const {
    return functions_[0]->get_name() + (sizeof(S) == 4 ? " float" : " double");
  }

  void add(const S* x, std::size_t n) {
    functions_[0]->compute_reference(x, expected_.data(), n);
    if (is_monotonic()) neighbours_.compute_inputs(x, n);
    for (std::size_t k = 0; k < functions_.size(); ++k) {
      functions_[k]->compute(x, actual_.data(), n);
      if (is_monotonic())
        neighbours_.record_violations(*functions_[k], x, actual_.data(), expected_.data(),
                                      violations_[k]);
      // In the tails, most blocks have the same bits on every set, and need no second check.
      const bool repeats = k > 0 && last_block_passed_ &&
                           std::memcmp(actual_.data(), last_actual_.data(), n * sizeof(S)) == 0;
      if (repeats && statistics_[k].max_error >= last_block_error_) continue;
      test::ErrorStatistics<S, Wide> block;
      block.add(*functions_[k], x, actual_.data(), expected_.data(), n);
      statistics_[k].merge(block);
      last_block_passed_ = block.failure_count == 0;
      last_block_error_ = block.max_error;
      last_actual_.swap(actual_);
    }
  }

  /// Prints a row of the table, and returns whether the bound held.
  bool report() const {
    std::printf("| %s |", get_name().c_str());
    bool is_within_bound = true;
    for (const auto& statistics : statistics_) {
      if (statistics.failure_count != 0) {
        is_within_bound = false;
        std::printf(" FAILS on %zu, first at %.17Lg: actual %.17Lg, expected %.17Lg |",
                    statistics.failure_count, static_cast<long double>(statistics.failing_input),
                    static_cast<long double>(statistics.failing_actual),
                    static_cast<long double>(statistics.failing_expected));
      } else {
        print_cell(statistics.max_error, statistics.max_error_input);
      }
    }
    std::printf("\n");
    std::fflush(stdout);
    return is_within_bound;
  }

  void report_violations() const {
    if (!is_monotonic()) return;
    std::printf("| %s |", get_name().c_str());
    for (const auto& violation : violations_) print_cell(violation.size, violation.input);
    std::printf("\n");
  }

 private:
  void print_cell(double size, Wide input) const {
    if (size == 0) {
      std::printf(" 0 |");
    } else {
      std::printf(functions_[0]->has_fast_bound() ? " %.1e at %.*g |" : " %.2f at %.*g |", size,
                  std::numeric_limits<S>::max_digits10, static_cast<double>(input));
    }
  }

  std::vector<const test::TestedFunction<S, Wide>*> functions_;
  std::vector<test::ErrorStatistics<S, Wide>> statistics_;
  std::vector<prove::Violation<S>> violations_;
  prove::Neighbours<S, Wide> neighbours_;
  std::vector<Wide> expected_ = std::vector<Wide>(block_size);
  std::vector<S> actual_ = std::vector<S>(block_size);
  std::vector<S> last_actual_ = std::vector<S>(block_size);
  bool last_block_passed_ = false;
  double last_block_error_ = 0;
};

template <class S, class Wide>
void add_all(FunctionCheck<S, Wide>& check, const std::vector<S>& inputs) {
  for (std::size_t i = 0; i < inputs.size(); i += block_size) {
    check.add(inputs.data() + i, std::min(block_size, inputs.size() - i));
  }
}

void check_all_floats(FunctionCheck<float, double>& check, std::uint64_t stride) {
  constexpr std::uint64_t all = std::uint64_t{1} << 32;
  std::vector<float> x(block_size);
  for (std::uint64_t first = 0, block = 0; first < all; first += stride * block_size, ++block) {
    const std::size_t n = std::min<std::uint64_t>(block_size, (all - first + stride - 1) / stride);
    for (std::size_t i = 0; i < n; ++i) {
      const auto bits = static_cast<std::uint32_t>(first + i * stride);
      std::memcpy(&x[i], &bits, sizeof bits);
    }
    check.add(x.data(), n);
    if (block % 65536 == 65535) {
      std::fprintf(stderr, "%-40s %3d%%\r", check.get_name().c_str(),
                   static_cast<int>(100 * first / all));
    }
  }
}

template <class S>
std::vector<S> make_special_inputs() {
  using Limits = std::numeric_limits<S>;
  std::vector<S> inputs = test::sample_around_thresholds<S>(64);
  inputs.insert(inputs.end(), {Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()});
  return inputs;
}

int run(const Options& options) {
  const std::regex filter(options.filter);
  std::vector<FunctionCheck<float, double>> floats;
  std::vector<FunctionCheck<double, long double>> doubles;
  for (std::size_t i = 0; i < prove::get_builds()[0].floats.size(); ++i) {
    if (FunctionCheck t(&prove::Build::floats, i); std::regex_search(t.get_name(), filter))
      floats.push_back(t);
    if (FunctionCheck t(&prove::Build::doubles, i); std::regex_search(t.get_name(), filter))
      doubles.push_back(t);
  }
  if (floats.empty() && doubles.empty()) {
    throw std::invalid_argument("the filter matches nothing; names are like \"Tanh value float\"");
  }
  std::string sets;
  std::string rule = "|---|";
  for (const prove::Build& build : prove::get_builds()) {
    sets += std::string(" ") + build.instruction_set + " |";
    rule += "---|";
  }
  std::printf("| function |%s\n%s\n", sets.c_str(), rule.c_str());

  std::size_t failed = 0;
  for (auto& check : floats) {
    add_all(check, make_special_inputs<float>());
    check_all_floats(check, options.stride);
    failed += check.report() ? 0U : 1U;
  }
  for (auto& check : doubles) {
    add_all(check, make_special_inputs<double>());
    constexpr std::size_t batch = 60'000;
    for (std::size_t done = 0; done < options.samples; done += batch) {
      add_all(check,
              test::sample_finite_values<double>(std::min(batch, options.samples - done), done));
    }
    failed += check.report() ? 0U : 1U;
  }
  const auto is_monotonic = [](const auto& check) { return check.is_monotonic(); };
  if (std::any_of(floats.begin(), floats.end(), is_monotonic) ||
      std::any_of(doubles.begin(), doubles.end(), is_monotonic)) {
    std::printf("\n| largest monotonicity violation |%s\n%s\n", sets.c_str(), rule.c_str());
    for (const auto& check : floats) check.report_violations();
    for (const auto& check : doubles) check.report_violations();
  }
  std::fprintf(stderr, "%-46s\r%zu within their bounds, %zu not\n", "",
               floats.size() + doubles.size() - failed, failed);
  return failed == 0 ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  CLI::App app(
      "Prints the worst error of each function, in ULP, on each instruction set, "
      "and then the largest monotonicity violation of each non-decreasing function.");
  app.add_option("--filter", options.filter, "A regular expression, such as \"Gelu.*float\"");
  app.add_option("--stride", options.stride, "Take every n-th float")
      ->check(CLI::Range(1U, 1U << 30));
  app.add_option("--samples", options.samples, "Random doubles for each function")
      ->check(CLI::NonNegativeNumber);
  CLI11_PARSE(app, argc, argv);
  try {
    return run(options);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "actfn_prove: --filter \"%s\": %s\n", options.filter.c_str(),
                 error.what());
    return 2;
  }
}
