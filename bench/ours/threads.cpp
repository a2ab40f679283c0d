// Two threads. This file alone is compiled with ACTFN_USE_OPENMP.
#include "ours/common.hpp"
#include "support/functor_list.hpp"

namespace bench {
namespace {

const Registrar registrar([] {
  const std::size_t first = kernels().size();
  const auto visit = [](auto f, auto, const char* label) {
    constexpr const char* name = decltype(f)::name;
    if constexpr (is_built(name) && is_listed("Sigmoid,Gelu", name)) {
      add_raw("actfn-2-threads", f, label);
    }
  };
  test::for_each_labelled_functor<float>(visit);
  test::for_each_labelled_functor<double>(visit);
  for (std::size_t i = first; i < kernels().size(); ++i) kernels()[i].threads = 2;
});

}  // namespace
}  // namespace bench
