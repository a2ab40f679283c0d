# shellcheck shell=bash
# Checks of a program with run-time dispatch.

source "$(dirname "${BASH_SOURCE[0]}")/../../support/fail.sh"

# The mangled name of the function template that holds each such kernel.
kernel_symbol=_ZN5actfn4core13target_kernel

# list_kernels NM_OPTION FILE...
list_kernels() {
  nm "$@" | awk -v prefix="^$kernel_symbol" '$NF ~ prefix { print $NF }' | sort -u
}
list_defined_kernels() { list_kernels --defined-only "$@"; }
list_undefined_kernels() { list_kernels --undefined-only "$@"; }

# check_runs_on_every_cpu PROGRAM: it prints its instruction set, then digests of its results. Each
# set rounds differently, so a different digest shows that the calls ran that set's kernels.
check_runs_on_every_cpu() {
  local cpu baseline avx2
  baseline=$(qemu-x86_64 -cpu qemu64 "$1")
  [[ $baseline == 'sse2 '* ]] || fail "expected sse2 on qemu64, got $baseline"
  for cpu in SandyBridge Haswell,-f16c Haswell,-xsave Haswell,-fma; do
    [[ $(qemu-x86_64 -cpu $cpu "$1" 2>/dev/null) == "$baseline" ]] || fail "expected sse2 on $cpu"
  done
  avx2=$(qemu-x86_64 -cpu Haswell "$1" 2>/dev/null)
  [[ $avx2 == 'avx2 '* ]] || fail "expected avx2 on Haswell, got $avx2"
  check_digests_differ "$baseline" "$avx2"
  if grep -qw avx512vl /proc/cpuinfo; then
    [[ $("$1") == 'avx512 '* ]] || fail "expected avx512 on this CPU, got $("$1")"
    check_digests_differ "$avx2" "$("$1")"
  fi
}

# check_digests_differ LINE LINE: the lines differ in every field.
check_digests_differ() {
  local -a left right
  local i
  read -ra left <<<"$1"
  read -ra right <<<"$2"
  for i in "${!left[@]}"; do
    [[ ${left[i]} != "${right[i]}" ]] || fail "field $i is the same in '$1' and '$2'"
  done
}

# check_no_target_code_is_shared OBJECT...: the linker keeps an arbitrary copy of a weak function.
# So each one that an AVX object defines must have that object's instruction set in its name.
check_no_target_code_is_shared() {
  local object set
  for object in "$@"; do
    set=$(grep -oE 'avx(2|512)' <<<"${object##*/}")
    if nm --defined-only "$object" |
      awk -v prefix="^$kernel_symbol" '$2 == "W" && $3 !~ prefix { print $3 }' | c++filt |
      grep -vE "actfn::(\w+::)*\w*$set"; then fail "other code could share these $set functions"; fi
    # Constructors of globals run on every CPU.
    if objdump -h "$object" | grep init_array; then fail "$set code runs at start-up"; fi
  done
}
