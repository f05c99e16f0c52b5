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
yoke_benchmark(launch_overhead launch_overhead.cpp)
yoke_benchmark(trace_overhead trace_overhead.cpp)

yoke_benchmark(analysis analysis.cpp)
set_target_properties(analysis_bench PROPERTIES LINK_LIBRARIES yoke_internal) # it times private steps

yoke_benchmark(platform platform.cpp platform_halves.cpp platform_sgemm.cpp)
set_target_properties(platform_bench PROPERTIES LINK_LIBRARIES "OpenCL::OpenCL;fmt::fmt") # it knows nothing of yoke
add_dependencies(platform_bench yoke_cli)
add_subdirectory(shapes)
find_package(CLBlast CONFIG QUIET)
if(CLBlast_FOUND)
  foreach(name platform_bench shapes_bench)
    target_link_libraries(${name} PRIVATE clblast)
    target_compile_definitions(${name} PRIVATE YOKE_HAS_CLBLAST)
  endforeach()
endif()

yoke_benchmark(soak soak.cpp ON_REQUEST)

yoke_benchmark(startup startup.cpp)
# The peer is a program of its own, so that it does not pay for loading yoke.
add_executable(startup_plain startup_plain.cpp)
yoke_compiler_options(startup_plain)
target_link_libraries(startup_plain PRIVATE OpenCL::OpenCL)
set_target_properties(startup_plain PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_dependencies(startup_bench startup_plain)

add_subdirectory(algorithms)
if(yoke_has_mpi)
  add_subdirectory(cluster)
endif()
