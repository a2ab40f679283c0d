// Checks of a function, a derivative or a backward pass, for use in any test framework.
// Only the standard library is needed. The same call always tests the same inputs.
#pragma once

#include "actfn/verify/audit.hpp"
#include "actfn/verify/audit_slices.hpp"
#include "actfn/verify/check_backward.hpp"
#include "actfn/verify/check_derivative.hpp"
#include "actfn/verify/compare.hpp"
#include "actfn/verify/ulp_error.hpp"
#include "actfn/verify/verdict.hpp"
