# shellcheck shell=bash
# Run-time dispatch, as a user's project gets it. tests/runtime/dispatch builds the whole library.
source "$(dirname "$0")/common.sh"
source "$ACTFN_SOURCE/tests/runtime/dispatch/checks.sh"

listed_functors_run_on_every_cpu() {
  install_and_move
  provide_dependencies
  configure package ""
  cmake --build build --target listed --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-2}"
  check_runs_on_every_cpu build/listed
  # Only the one call that is not listed has no kernels.
  [[ $(list_undefined_kernels build/listed | wc -l) == 2 ]] || fail "these are missing: $(list_undefined_kernels build/listed)"
  # shellcheck disable=SC2046
  check_no_target_code_is_shared $(find build -name 'layers_avx*.o')
}

a_wrong_list_gets_one_message() {
  provide_dependencies
  echo 'actfn_dispatch(app "Sigmoid<float>")' >>consumer/CMakeLists.txt
  expect_failure 'Usage: actfn_dispatch(<existing target> FUNCTORS' configure subdirectory "$ACTFN_SOURCE"
}

# configure_listing TYPE: the library `scale`, of that CMake type, lists my::Scale of
# consumer/scale.hpp. The program `scaled` links it, and calls nothing of it but that functor.
configure_listing() {
  provide_dependencies
  cat >>consumer/CMakeLists.txt <<END
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
add_library(scale $1)
actfn_dispatch(scale FUNCTORS "Transform<my::Scale, float, 1, 1>" HEADERS scale.hpp)
add_executable(scaled scaled.cpp)
target_link_libraries(scaled PRIVATE scale actfn::actfn)
target_link_options(scaled PRIVATE -Wl,--as-needed)
END
  configure subdirectory "$ACTFN_SOURCE" -DACTFN_NO_EIGEN=ON
}

type_in_an_unnamed_namespace_is_refused() {
  sed -i 's/^struct Scale {/namespace { &/; s/^};/& }/' consumer/scale.hpp
  configure_listing STATIC
  expect_failure 'cannot list a lambda, a local class or a type in an unnamed namespace' \
    cmake --build build --target scale
}

type_that_holds_a_batch_gets_correct_results() {
  sed -i 's/^struct Scale {/& xsimd::batch<float> padding{0};/' consumer/scale.hpp
  configure_listing STATIC
  cmake --build build --target scaled
  local expected actual
  expected=$(qemu-x86_64 -cpu qemu64 build/scaled)
  actual=$(qemu-x86_64 -cpu Haswell build/scaled 2>/dev/null)
  [[ $actual == "avx2 ${expected#sse2 }" ]] || fail "expected the digest of '$expected', got $actual"
}

dynamic_initialiser_in_a_listed_header_is_refused() {
  echo 'const std::vector<float> table(100, 1.5F);' >>consumer/scale.hpp
  configure_listing STATIC
  expect_failure 'defines a global with a dynamic initialiser' cmake --build build --target scale
}

# scale.hpp also includes <iostream>, whose initialiser must be accepted.
executable_calls_the_kernels_of_a_shared_library() {
  configure_listing SHARED
  cmake --build build --target scaled
  check_runs_on_every_cpu build/scaled
  # The kernels on slices have other signatures.
  sed -i 's/FUNCTORS "Transform<my::Scale/FUNCTORS "Hardmax<float>" "Transform<my::Scale/' consumer/CMakeLists.txt
  cmake --build build --target scale
  diff <(list_defined_kernels build/libscale.so) <(list_defined_kernels -D build/libscale.so)
}

# Each route would compile the same library, and the user's own file gets one definition only.
dispatch_compiles_alike_by_every_route() {
  install_and_move
  provide_dependencies
  make_repository
  local -A from=([package]="" [subdirectory]=$ACTFN_SOURCE [fetch]=file://$work_directory/repository)
  local route
  for route in "${!from[@]}"; do
    rm -rf build
    configure "$route" "${from[$route]}" -DCMAKE_CXX_FLAGS=-flto
    [[ $(get_compile_flags dispatched.dir) == '-DACTFN_DISPATCH -flto' ]] ||
      fail "flags leak: $(get_compile_flags dispatched.dir)"
    [[ $(get_compile_commands '-fPIC -O3 -fno-lto .*-mavx2.*actfn_dispatch.dir' | wc -l) == 12 ]] ||
      fail "the loops are not compiled as twelve optimised objects"
    get_compile_flags actfn_dispatch.dir >"$route.flags"
    ninja -C build -n dispatched | grep 'libactfn_dispatch.a' || fail "the loops are not linked"
  done
  diff package.flags subdirectory.flags
  diff package.flags fetch.flags
}

"$1"
