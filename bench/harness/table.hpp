// The table on the console.
#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace bench {

/// Interleaved rows end in any order, so this prints them all at the end.
class Table : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override;
  void ReportRuns(const std::vector<Run>& runs) override;
  void Finalize() override;

 private:
  struct Line {
    std::string cell, kernel, fault;
    double best = 0, median = 0, bytes = 0, ulp = 0, scaled = 0, elements = 0;
  };
  std::map<std::int64_t, Line> lines_;
};

}  // namespace bench
