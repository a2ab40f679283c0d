# shellcheck shell=bash

# fail MESSAGE...: ends a test script with an error.
fail() {
  echo "FAILED: $*" >&2
  exit 1
}
