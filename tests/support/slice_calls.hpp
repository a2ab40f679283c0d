// Type-erased calls of the softmax family on float buffers.
#pragma once

#include "support/slices.hpp"

namespace test {

/// A call that writes one output for each element, as call(x, dy, output, shape).
using SliceCall = std::function<void(const float*, const float*, float*, const actfn::Slices&)>;

/// Softmax, LogSoftmax and Hardmax forward, then Softmax and LogSoftmax backward.
inline const std::vector<SliceCall>& get_slice_calls() {
  using namespace actfn;
  static const std::vector<SliceCall> all_calls = {
      [](auto x, auto, auto output, auto shape) { Softmax<>().forward(x, output, shape); },
      [](auto x, auto, auto output, auto shape) { LogSoftmax<>(2).forward(x, output, shape); },
      [](auto x, auto, auto output, auto shape) { Hardmax<>().forward(x, output, shape); },
      [](auto x, auto dy, auto output, auto shape) { Softmax<>().backward(x, dy, output, shape); },
      [](auto x, auto dy, auto output, auto shape) {
        LogSoftmax<>().backward(x, dy, output, shape);
      }};
  return all_calls;
}

/// Returns the output. Elements that the call does not write are -77.
inline Floats run_slice_call(const SliceCall& call, const Floats& x, const Floats& dy,
                             const actfn::Slices& shape) {
  Floats output(x.size(), -77);
  call(x.data(), dy.data(), output.data(), shape);
  return output;
}

}  // namespace test
