// The buffers that all kernels share, and the inputs in them.
#pragma once

#include "harness/registry.hpp"

namespace bench {

/// An element type, known at run time.
struct Format {
  std::size_t bytes;
  double epsilon;
  Real smallest_normal;
  Real (*read)(const void* array, std::size_t i);
  void (*write)(void* array, std::size_t i, Real value);
  double (*ulp_error)(Real got, Real exact);

  const void* at(const void* array, std::size_t i) const;
  void* at(void* array, std::size_t i) const;
};

const Format& format_of(const std::string& type);

/// One operation on one shape and kind of input. Its kernels are compared with each other.
struct Cell {
  const Operation* operation = nullptr;
  Shape shape;
  std::string input;

  std::string text() const;
};

/// How the kinds of input are spelt. bench/README.md defines them.
inline const std::vector<std::string> input_kinds = {"ordinary", "saturated", "masked",
                                                     "infinite", "tiny",      "misaligned"};

/// Not timed: the input that spans both tails, on which an elementwise kernel's error is measured.
inline constexpr const char* probe = "probe";

/// The cell's buffers, filled on first use and kept. Outputs are shared between cells. Without
/// `derive`, x is the function's own argument even if the operation takes its output.
Job<void> job_for(const Cell& cell, bool derive = true);

/// The positions of slice number `slice`.
std::vector<std::size_t> slice_of(const Shape& shape, std::size_t slice);

Values gather(const Format& format, const void* array, const std::vector<std::size_t>& positions);

}  // namespace bench
