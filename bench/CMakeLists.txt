# yoke_benchmark(NAME FILE...) builds the program bin/NAME_bench, which `./dev bench` runs.
add_custom_target(benchmarks)
function(yoke_benchmark name)
  add_executable(${name}_bench ${ARGN})
  yoke_compiler_options(${name}_bench)
  target_include_directories(${name}_bench PRIVATE ${PROJECT_SOURCE_DIR}/bench)
  target_link_libraries(${name}_bench PRIVATE yoke::yoke fmt::fmt)
  set_target_properties(${name}_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  add_dependencies(benchmarks ${name}_bench)
endfunction()

add_subdirectory(launch)
