# A test program links the very library that the loader opens, which is how it steers the layer.
add_library(yoke_fault_layer SHARED
  assembler.cpp disguises.cpp entry.cpp events.cpp failures.cpp hook.cpp kernels.cpp memory.cpp
  platforms.cpp state.cpp)
yoke_compiler_options(yoke_fault_layer)
target_include_directories(yoke_fault_layer PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(yoke_fault_layer PUBLIC OpenCL::OpenCL Threads::Threads)

add_library(yoke_faults STATIC child.cpp)
yoke_test_options(yoke_faults)
target_compile_definitions(yoke_faults PRIVATE YOKE_FAULT_LAYER="$<TARGET_FILE:yoke_fault_layer>")
target_link_libraries(yoke_faults PUBLIC yoke_fault_layer PRIVATE yoke_test_support ${CMAKE_DL_LIBS})

add_executable(fault_layer_test fault_layer_test.cpp)
yoke_test_options(fault_layer_test)
target_link_libraries(fault_layer_test PRIVATE yoke_faults yoke_test_support)
add_test(NAME fault_layer COMMAND fault_layer_test)
