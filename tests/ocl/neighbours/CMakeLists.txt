# One program whose files each include <yoke/ocl.hpp> with other macros and neighbours, as a user's might. So they
# get none of the project's own definitions.
add_executable(ocl_neighbours_test main.cpp)
set(neighbour_targets ocl_neighbours_test)

function(add_neighbour name)
  add_library(neighbour_${name} OBJECT neighbour.cpp)
  target_compile_definitions(neighbour_${name} PRIVATE NAME=${name} ${ARGN})
  target_sources(ocl_neighbours_test PRIVATE $<TARGET_OBJECTS:neighbour_${name}>)
  set(neighbour_targets ${neighbour_targets} neighbour_${name} PARENT_SCOPE)
endfunction()

add_neighbour(alone)
add_neighbour(at_120 CL_TARGET_OPENCL_VERSION=120)
add_neighbour(at_200 CL_TARGET_OPENCL_VERSION=200)
add_neighbour(at_300 CL_TARGET_OPENCL_VERSION=300)

# The parts of Boost.Compute that touch the C API are enough, and compile far sooner than the whole.
find_path(YOKE_BOOST_COMPUTE boost/compute/core.hpp)
find_path(YOKE_OPENCL_HPP CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS})
if(YOKE_OPENCL_HPP)
  add_neighbour(before_khronos KHRONOS=1 YOKE_FIRST=1)
  add_neighbour(after_khronos KHRONOS=1)
endif()
if(YOKE_BOOST_COMPUTE)
  add_neighbour(before_boost BOOST=1 YOKE_FIRST=1)
  add_neighbour(after_boost BOOST=1 CL_TARGET_OPENCL_VERSION=200)
  target_include_directories(neighbour_before_boost SYSTEM PRIVATE ${YOKE_BOOST_COMPUTE})
  target_include_directories(neighbour_after_boost SYSTEM PRIVATE ${YOKE_BOOST_COMPUTE})
endif()

foreach(target IN LISTS neighbour_targets)
  target_link_libraries(${target} PRIVATE yoke::yoke)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                                           $<$<BOOL:${YOKE_WERROR}>:-Werror>)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden CXX_SCAN_FOR_MODULES OFF)
endforeach()
target_link_libraries(ocl_neighbours_test PRIVATE yoke_test_support)
add_test(NAME ocl_neighbours COMMAND ocl_neighbours_test)
