# This room is a library of its own, so that only programs that link yoke::mpi need MPI.
add_library(yoke_mpi_room OBJECT
  agreement.cpp cluster.cpp communicator.cpp device_sharing.cpp messages.cpp own_devices.cpp rank_copies.cpp waiting.cpp

  call_description.cpp chunk_dealer.cpp chunk_runner.cpp chunk_taker.cpp cluster_kernel.cpp cluster_launch.cpp
  cluster_receipt.cpp rank_launch.cpp rank_plan.cpp run.cpp run_report.cpp shared_indices.cpp trace.cpp trace_joining.cpp
  unsplit_data.cpp

  array/rank_layout.cpp array/rank_source.cpp array/sample_splitters.cpp array/spread_array.cpp array/spread_scan.cpp
  array/spread_sort.cpp
)
yoke_room_options(yoke_mpi_room)
yoke_use_precompiled(yoke_mpi_room yoke_room_headers)
find_package(nlohmann_json REQUIRED)
target_link_libraries(yoke_mpi_room PRIVATE MPI::MPI_CXX nlohmann_json::nlohmann_json)

# yoke_mpi_internal holds the same code with nothing hidden, for tests of private classes.
add_library(yoke_mpi $<TARGET_OBJECTS:yoke_mpi_room>)
add_library(yoke::mpi ALIAS yoke_mpi)
add_library(yoke_mpi_internal STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:yoke_mpi_room>)
target_link_libraries(yoke_mpi_internal PUBLIC yoke_internal MPI::MPI_CXX)

target_link_libraries(yoke_mpi PUBLIC yoke MPI::MPI_CXX PRIVATE fmt::fmt)
target_compile_definitions(yoke_mpi INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
yoke_library_options(yoke_mpi)
set_target_properties(yoke_mpi PROPERTIES EXPORT_NAME mpi INSTALL_RPATH "$ORIGIN")

if(BUILD_SHARED_LIBS)
  # What libyoke hides, this library has copies of. Only code that keeps no state may be listed here.
  add_library(yoke_mpi_copies OBJECT ../base/sizes.cpp)
  yoke_room_options(yoke_mpi_copies)
  yoke_use_precompiled(yoke_mpi_copies yoke_room_headers)
  target_sources(yoke_mpi PRIVATE $<TARGET_OBJECTS:yoke_mpi_copies> $<TARGET_OBJECTS:yoke_schedule>
    $<TARGET_OBJECTS:yoke_coherence>)
endif()
