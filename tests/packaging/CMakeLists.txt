# Each test is a function of the same name in one of the scripts here.
get_target_property(eigen_headers Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
get_target_property(xsimd_headers xsimd INTERFACE_INCLUDE_DIRECTORIES)

function(add_packaging_tests script)
  foreach(name IN LISTS ARGN)
    add_test(NAME ${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${name})
    set_property(TEST ${name} PROPERTY ENVIRONMENT
      CXX=${CMAKE_CXX_COMPILER} ACTFN_SOURCE=${PROJECT_SOURCE_DIR} ACTFN_BUILD=${PROJECT_BINARY_DIR}
      ACTFN_VERSION=${PROJECT_VERSION} EIGEN_HEADERS=${eigen_headers} XSIMD_HEADERS=${xsimd_headers})
  endforeach()
endfunction()

add_packaging_tests(routes.sh
  moved_package_is_found_by_version
  pkg_config_works_from_a_moved_prefix
  archive_holds_a_working_package
  fetch_content_fetches_the_dependencies_too
  subdirectory_uses_the_parents_dependencies
  vendored_headers_win_over_installed_packages
  include_path_is_enough
  no_route_needs_eigen
  every_header_compiles_alone
  oracle_needs_only_the_standard_library)
add_packaging_tests(failures.sh
  old_installed_dependency_gets_one_message
  old_dependency_of_the_parent_gets_one_message
  old_headers_get_one_message
  old_dependency_does_not_hide_a_newer_one
  old_standard_gets_one_message
  second_copy_gets_a_warning
  failed_download_says_what_to_do
  wrong_checksum_is_refused_and_leaves_no_file
  failed_conda_says_what_to_do
  docs_check_rejects_stale_code)
add_packaging_tests(wrong_calls.sh a_wrong_call_gets_one_static_assertion)
if(ACTFN_X86_64)
  add_packaging_tests(dispatch.sh
    listed_functors_run_on_every_cpu
    a_wrong_list_gets_one_message
    type_in_an_unnamed_namespace_is_refused
    type_that_holds_a_batch_gets_correct_results
    dynamic_initialiser_in_a_listed_header_is_refused
    executable_calls_the_kernels_of_a_shared_library
    dispatch_compiles_alike_by_every_route)
endif()
