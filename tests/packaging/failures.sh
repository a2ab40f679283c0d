# shellcheck shell=bash
# What a user sees when a dependency is old or cannot be had.
source "$(dirname "$0")/common.sh"

old_installed_dependency_gets_one_message() {
  install_and_move
  install_fake_package dependencies Eigen3 3.3.9
  expect_failure 'actfn needs Eigen3 3.4 or later: found 3.3.9' configure package ""
  install_fake_package dependencies Eigen3 3.4.0
  install_fake_package dependencies xsimd 13.1.0
  expect_failure 'actfn needs xsimd 13.2 or later: found 13.1.0' configure package ""
}

old_dependency_of_the_parent_gets_one_message() {
  install_fake_package dependencies Eigen3 3.3.9
  echo 'find_package(Eigen3 REQUIRED)' >parent.cmake
  expect_failure 'actfn needs Eigen3 3.4 or later: this project uses 3.3.9' \
    configure subdirectory "$ACTFN_SOURCE" -DCMAKE_PROJECT_consumer_INCLUDE="$work_directory/parent.cmake"
}

old_headers_get_one_message() {
  cp -r "$EIGEN_HEADERS" eigen
  grep -rl 'define EIGEN_MAJOR_VERSION' eigen | xargs sed -i -E 's/(define EIGEN_MAJOR_VERSION) .*/\1 3/'
  expect_failure 'Eigen 3.4' "$CXX" -std=c++17 -fsyntax-only -isystem eigen "${headers[@]}" consumer/main.cpp

  mkdir old
  cp -r "$XSIMD_HEADERS/xsimd" old
  sed -i -E 's/(define XSIMD_VERSION_MAJOR) .*/\1 12/' old/xsimd/config/xsimd_config.hpp
  expect_failure 'xsimd 13.2' "$CXX" -std=c++17 -fsyntax-only -isystem old "${headers[@]}" consumer/main.cpp
}

old_standard_gets_one_message() {
  local header
  for header in actfn activations/sigmoid tensor reference verify; do
    echo "#include <actfn/$header.hpp>" >old.cpp
    expect_failure 'actfn needs C++17' "$CXX" -std=c++14 -fsyntax-only "${headers[@]}" old.cpp
  done
}

second_copy_gets_a_warning() {
  provide_dependencies
  configure subdirectory "$ACTFN_SOURCE" 2>log
  if grep 'Warning' log; then fail "one copy got a warning"; fi
  echo 'add_library(xsimd INTERFACE)' >>consumer/CMakeLists.txt
  configure subdirectory "$ACTFN_SOURCE" 2>log
  tr -s ' \n' ' ' <log | grep 'another copy of xsimd' || fail "no message names the second copy"
}

old_dependency_does_not_hide_a_newer_one() {
  install_fake_package dependencies Eigen3 3.4.0
  install_fake_package dependencies xsimd 8.1.0
  install_fake_package more Eigen3 5.0.1
  install_fake_package more xsimd 13.2.0
  configure subdirectory "$ACTFN_SOURCE"
  grep "^Eigen3_DIR:.*/dependencies/" build/CMakeCache.txt || fail "the search order was not kept"
  grep "^xsimd_DIR:.*/more/" build/CMakeCache.txt || fail "the newer xsimd was not chosen"
  configure subdirectory "$ACTFN_SOURCE" -DEigen3_DIR="$work_directory/more/share/cmake/Eigen3"
  grep "^Eigen3_DIR:.*/more/" build/CMakeCache.txt || fail "Eigen3_DIR was not obeyed"
}

failed_download_says_what_to_do() {
  expect_failure 'Install Eigen3 and add its prefix to CMAKE_PREFIX_PATH' \
    configure subdirectory "$ACTFN_SOURCE"
}

wrong_checksum_is_refused_and_leaves_no_file() {
  mkdir library
  cp -r "$ACTFN_SOURCE"/{CMakeLists.txt,cmake,include} library
  echo 'not Eigen' >eigen.tar
  sed -i -E "s|https://[^ ]*/eigen-[^ ]*|file://$work_directory/eigen.tar|" library/cmake/dependencies.cmake
  expect_failure 'has the wrong checksum' configure subdirectory "$work_directory/library" -DACTFN_URL_Eigen3=
  [[ -z $(find build -name '*eigen.tar*') ]] || fail "the download was kept"
}

failed_conda_says_what_to_do() {
  break_conda
  expect_failure 'Install Eigen3 yourself' cmake -S "$ACTFN_SOURCE" -B build "${isolated[@]}"
}

docs_check_rejects_stale_code() {
  local check=(cmake -DROOT="$work_directory" -P "$ACTFN_SOURCE/cmake/check_docs.cmake") fence='```'
  page() { printf '%s\n' "$1" "${fence}cpp" "${@:2}" "$fence" >page.md; }
  printf 'int a[2];\nint skipped;\n  a[0] = 1;\n' >shown.cpp
  page '<!-- from: shown.cpp -->' 'int a[2];' 'a[0] = 1;'
  "${check[@]}"
  page '<!-- from: shown.cpp -->' 'a[0] = 1;' 'int a[2];'
  expect_failure 'page.md:4: not in shown.cpp' "${check[@]}"
  page '<!-- from: gone.cpp -->' 'int a[2];'
  expect_failure 'no such file' "${check[@]}"
  page 'Some text.' 'int a[2];'
  expect_failure 'no from-marker' "${check[@]}"
}

"$1"
