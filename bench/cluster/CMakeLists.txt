yoke_benchmark(cluster main.cpp measurements.cpp ${PROJECT_SOURCE_DIR}/tests/schedule/cluster_simulation.cpp
               ${PROJECT_SOURCE_DIR}/tests/schedule/simulation.cpp $<TARGET_OBJECTS:yoke_schedule>)
target_include_directories(cluster_bench PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cluster_bench PRIVATE yoke::mpi)
list(JOIN yoke_mpi_test_environment " " environment)
target_compile_definitions(cluster_bench PRIVATE
  "YOKE_MPI_ENVIRONMENT=\"${environment}\"" "YOKE_MPIEXEC=\"${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG}\""
  "YOKE_SLOW_MPIEXEC=\"${yoke_mpi_between_namespaces} $<TARGET_FILE:delaying_switch> {} ${MPIEXEC_EXECUTABLE}\"")
add_dependencies(cluster_bench delaying_switch)
