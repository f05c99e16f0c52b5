# The optional component yoke::mpi. Inside another project it is built only if that sets YOKE_MPI.
if(PROJECT_IS_TOP_LEVEL AND NOT DEFINED YOKE_MPI)
  set(YOKE_MPI AUTO CACHE STRING "Build yoke::mpi: ON, OFF, or AUTO for wherever MPI is found")
endif()
set(yoke_has_mpi OFF)
if(YOKE_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  if(YOKE_MPI STREQUAL AUTO)
    find_package(MPI 3 COMPONENTS CXX)
  else()
    find_package(MPI 3 REQUIRED COMPONENTS CXX)
  endif()
  set(yoke_has_mpi ${MPI_CXX_FOUND})
endif()

# Lets Open MPI start more ranks than there are cores, as root too, and keeps them on this machine's shared
# memory and loopback. Other kinds of MPI ignore it.
set(yoke_mpi_test_environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_plm=isolated OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
  OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_oob_tcp_if_include=lo
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)

# The script that runs each rank in a network namespace of its own, and the switch that it puts between them.
set(yoke_mpi_between_namespaces ${PROJECT_SOURCE_DIR}/tests/mpi/between-namespaces)
if(yoke_has_mpi AND PROJECT_IS_TOP_LEVEL)
  add_executable(delaying_switch EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tests/mpi/delaying_switch.cpp)
  yoke_compiler_options(delaying_switch)
endif()

# yoke_mpi_test(NAME RANKS PROGRAM [ARG...]) adds a test that runs PROGRAM on that many ranks.
function(yoke_mpi_test name ranks)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${yoke_mpi_test_environment}" TIMEOUT 600)
endfunction()
