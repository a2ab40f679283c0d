# shellcheck shell=bash
# Checks actfn::dispatch.
# Usage: library.sh UNIT_TESTS PROGRAM LIBRARY_OBJECTS UNIT_TEST_OBJECTS PROGRAM_OBJECT
set -euo pipefail
source "$(dirname "$0")/checks.sh"
IFS=';' read -ra library_objects <<<"$3"
IFS=';' read -ra test_objects <<<"$4"

used_count=$(list_undefined_kernels "${test_objects[@]}" | wc -l)
((used_count > 1000)) || fail "expected the unit tests to use over 1000 kernels, got $used_count"
if list_undefined_kernels "${test_objects[@]}" | grep -vFxf <(list_defined_kernels "$1"); then
  fail "actfn::dispatch lacks the kernels above"
fi

check_runs_on_every_cpu "$2"
check_no_target_code_is_shared "${library_objects[@]}"
diff <(list_undefined_kernels "$5") <(list_defined_kernels "$2") ||
  fail "expected $2 to contain exactly the kernels that it calls"
