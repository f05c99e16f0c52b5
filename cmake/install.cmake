include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/yoke)
install(TARGETS yoke EXPORT yoke_targets)
install(DIRECTORY include/yoke TYPE INCLUDE)
install(EXPORT yoke_targets NAMESPACE yoke:: FILE yoke-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/yoke-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/yoke-config.cmake ${PROJECT_BINARY_DIR}/yoke-config-version.cmake
        DESTINATION ${package_folder})
install(FILES LICENSE TYPE DOC)
