// Registers the chosen rows with Google Benchmark and runs them.
#include "build.hpp"
#include "harness/check.hpp"
#include "harness/select.hpp"
#include "harness/table.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

#include <algorithm>
#include <iostream>
#include <memory>
#include <optional>
#include <stdexcept>

namespace bench {
namespace {

constexpr std::size_t small = 4096;
// From this size on, one call is a whole repetition and nothing is left in cache to warm.
constexpr std::size_t large = std::size_t{1} << 23;

bool wrong_output = false;  // from any kernel but a peer's

class Timing {
 public:
  explicit Timing(const Row& row) : row_(row) {
    Job<void> job = job_for(row.cell);
    first_ = row.kernel->prepare(job);
    if (row.chain == 1) return;
    for (Run& later : later_) {
      job.x = job.y;
      std::swap(job.y, job.z);
      later = row.kernel->prepare(job);
    }
  }

  bool is_supported() const { return static_cast<bool>(first_); }

  void operator()(benchmark::State& state) {
    const Kernel& kernel = *row_.kernel;
    const std::size_t n = size_of(row_.cell.shape);
#ifdef _OPENMP
    omp_set_num_threads(kernel.threads);
#endif
    state.SetLabel(kernel.name);
    if (!verdict_) verdict_ = check(row_.cell, kernel, first_);
    if (!verdict_->fault.empty()) {
      wrong_output |= kernel.role != Role::Peer;
      state.SkipWithError(verdict_->fault);
      return;
    }
    // A call of a few nanoseconds is slowed if its own arguments share an offset in the page with
    // its output. A fresh copy for each repetition keeps that luck out of the best one.
    const Run& first = n < small ? *copies_.emplace_back(std::make_shared<Run>(first_)) : first_;
    if (n < large) run_chain(first);
    if (row_.chain == 1) {
      for ([[maybe_unused]] auto iteration : state) first();
    } else {
      for ([[maybe_unused]] auto iteration : state) run_chain(first);
    }
    const auto items = state.iterations() * row_.chain * static_cast<std::int64_t>(n);
    const auto bytes = static_cast<std::int64_t>(format_of(kernel.key.type).bytes);
    state.SetItemsProcessed(items);
    state.SetBytesProcessed(items * bytes * row_.cell.operation->arrays);
    state.counters["elements"] = static_cast<double>(n);
    state.counters["ulp"] = verdict_->error.ulp;
    state.counters["scaled_error"] = verdict_->error.scaled;
  }

 private:
  void run_chain(const Run& first) const {
    first();
    for (int i = 1; i < row_.chain; ++i) later_[(i - 1) % 2]();
  }

  Row row_;
  Run first_;     // x to y
  Run later_[2];  // y to z, and z to y
  std::vector<std::shared_ptr<Run>> copies_;
  std::optional<Verdict> verdict_;
};

double largest(const std::vector<double>& values) {
  return *std::max_element(values.begin(), values.end());
}

void print_help() {
  std::cout << usage() << "\nGoogle Benchmark's flags:\n";
  benchmark::PrintDefaultHelp();
}

int run(const std::vector<std::string>& given) {
  const auto is_given = [&given](const char* flag) {
    return std::any_of(given.begin(), given.end(),
                       [flag](const std::string& word) { return word.rfind(flag, 0) == 0; });
  };
  Registrar::run_all();

  // Of two settings of a flag the later one wins.
  std::vector<std::string> words = {
      given[0], "--benchmark_min_time=0.001s", "--benchmark_repetitions=9",
      "--benchmark_enable_random_interleaving=true", "--benchmark_report_aggregates_only=true"};
  words.insert(words.end(), given.begin() + 1, given.end());
  std::vector<char*> arguments;
  arguments.reserve(words.size());
  for (std::string& word : words) arguments.push_back(word.data());
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data(), print_help);

  describe("cpu", build::cpu);
  describe("compiler", build::compiler);
  describe("flags", build::flags);

  bool any = false;
  for (const Row& row : select_rows(count, arguments.data(), benchmark::GetBenchmarkFilter())) {
    const Timing timing(row);
    if (!timing.is_supported()) continue;
    any = true;
    auto* entry = benchmark::RegisterBenchmark(row.name, timing);
    entry->ComputeStatistics("max", largest);
    if (row.kernel->threads > 1) entry->UseRealTime();
    if (size_of(row.cell.shape) >= large && !is_given("--benchmark_repetitions")) {
      entry->Repetitions(3);
    }
  }
  if (!any) throw std::invalid_argument("these filters together match nothing; try --suite=all");

  Table table;
  benchmark::RunSpecifiedBenchmarks(is_given("--benchmark_format") ? nullptr : &table, ".");
  benchmark::Shutdown();
  if (wrong_output) throw std::runtime_error("a kernel gave wrong output and was not timed");
  return 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    return bench::run({argv, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "actfn_bench: " << error.what() << '\n';
    return 1;
  }
}
