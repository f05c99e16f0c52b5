# algorithms_bench times yoke beside whichever peers are found here. tuning_bench times tuning numbers.
find_package(CLI11 REQUIRED)
find_package(OpenMP COMPONENTS CXX)
find_package(CUDAToolkit QUIET)
find_package(TBB CONFIG QUIET)
find_path(YOKE_BOOST_COMPUTE_DIR boost/compute.hpp)

function(yoke_algorithm_library name)
  add_library(${name} STATIC EXCLUDE_FROM_ALL ${ARGN})
  yoke_compiler_options(${name})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/bench)
endfunction()

yoke_algorithm_library(algorithm_cells cells.cpp)
yoke_algorithm_library(algorithm_tasks prebuild.cpp yoke_breadth.cpp yoke_cells.cpp)
target_link_libraries(algorithm_tasks PUBLIC algorithm_cells yoke::yoke fmt::fmt CLI11::CLI11)

yoke_benchmark(tuning tune.cpp ON_REQUEST)
target_link_libraries(tuning_bench PRIVATE algorithm_tasks)

if(NOT OpenMP_FOUND)
  message(STATUS "algorithms_bench needs OpenMP, and is left out")
  return()
endif()

# The peers are slow to compile, and use nothing of yoke.
yoke_algorithm_library(algorithm_peers openmp_tasks.cpp)
set_target_properties(algorithm_peers PROPERTIES UNITY_BUILD OFF)
target_link_libraries(algorithm_peers PRIVATE algorithm_cells OpenMP::OpenMP_CXX OpenCL::OpenCL)

if(TBB_FOUND)
  target_sources(algorithm_peers PRIVATE tbb_tasks.cpp)
  target_link_libraries(algorithm_peers PRIVATE TBB::tbb)
  target_compile_definitions(algorithm_peers PUBLIC YOKE_HAS_TBB=1)
endif()

if(YOKE_BOOST_COMPUTE_DIR)
  target_sources(algorithm_peers PRIVATE boost_cells.cpp boost_breadth.cpp)
  target_include_directories(algorithm_peers SYSTEM PRIVATE ${YOKE_BOOST_COMPUTE_DIR})
  target_compile_definitions(algorithm_peers PUBLIC YOKE_HAS_BOOST=1)
endif()

if(CUDAToolkit_NVCC_EXECUTABLE AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
  set(YOKE_CUDA_ARCH native CACHE STRING "The card that CUB is compiled for, as in nvcc's -arch")
  foreach(name cuda_data maps merges reductions runs scans selections sorts)
    add_custom_command(OUTPUT cub_${name}.o DEPENDS cub/${name}.cu cub/cuda_data.cuh operands.hpp trial.hpp VERBATIM
      COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -O3 -arch=${YOKE_CUDA_ARCH}
        -Xcompiler=-fPIC -I${PROJECT_SOURCE_DIR}/bench -c ${CMAKE_CURRENT_SOURCE_DIR}/cub/${name}.cu -o cub_${name}.o)
    target_sources(algorithm_peers PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/cub_${name}.o)
  endforeach()
  target_link_libraries(algorithm_peers PRIVATE CUDA::cudart_static)
  target_compile_definitions(algorithm_peers PUBLIC YOKE_HAS_CUB=1)
endif()

yoke_benchmark(algorithms contest.cpp heat_map.cpp main.cpp sweep.cpp sweep_results.cpp tables.cpp)
target_link_libraries(algorithms_bench PRIVATE algorithm_tasks algorithm_peers)
