// A user's operation for `transform`, which dispatch.sh modifies and lists.
#pragma once

#include <actfn/actfn.hpp>
#include <iostream>
#include <vector>

namespace my {

struct Scale {
  float factor = 3;

  template <class V>
  V operator()(V x) const {
    return factor * actfn::Sigmoid<float>()(x);
  }
};

}  // namespace my
