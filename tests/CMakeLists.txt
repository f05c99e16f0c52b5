find_package(GTest REQUIRED)

# Tests spend their time in the library and the drivers, and compile far sooner like this.
add_compile_options($<$<CONFIG:Release>:-Og>)

yoke_precompile_public(yoke_test_headers <complex> <filesystem> <fstream> <future> <random> <thread> <gtest/gtest.h>)
target_link_libraries(yoke_test_headers PRIVATE GTest::gtest)

function(yoke_test_options target)
  yoke_compiler_options(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  yoke_use_precompiled(${target} yoke_test_headers)
endfunction()

add_subdirectory(support)
add_subdirectory(fault_layer)

# yoke_test(NAME FILE... [INTERNAL] [COPYING] [FAULTS]) builds the program NAME_test and runs it as one CTest test.
#   INTERNAL  it may include private headers. Without this it links the shared library, as users do.
#   COPYING   it also runs with zero copy off, since memory shared with the host hides a missing transfer.
#   FAULTS    it may use the fault layer; see fault_layer/faults.hpp.
# Those that YOKE_UNCACHED_TESTS lists run without yoke's disk cache, which makes a first run quicker.
function(yoke_test name)
  cmake_parse_arguments(test "INTERNAL;COPYING;FAULTS" "" "" ${ARGN})
  add_executable(${name}_test ${test_UNPARSED_ARGUMENTS})
  yoke_test_options(${name}_test)
  target_link_libraries(${name}_test PRIVATE yoke_test_support
    $<IF:$<BOOL:${test_INTERNAL}>,yoke_internal,yoke::yoke>)
  if(test_FAULTS)
    target_link_libraries(${name}_test PRIVATE yoke_faults)
  endif()
  add_test(NAME ${name} COMMAND ${name}_test)
  if(test_COPYING)
    add_test(NAME ${name}.copying COMMAND ${name}_test)
    set_tests_properties(${name}.copying PROPERTIES ENVIRONMENT YOKE_ZERO_COPY=off
      DEPENDS ${name}) # which builds the kernels
  endif()
  if(name IN_LIST YOKE_UNCACHED_TESTS)
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT YOKE_CACHE=off)
    if(test_COPYING)
      set_property(TEST ${name}.copying APPEND PROPERTY ENVIRONMENT YOKE_CACHE=off)
    endif()
  endif()
endfunction()

foreach(folder base schedule coherence analysis trace ocl discover compile memory team data launch array algorithm elements linear dynamic cli)
  add_subdirectory(${folder})
endforeach()

add_subdirectory(platform)
add_subdirectory(reliability)
if(yoke_has_mpi)
  add_subdirectory(mpi)
endif()

if(YOKE_PYTHON)
  add_subdirectory(python)
endif()

if(YOKE_FUZZ)
  add_subdirectory(fuzz)
endif()
