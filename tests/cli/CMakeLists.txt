yoke_test(cli bad_input_test.cpp command_fixture.cpp files_test.cpp picture_test.cpp run_test.cpp test_files.cpp)
find_package(nlohmann_json REQUIRED)
target_link_libraries(cli_test PRIVATE yoke_cli_files nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_compile_definitions(cli_test PRIVATE
  YOKE_COMMAND_FOLDER="$<TARGET_FILE_DIR:yoke_cli>"
  YOKE_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
  YOKE_VERSION="${PROJECT_VERSION}")
add_dependencies(cli_test yoke_cli)
