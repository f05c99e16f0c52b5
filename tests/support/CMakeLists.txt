add_library(yoke_test_support STATIC child_process.cpp main.cpp scratch_folder.cpp test_program.cpp)
# A program with a `main` of its own must be able to leave this one in the archive.
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
yoke_test_options(yoke_test_support)
target_include_directories(yoke_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(yoke_test_support PUBLIC GTest::gtest)
target_compile_definitions(yoke_test_support PRIVATE YOKE_TEST_CACHE="${PROJECT_BINARY_DIR}/test-cache")
