// The headers compile after a system's header that makes macros of ordinary words.
#ifdef _WIN32
#include <windows.h>
#else
// Eigen refuses to follow X11, whose `Success` it needs.
#include <Eigen/Core>
#include <unsupported/Eigen/CXX11/Tensor>
// Only then:
#include <X11/Xlib.h>
#endif

// Microsoft's <windows.h> has these too. The standard library of g++ cannot follow them, so it
// comes first.
#include <bits/stdc++.h>
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define small char

#include <actfn/actfn.hpp>
#include <actfn/reference.hpp>
#include <actfn/tensor.hpp>
#include <actfn/verify.hpp>

// They are still the program's.
static_assert(min(1, 2) == 1 && max(1, 2) == 2);
