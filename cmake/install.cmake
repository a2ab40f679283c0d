# The installed package (headers, CMake package, pkg-config file) and its archive.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_directory ${CMAKE_INSTALL_DATADIR}/cmake/actfn)

install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/actfn)
install(TARGETS actfn EXPORT actfnTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT actfnTargets NAMESPACE actfn:: DESTINATION ${package_directory})

configure_package_config_file(cmake/actfnConfig.cmake.in package/actfnConfig.cmake
  INSTALL_DESTINATION ${package_directory})
# Before 1.0, a new minor version may change the interface.
write_basic_package_version_file(package/actfnConfigVersion.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES cmake/find.cmake cmake/dispatch.cmake cmake/check_initialisers.cmake
              ${PROJECT_BINARY_DIR}/package/actfnConfig.cmake
              ${PROJECT_BINARY_DIR}/package/actfnConfigVersion.cmake
        DESTINATION ${package_directory})

# A relative path, so that the prefix can be moved.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR
  BASE_DIRECTORY ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig OUTPUT_VARIABLE relative_include_directory)
configure_file(cmake/actfn.pc.in package/actfn.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/actfn.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME actfn-${PROJECT_VERSION})
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES /[.]git/ ${PROJECT_SOURCE_DIR}/build/)
  include(CPack)
endif()
