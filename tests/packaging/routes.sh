# shellcheck shell=bash
# Each way of getting actfn builds and runs a user's program.
source "$(dirname "$0")/common.sh"

check_nothing_leaks() {
  [[ -z $(get_compile_flags app.dir) ]] || fail "flags leak: $(get_compile_flags app.dir)"
  ctest --test-dir build -N | grep 'Total Tests: 0' || fail "tests leak"
  if grep -E '^(ACTFN|BUILD|CPACK|EIGEN|XSIMD|CMAKE_INSTALL_.*DIR)' build/CMakeCache.txt |
    grep -v UNINITIALIZED; then fail "options leak"; fi
  grep -x 'CMAKE_BUILD_TYPE:STRING=' build/CMakeCache.txt || fail "the build type was changed"
  [[ $(find build -name '*.o' | wc -l) == 1 ]] || fail "more than the user's file was compiled"
  cmake --install build --prefix "$work_directory/parent"
  [[ ! -e parent ]] || fail "install rules leak"
}

moved_package_is_found_by_version() {
  install_and_move
  provide_dependencies
  if grep -rF -e "$work_directory/first" -e "$ACTFN_BUILD" -e "$ACTFN_SOURCE/" 'moved here'; then
    fail "an absolute path was installed"
  fi
  expect_failure 'requested version "99"' configure package 99
  expect_failure 'requested version "0.0"' configure package 0.0
  configure package "$ACTFN_VERSION"
  build_and_run
  check_nothing_leaks
}

pkg_config_works_from_a_moved_prefix() {
  install_and_move
  provide_dependencies
  export PKG_CONFIG_LIBDIR="$work_directory/moved here/share/pkgconfig:$work_directory/dependencies/share/pkgconfig"
  pkg-config --exact-version="$ACTFN_VERSION" actfn
  pkg-config --cflags actfn | xargs "$CXX" -std=c++17 consumer/main.cpp -o app
  ./app
}

archive_holds_a_working_package() {
  cpack --config "$ACTFN_BUILD/CPackConfig.cmake" -B "$work_directory"
  tar xf "actfn-$ACTFN_VERSION.tar.gz"
  mv "actfn-$ACTFN_VERSION" 'moved here'
  provide_dependencies
  configure package ""
  build_and_run
}

fetch_content_fetches_the_dependencies_too() {
  make_repository
  break_conda
  tar cf eigen.tar -C "$EIGEN_HEADERS/.." "$(basename "$(realpath "$EIGEN_HEADERS")")"
  mkdir -p xsimd/include
  cp -r "$XSIMD_HEADERS/xsimd" xsimd/include
  tar cf xsimd.tar xsimd
  configure fetch "file://$work_directory/repository"
  build_and_run
  get_compile_commands 'app.dir' | grep 'actfn_eigen3-src.*actfn_xsimd-src' || fail "nothing was fetched"
  [[ ! -e conda-ran ]] || fail "a subproject ran conda"
  check_nothing_leaks
}

subdirectory_uses_the_parents_dependencies() {
  provide_dependencies
  ln -s "$EIGEN_HEADERS" own_eigen
  ln -s "$XSIMD_HEADERS" own_xsimd
  configure subdirectory "$ACTFN_SOURCE" -DOWN_EIGEN="$work_directory/own_eigen" -DOWN_XSIMD="$work_directory/own_xsimd"
  build_and_run
  get_compile_commands app.dir | grep 'own_eigen.*own_xsimd' || fail "the parent's targets were not used"
  check_nothing_leaks
}

vendored_headers_win_over_installed_packages() {
  install_and_move
  provide_dependencies
  ln -s "$EIGEN_HEADERS" own_eigen
  ln -s "$XSIMD_HEADERS" own_xsimd
  local own=(-DACTFN_HEADERS_Eigen3="$work_directory/own_eigen" -DACTFN_HEADERS_xsimd="$work_directory/own_xsimd")
  local -A from=([package]="" [subdirectory]=$ACTFN_SOURCE)
  local route
  for route in "${!from[@]}"; do
    rm -rf build
    configure "$route" "${from[$route]}" "${own[@]}"
    get_compile_commands app.dir | grep 'own_eigen.*own_xsimd' || fail "the vendored headers were not used"
    if get_compile_commands app.dir | grep -F "$EIGEN_HEADERS"; then fail "there are two copies"; fi
  done
  build_and_run
  expect_failure 'directory that holds Eigen/Core' configure package "" -DACTFN_HEADERS_Eigen3="$work_directory"
}

no_route_needs_eigen() {
  install_and_move
  install_fake_package dependencies xsimd 14.2.0
  configure package "" -DACTFN_NO_EIGEN=ON
  build_and_run
  rm -rf build
  configure subdirectory "$ACTFN_SOURCE" -DACTFN_NO_EIGEN=ON
  build_and_run
}

include_path_is_enough() {
  "$CXX" -std=c++17 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror "${headers[@]}" \
    consumer/main.cpp -o app
  ./app
}

# Each is compiled with Eigen if it uses it, and with xsimd alone unless it needs Eigen. A target's
# own file in simd/ is only for that target. The dependencies are precompiled, to save time.
every_header_compiles_alone() {
  local header
  local with=(-std=c++17 "${headers[@]}")
  local without=(-std=c++17 -DACTFN_NO_EIGEN -I "$ACTFN_SOURCE/include" -isystem "$XSIMD_HEADERS")
  echo '#include <xsimd/xsimd.hpp>' | tee without.hpp >with.hpp
  echo '#include <Eigen/Core>' >>with.hpp
  "$CXX" "${with[@]}" -x c++-header with.hpp
  "$CXX" "${without[@]}" -x c++-header without.hpp
  compile_alone() { echo "#include <$header>" | "$CXX" "$@" -fsyntax-only -x c++ -; }
  for header in $(cd "$ACTFN_SOURCE/include" && find actfn -name '*.hpp'); do
    case $header in
      */simd/x86.hpp | */simd/sse2.hpp | */simd/avx*.hpp | */simd/neon.hpp | */simd/sve.hpp | */simd/wasm.hpp) ;;
      */libtorch.hpp | */libtorch/*) ;; # The preset libtorch compiles them.
      */core/* | */reference* | */verify*) compile_alone "${without[@]}" ;;
      */eigen/* | */tensor.hpp) compile_alone "${with[@]}" -include with.hpp ;;
      *)
        compile_alone "${without[@]}" -include without.hpp
        if grep -q NO_EIGEN "$ACTFN_SOURCE/include/$header"; then compile_alone "${with[@]}" -include with.hpp; fi
        ;;
    esac
  done
}

oracle_needs_only_the_standard_library() {
  printf '#include <actfn/%s.hpp>\n' reference verify >oracle.cpp
  "$CXX" -std=c++17 -fsyntax-only -MD -MF included -I "$ACTFN_SOURCE/include" oracle.cpp
  if grep -E '/(Eigen|xsimd|catch2)/' included; then fail "the oracle includes a dependency"; fi
}

"$1"
