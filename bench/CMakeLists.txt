# yoke_benchmark(NAME FILE... [ON_REQUEST]) builds the program bin/NAME_bench. `./dev bench NAME` runs it, and
# unless it is ON_REQUEST, so does `./dev bench`.
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/measurements.txt "")
add_custom_target(benchmarks)
function(yoke_benchmark name)
  cmake_parse_arguments(bench ON_REQUEST "" "" ${ARGN})
  if(NOT bench_ON_REQUEST)
    file(APPEND ${PROJECT_BINARY_DIR}/bench/measurements.txt "${name}\n")
  endif()
  add_executable(${name}_bench ${bench_UNPARSED_ARGUMENTS})
  yoke_compiler_options(${name}_bench)
  target_include_directories(${name}_bench PRIVATE ${PROJECT_SOURCE_DIR}/bench)
  target_link_libraries(${name}_bench PRIVATE yoke::yoke fmt::fmt)
  set_target_properties(${name}_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  add_dependencies(benchmarks ${name}_bench)
endfunction()

add_subdirectory(compile_time)
add_subdirectory(launch)
