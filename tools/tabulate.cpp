// Prints the catalogue for figures.py, one functor a line with tabs between the fields: metadata,
// then its own output from -7 to 7, as a list of values and a list of derivatives. Softmax is last.
#include <cstdio>

#include "support/functor_list.hpp"

namespace {

template <class Parameters, class Value, class Derivative>
void print(const test::FunctionMetadata& metadata, const Parameters& parameters, const Value& value,
           const Derivative& derivative) {
  for (const char* text : {metadata.label, metadata.formula, metadata.derivative, metadata.at_kinks,
                           metadata.pytorch, metadata.onnx}) {
    std::printf("%s\t", text);
  }
  const test::ErrorBound& bound = metadata.bound;
  std::printf("%g\t%g\t%g\t%g\t%s\t", metadata.range.low, metadata.range.high, bound.value,
              bound.derivative,
              bound.exponent       ? " + 4 abs(u)"
              : bound.largest_term ? " of the largest term"
                                   : "");
  for (const double parameter : parameters) std::printf("%.4g ", parameter);
  std::printf("\t");
  for (int i = -700; i <= 700; ++i) std::printf("%.6g ", value(i / 100.0));
  std::printf("\t");
  for (int i = -700; i <= 700; ++i) std::printf("%.6g ", derivative(i / 100.0));
  std::printf("\n");
}

}  // namespace

int main() {
  test::for_each_functor<double>(
      [](const auto& f, const auto&, const test::FunctionMetadata& metadata) {
        print(metadata, f.parameters(), f, [&](double x) { return f.derivative(x); });
      });
  const actfn::Softmax<double> softmax;
  print(
      {"Softmax(x, 0, 1), first entry", "", "", "", "", ""}, std::array<double, 0>(),
      [&](double x) { return softmax(Eigen::Vector3d(x, 0, 1)).eval()(0); },
      [&](double x) { return softmax.derivative(Eigen::Vector3d(x, 0, 1))(0, 0); });
}
