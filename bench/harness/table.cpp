#include "harness/table.hpp"

#include <algorithm>
#include <cstdio>
#include <iostream>

namespace bench {

bool Table::ReportContext(const Context& context) {
  PrintBasicContext(&std::cout, context);
  std::cout << std::endl;
  return true;
}

void Table::ReportRuns(const std::vector<Run>& runs) {
  for (const Run& run : runs) {
    Line& line = lines_[run.family_index];
    const std::string& name = run.run_name.function_name;
    line.kernel = run.report_label;
    line.cell = name.substr(0, name.rfind('/', name.size() - line.kernel.size() - 2));
    line.fault = run.skip_message;
    if (!line.fault.empty()) continue;
    const double rate = run.counters.at("items_per_second");
    if (run.aggregate_name == "median") line.median = rate;
    if ((run.aggregate_name.empty() || run.aggregate_name == "max") && rate > line.best) {
      line.best = rate;
      line.bytes = run.counters.at("bytes_per_second");
      line.ulp = run.counters.at("ulp");
      line.scaled = run.counters.at("scaled_error");
      line.elements = run.counters.at("elements");
    }
  }
}

void Table::Finalize() {
  int width = 0;
  for (const auto& [index, line] : lines_) {
    width = std::max(width, static_cast<int>(line.kernel.size()));
  }
  std::printf("  %-*s %9s %8s %11s %7s %10s %12s\n", width, "", "Gelem/s", "GB/s", "ns/call",
              "spread", "worst ULP", "scaled error");
  std::string cell;
  for (const auto& [index, line] : lines_) {
    if (line.cell != cell) std::printf("%s\n", line.cell.c_str());
    cell = line.cell;
    std::printf("  %-*s ", width, line.kernel.c_str());
    if (!line.fault.empty()) {
      std::printf("not timed, %s\n", line.fault.c_str());
      continue;
    }
    const double spread = line.median > 0 ? line.best / line.median - 1 : 0;
    std::printf("%9.3f %8.1f %11.1f %6.1f%% %10.3g %12.1e\n", line.best / 1e9, line.bytes / 1e9,
                line.elements / line.best * 1e9, 100 * spread, line.ulp, line.scaled);
  }
}

}  // namespace bench
