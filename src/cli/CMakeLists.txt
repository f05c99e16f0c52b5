find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)

# The parts that need no device, which tests also call directly.
add_library(yoke_cli_files STATIC
  doctor/loader.cpp doctor/missing_drivers.cpp doctor/probe.cpp held_trace.cpp output_names.cpp
  offline_build/diagnostics.cpp offline_build/object_file.cpp

  files/input_file.cpp files/npy_slices.cpp files/npz_archive.cpp files/pixels.cpp files/png_file.cpp

  run/array_fit.cpp run/element_map.cpp run/input_grid.cpp run/numbers.cpp run/record_fit.cpp

  ../os/command/child_process.cpp ../os/command/output_files.cpp
  ../os/command/process.cpp ../os/command/quiet_compilers.cpp ../os/command/signals.cpp
  ../os/command/user_program.cpp
)
target_include_directories(yoke_cli_files PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(yoke_cli_files PUBLIC yoke_trace_reports yoke::yoke fmt::fmt
  PRIVATE PNG::PNG ZLIB::ZLIB ${CMAKE_DL_LIBS})

# What yoke and yoke-mpi share.
add_library(yoke_cli_shared STATIC
  command_line.cpp ending.cpp json_text.cpp source_flags.cpp

  run/image_fit.cpp run/job_data.cpp run/launch_flags.cpp run/output_sizes.cpp run/parameter_flags.cpp
  run/wording.cpp
)
target_link_libraries(yoke_cli_shared PUBLIC yoke_cli_files nlohmann_json::nlohmann_json PRIVATE CLI11::CLI11)

add_executable(yoke_cli
  cache_command.cpp main.cpp tune_command.cpp

  devices/chosen_devices.cpp devices/devices_command.cpp devices/measurement.cpp devices/properties.cpp
  devices/property_table.cpp

  doctor/device_labels.cpp doctor/doctor_command.cpp doctor/driver_checks.cpp doctor/machine_checks.cpp
  doctor/svm_checks.cpp

  exec/exec_command.cpp exec/platform_library.cpp

  offline_build/build_command.cpp offline_build/model_build.cpp

  run/hand_over.cpp run/progress_bar.cpp run/run_command.cpp

  trace/trace_command.cpp
)
target_link_libraries(yoke_cli PRIVATE yoke_cli_shared)

set(programs yoke_cli)
set_target_properties(yoke_cli PROPERTIES OUTPUT_NAME yoke)

# `yoke run --mpi` hands over to this, so that yoke itself needs no MPI.
if(yoke_has_mpi)
  add_executable(yoke_cli_mpi
    mpi/json_records.cpp mpi/main.cpp mpi/shared_job.cpp mpi/shared_outputs.cpp mpi/slicing.cpp mpi/world.cpp
  )
  target_link_libraries(yoke_cli_mpi PRIVATE yoke_cli_shared yoke::mpi)
  list(APPEND programs yoke_cli_mpi)
  set_target_properties(yoke_cli_mpi PROPERTIES OUTPUT_NAME yoke-mpi)
endif()

foreach(target yoke_cli_files yoke_cli_shared)
  yoke_room_options(${target})
  yoke_use_precompiled(${target} yoke_room_headers)
endforeach()
foreach(target IN LISTS programs)
  yoke_compiler_options(${target})
  target_compile_options(${target} PRIVATE -Wshadow -Wconversion -Wno-sign-conversion)
endforeach()

# These read flags and write reports, and leave the data to yoke_cli_files. Optimising further only slows the build.
foreach(target yoke_cli_shared ${programs})
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

# The library is found relative to the program, so that an installed prefix can be moved.
file(RELATIVE_PATH path_to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(${programs} PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin INSTALL_RPATH "$ORIGIN/${path_to_library}")
target_compile_definitions(yoke_cli PRIVATE YOKE_PATH_TO_LIBRARY="${path_to_library}")
add_dependencies(yoke_cli yoke_platform)
install(TARGETS yoke_cli)
if(yoke_has_mpi)
  install(TARGETS yoke_cli_mpi COMPONENT mpi)
endif()
install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME yoke)
