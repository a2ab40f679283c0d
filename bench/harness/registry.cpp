#include "harness/registry.hpp"

#include <benchmark/benchmark.h>

#include <utility>

namespace bench {
namespace {

std::vector<void (*)()>& registrars() {
  static std::vector<void (*)()> all;
  return all;
}

}  // namespace

std::size_t columns_of(std::size_t n) {
  std::size_t columns = 1;
  for (std::size_t c = 2; c * c <= n; ++c) {
    if (n % c == 0) columns = c;
  }
  return columns;
}

std::vector<Operation>& operations() {
  static std::vector<Operation> all;
  return all;
}

std::vector<Kernel>& kernels() {
  static std::vector<Kernel> all;
  return all;
}

void describe(const std::string& subject, const std::string& text) {
  benchmark::AddCustomContext(subject, text);
}

void add_kernel(Role role, const std::string& name, const std::string& function, const char* call,
                const char* type, std::function<Run(const Job<void>&)> prepare) {
  kernels().push_back({role, name, {function, call, type}, std::move(prepare)});
}

Registrar::Registrar(void (*add_all)()) noexcept { registrars().push_back(add_all); }

void Registrar::run_all() {
  for (const auto add_all : registrars()) add_all();
}

}  // namespace bench
