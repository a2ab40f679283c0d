// Runs the part for each instruction set named on the command line.
#include <cstdio>
#include <string>
#include <vector>

const char* run_sse2(const float* x, float* y, std::size_t n);
const char* run_avx2(const float* x, float* y, std::size_t n);
const char* run_avx512(const float* x, float* y, std::size_t n);

int main(int argc, char** argv) {
  constexpr std::size_t n = 202;
  const std::vector<float> x(n, 3);
  const float expected[] = {0.95257413F, 0.5F, 0.5F};
  int failure_count = argc > 1 ? 0 : 1;
  for (int i = 1; i < argc; ++i) {
    const std::string set = argv[i];
    const auto run = set == "sse2" ? run_sse2 : set == "avx2" ? run_avx2 : run_avx512;
    std::vector<float> y(3 * n);
    const char* actual_set = run(x.data(), y.data(), n);
    bool is_correct = set == actual_set;
    for (std::size_t k = 0; k < y.size(); ++k) {
      is_correct = is_correct && y[k] > expected[k / n] - 3e-7F && y[k] < expected[k / n] + 3e-7F;
    }
    std::printf("%s ran as %s: %s\n", set.c_str(), actual_set, is_correct ? "passed" : "FAILED");
    failure_count += is_correct ? 0 : 1;
  }
  return failure_count;
}
