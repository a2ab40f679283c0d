// Plain xsimd, a loop over the std:: functions, and memcpy.
#include "peers/loops.hpp"

#include <cstring>

namespace bench {
namespace {

template <class T>
struct XsimdMath : XsimdMathBase<XsimdMath<T>, T> {};

template <class T>
struct StdMath : XsimdMathBase<StdMath<T>, T> {
  static T tanh(T x) { return StdMath::tanh_by_exp(x); }
};

template <class T>
void add_plain() {
  all_formulas(elementwise_loops<XsimdMath<T>, xsimd::batch<T>, T>("xsimd"));
  add_loops_by_exp<XsimdMath<T>, T>("xsimd");
  softplus_by_log1p(elementwise_loops<XsimdMath<T>, xsimd::batch<T>, T>("xsimd-log1p"));
  all_formulas(elementwise_loops<StdMath<T>, T, T>("std"));
  add_softmax_loops<XsimdMath<T>, xsimd::batch<T>, T>("xsimd");
  add_softmax_loops<XsimdMath<T>, T, T>("std");
  add<T>(Role::Peer, "memcpy", "Identity", forward,
         [](const Job<T>& job) { std::memcpy(job.y, job.x, job.n * sizeof(T)); });
}

const Registrar registrar([] {
  add_plain<float>();
  add_plain<double>();
});

}  // namespace
}  // namespace bench
