# shellcheck shell=bash
# Shared by the packaging tests, each of which works in an empty directory outside the checkout.
set -euo pipefail
shopt -s inherit_errexit

work_directory=$(mktemp -d)
trap 'rm -rf "$work_directory"' EXIT
cd "$work_directory"
cp -r "$ACTFN_SOURCE/tests/packaging/consumer" .
unset CXXFLAGS CMAKE_BUILD_TYPE CMAKE_PREFIX_PATH

headers=(-I "$ACTFN_SOURCE/include" -isystem "$EIGEN_HEADERS" -isystem "$XSIMD_HEADERS")

# Packages are seen only under $work_directory, and downloads come only from there.
isolated=(-G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
  -DCMAKE_FIND_ROOT_PATH="$work_directory" -DCMAKE_FIND_ROOT_PATH_MODE_PACKAGE=ONLY
  -DCMAKE_PREFIX_PATH="$work_directory/moved here;$work_directory/dependencies;$work_directory/more"
  -DACTFN_URL_Eigen3="file://$work_directory/eigen.tar" -DACTFN_URL_xsimd="file://$work_directory/xsimd.tar")

source "$ACTFN_SOURCE/tests/support/fail.sh"

# configure ROUTE FROM [OPTION...]
configure() {
  cmake -S consumer -B build --no-warn-unused-cli "${isolated[@]}" -DROUTE="$1" -DFROM="$2" "${@:3}"
}

build_and_run() {
  cmake --build build
  build/app
}

# expect_failure TEXT COMMAND...: the command fails, and TEXT is its only error.
expect_failure() {
  if "${@:2}" >log 2>&1; then fail "this should not succeed: ${*:2}"; fi
  cat log
  tr -s ' \n' ' ' <log | grep -F -- "$1" >/dev/null || fail "no message says: $1"
  (($(grep -c 'CMake Error' log) <= 1)) || fail "CMake gave more than one error"
  if grep 'error: ' log | grep -vF -- "$1"; then fail "the compiler gave other errors"; fi
}

# install_fake_package PREFIX PACKAGE VERSION: a package that claims VERSION, over the real headers.
install_fake_package() {
  local target=xsimd module=xsimd include=$XSIMD_HEADERS
  if [[ $2 == Eigen3 ]]; then target=Eigen3::Eigen module=eigen3 include=$EIGEN_HEADERS; fi
  mkdir -p "$1/share/cmake/$2" "$1/share/pkgconfig"
  echo "add_library($target INTERFACE IMPORTED)
        target_include_directories($target INTERFACE \"$include\")" \
    >"$1/share/cmake/$2/$2Config.cmake"
  echo "set(PACKAGE_VERSION $3)" >"$1/share/cmake/$2/$2ConfigVersion.cmake"
  printf 'Name: %s\nDescription: -\nVersion: %s\nCflags: -I"%s"\n' "$2" "$3" "$include" \
    >"$1/share/pkgconfig/$module.pc"
}

provide_dependencies() {
  install_fake_package dependencies Eigen3 5.0.1
  install_fake_package dependencies xsimd 14.2.0
}

install_and_move() {
  cmake --install "$ACTFN_BUILD" --prefix "$work_directory/first" >/dev/null
  mv first 'moved here'
}

# Makes ./repository, a git repository of the library as it stands in the checkout.
make_repository() {
  mkdir repository
  cp -r "$ACTFN_SOURCE"/{CMakeLists.txt,cmake,include} repository
  git -C repository init --quiet
  git -C repository add .
  git -C repository -c user.name=test -c user.email=test@invalid commit --quiet --message test
  git -C repository tag v0.1.0
}

# Puts first on the PATH a micromamba that records its call and fails.
break_conda() {
  mkdir bin
  printf '#!/bin/sh\ntouch "%s/conda-ran"\nexit 1\n' "$work_directory" >bin/micromamba
  chmod +x bin/micromamba
  PATH=$work_directory/bin:$PATH
}

# get_compile_commands PATTERN: the compile commands in ./build that match.
get_compile_commands() {
  grep '"command"' build/compile_commands.json | grep -E -- "$1"
}

# get_compile_flags PATTERN: the same commands' options, paths and C++17 aside, on one line.
get_compile_flags() {
  get_compile_commands "$1" | tr ' ' '\n' | sed -n '/^-std=gnu++17$/d; /^-[^Iico]/p' | xargs
}
