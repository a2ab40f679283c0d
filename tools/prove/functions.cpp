#include "prove/functions.hpp"

#include "support/functor_list.hpp"

namespace {

template <class Function, class T>
std::vector<Function> make_functions() {
  std::vector<Function> functions;
  test::for_each_functor_in_both_tiers<T>(
      [&](const auto&... entry) { test::append_functions(functions, entry...); });
  return functions;
}

const prove::Build& build = prove::get_builds().emplace_back(
    prove::Build{actfn::instruction_set(), make_functions<prove::FloatFunction, float>(),
                 make_functions<prove::DoubleFunction, double>()});

}  // namespace
