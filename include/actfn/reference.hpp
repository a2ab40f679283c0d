// Every functor's value and derivatives as plain scalar code, for the expected values of tests.
//
// `Real` is float, double, long double, or a class such as Boost.Multiprecision's whose functions
// are found by argument-dependent lookup. A reference rounds as any code in `Real` does, so choose
// a type wider than that of the code under test. Only the standard library is needed.
#pragma once

#include "actfn/reference/attention.hpp"
#include "actfn/reference/exponential.hpp"
#include "actfn/reference/log_sum_exp.hpp"
#include "actfn/reference/losses.hpp"
#include "actfn/reference/piecewise.hpp"
#include "actfn/reference/self_gated.hpp"
#include "actfn/reference/sigmoidal.hpp"
#include "actfn/reference/single_peaked.hpp"
#include "actfn/reference/softmax.hpp"
#include "actfn/reference/two_input.hpp"
