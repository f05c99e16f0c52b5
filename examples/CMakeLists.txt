# Each .cpp file here is a program that checks its own result, and a test. The code in the docs comes from them.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set(cache ${PROJECT_BINARY_DIR}/test-cache)
function(yoke_example_test name example)
  add_test(NAME example.${name} COMMAND ${example}_example WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST example.${name} PROPERTY ENVIRONMENT
    "POCL_DEVICES=pthread pthread pthread" POCL_CACHE_DIR=${cache}/pocl YOKE_CACHE_DIR=${cache}/yoke ${ARGN})
endfunction()

# Clang is left to show that each includes what it needs.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  yoke_precompile_public(yoke_example_headers <iostream>)
endif()
function(yoke_example name source library)
  add_executable(${name}_example ${source})
  yoke_compiler_options(${name}_example)
  target_link_libraries(${name}_example PRIVATE ${library})
  if(TARGET yoke_example_headers)
    yoke_use_precompiled(${name}_example yoke_example_headers)
  endif()
endfunction()

foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  yoke_example(${name} ${source} yoke::yoke)
  yoke_example_test(${name} ${name})
endforeach()
if(NOT YOKE_VKFFT_FOLDER)
  set_property(TEST example.poisson PROPERTY DISABLED ON) # it needs FFTs
endif()
# Only a device that copies has to stream the matrix.
yoke_example_test(conjugate_gradients_copying conjugate_gradients YOKE_ZERO_COPY=off)

# Those in mpi/ run on two ranks.
if(yoke_has_mpi)
  file(GLOB sources CONFIGURE_DEPENDS mpi/*.cpp)
  foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    yoke_example(${name} ${source} yoke::mpi)
    yoke_mpi_test(example.${name} 2 $<TARGET_FILE:${name}_example>)
    set_property(TEST example.${name} PROPERTY WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_property(TEST example.${name} APPEND PROPERTY ENVIRONMENT
      POCL_CACHE_DIR=${cache}/pocl YOKE_CACHE_DIR=${cache}/yoke)
  endforeach()
endif()
