yoke_test(ocl FAULTS command_test.cpp container_test.cpp handle_test.cpp program_test.cpp refusal_test.cpp
          work_size_test.cpp)
add_subdirectory(neighbours)
