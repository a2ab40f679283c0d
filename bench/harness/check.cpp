#include "harness/check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <sstream>

namespace bench {
namespace {

constexpr std::size_t probe_size = 16384;
constexpr double no_number = 1e30;  // the error of a NaN or an infinity; JSON has neither

struct Sample {
  std::size_t position;
  Real exact;
  bool cancels;
  /// The size under which errors count as absolute.
  Real unit;
};

// About `wanted` of the numbers below n: the first, the last and an even spread between them.
std::vector<std::size_t> spread(std::size_t n, std::size_t wanted) {
  std::vector<std::size_t> picked;
  const std::size_t step = n <= wanted ? 1 : (n / wanted) | 1U;
  const std::size_t end = n - std::min(n, wanted / 4 + 1);
  for (std::size_t i = 0; i < end; i += step) picked.push_back(i);
  for (std::size_t i = end; i < n; ++i) picked.push_back(i);
  return picked;
}

const std::vector<Sample>& samples_of(const Cell& cell) {
  static std::map<std::string, std::vector<Sample>> known;
  std::vector<Sample>& samples = known[cell.text()];
  if (!samples.empty()) return samples;

  const Operation& operation = *cell.operation;
  const Job<void> job = job_for(cell, false);
  const Format& format = format_of(operation.key.type);
  const auto add_samples = [&](const std::vector<std::size_t>& positions, std::size_t slice) {
    const Values x = gather(format, job.x, positions);
    const Values dy = gather(format, job.dy, positions);
    const Values exact = operation.exact_row ? operation.exact_row(x, dy, slice, cell.shape)
                                             : operation.exact(x, dy);
    Real unit = operation.exact_row ? format.smallest_normal : 1;
    for (std::size_t i = 0; operation.exact_row && i < exact.size(); ++i) {
      unit = std::max(unit, std::abs(exact[i]));
    }
    for (std::size_t i = 0; i < exact.size(); ++i) {
      samples.push_back({exact.size() < x.size() ? slice : positions[i], exact[i],
                         operation.cancels && operation.cancels(x[i]), unit});
    }
  };
  if (operation.sliced) {
    const std::size_t wanted = std::max<std::size_t>(1, 1024 / cell.shape.length);
    for (const std::size_t slice : spread(cell.shape.outer * cell.shape.inner, wanted)) {
      add_samples(slice_of(cell.shape, slice), slice);
    }
  } else {
    add_samples(spread(job.n, cell.input == probe ? job.n : 256), 0);
  }
  return samples;
}

Error error_of(const Format& format, Real got, const Sample& sample) {
  const Real size = std::abs(sample.exact);
  const double ulp = format.ulp_error(got, sample.exact);
  if (ulp == 0 || (size <= format.smallest_normal && std::abs(got) <= format.smallest_normal)) {
    return {};
  }
  if (std::isinf(ulp)) return {no_number, no_number};
  const auto scaled =
      static_cast<double>(std::abs(got - sample.exact) / std::max(sample.unit, size));
  return {std::min(sample.cancels && size < sample.unit ? scaled / format.epsilon : ulp, no_number),
          scaled};
}

Verdict compare(const Cell& cell, const Run& run) {
  const Job<void> job = job_for(cell);
  const Format& format = format_of(cell.operation->key.type);
  const std::vector<Sample>& samples = samples_of(cell);
  // The output buffer may still hold another kernel's right answer.
  for (const Sample& sample : samples) {
    format.write(job.y, sample.position, std::numeric_limits<Real>::quiet_NaN());
  }
  is_checking = true;
  run();
  is_checking = false;

  // Wide enough for any approximation in use, and for a formula that rounds at each step to half.
  const double tolerance = format.bytes > 2 ? 0.01 : 0.125;
  Verdict verdict;
  for (const Sample& sample : samples) {
    const Real got = format.read(job.y, sample.position);
    const Error error = error_of(format, got, sample);
    if (error.scaled > std::max(tolerance, verdict.error.scaled)) {
      std::ostringstream fault;
      fault << "wrong output: element " << sample.position << " is " << got << ", not "
            << sample.exact;
      verdict.fault = fault.str();
    }
    verdict.error = {std::max(verdict.error.ulp, error.ulp),
                     std::max(verdict.error.scaled, error.scaled)};
  }
  return verdict;
}

Error probe_error(const Cell& timed, const Kernel& kernel) {
  const Cell cell{timed.operation, {1, probe_size, 1}, probe};
  const Job<void> job = job_for(cell);
  if (const Run whole = kernel.prepare(job)) return compare(cell, whole).error;

  // A kernel for fixed sizes takes the probe in pieces of the size that is timed.
  const Format& format = format_of(kernel.key.type);
  const std::size_t n = timed.shape.length;
  const auto in_pieces = [&] {
    for (std::size_t i = 0; i < probe_size; i += n) {
      kernel.prepare({timed.shape, n, format.at(job.x, i), format.at(job.dy, i),
                      format.at(job.y, i), job.z, job.parameters})();
    }
  };
  return compare(cell, in_pieces).error;
}

}  // namespace

Verdict check(const Cell& cell, const Kernel& kernel, const Run& run) {
  Verdict verdict = compare(cell, run);
  if (!cell.operation->sliced) {
    static std::map<const Kernel*, Error> known;
    if (known.count(&kernel) == 0) known[&kernel] = probe_error(cell, kernel);
    verdict.error = known[&kernel];
  }
  return verdict;
}

}  // namespace bench
