// The library's version. CMake reads it from here.
#pragma once

#define ACTFN_VERSION_MAJOR 0
#define ACTFN_VERSION_MINOR 3
#define ACTFN_VERSION_PATCH 0

/// One number to compare in `#if`: 10000 * major + 100 * minor + patch.
#define ACTFN_VERSION \
  (ACTFN_VERSION_MAJOR * 10000 + ACTFN_VERSION_MINOR * 100 + ACTFN_VERSION_PATCH)
