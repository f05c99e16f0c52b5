add_library(broken_driver MODULE broken_driver.cpp)
yoke_compiler_options(broken_driver)

yoke_test(cli command_fixture.cpp test_files.cpp
  array_fit_test.cpp bad_input_test.cpp build_test.cpp devices_test.cpp doctor_test.cpp files_test.cpp
  footprints_test.cpp input_grid_test.cpp npz_test.cpp outputs_test.cpp picture_test.cpp run_test.cpp
  slices_test.cpp trace_test.cpp tune_test.cpp
)
find_package(nlohmann_json REQUIRED)
target_link_libraries(cli_test PRIVATE yoke_cli_files nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_compile_definitions(cli_test PRIVATE
  YOKE_BROKEN_DRIVER="$<TARGET_FILE:broken_driver>"
  YOKE_COMMAND_FOLDER="$<TARGET_FILE_DIR:yoke_cli>"
  YOKE_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
  YOKE_VERSION="${PROJECT_VERSION}")
add_dependencies(cli_test broken_driver yoke_cli)

if(yoke_has_mpi)
  list(JOIN yoke_mpi_test_environment " " settings)
  target_sources(cli_test PRIVATE mpi_run_test.cpp)
  target_compile_definitions(cli_test PRIVATE
    "YOKE_MPI_LAUNCHER=\"${settings} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG}\"")
  add_dependencies(cli_test yoke_cli_mpi)
endif()
