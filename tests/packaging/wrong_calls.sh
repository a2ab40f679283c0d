# shellcheck shell=bash
# What a user reads after a wrong call.
source "$(dirname "$0")/common.sh"

a_wrong_call_gets_one_static_assertion() {
  local file=$ACTFN_SOURCE/tests/packaging/wrong_calls.cpp number expected_text
  grep '^#include' "$file" >all.hpp
  "$CXX" -std=c++17 "${headers[@]}" -x c++-header all.hpp
  local compile=("$CXX" -std=c++17 -fsyntax-only "${headers[@]}" -include all.hpp "$file")
  "${compile[@]}" -DCALL=0
  sed -nE 's|^#(el)?if CALL == ([0-9]+) +// |\2 |p' "$file" >calls
  [[ $(wc -l <calls) == $(grep -c 'CALL ==' "$file") ]] || fail "a call has no expected text"
  while read -r number expected_text; do
    if "${compile[@]}" -DCALL="$number" 2>log; then fail "call $number compiles"; fi
    # A missing call is private too, so that generic code can detect it.
    grep 'error: ' log | grep -v 'private' >errors || true
    if [[ $(wc -l <errors) != 1 ]] || ! grep 'static.assert.*actfn: ' errors | grep -qF -- "$expected_text"; then
      fail "call $number should give one error, with '$expected_text': $(cut -c1-300 errors)"
    fi
  done <calls
}

"$1"
