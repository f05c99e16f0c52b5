yoke_room(memory command_stream.cpp device_failure.cpp event_wait.cpp host_buffer.cpp host_link.cpp
          memory_pool.cpp pinned_memory.cpp transfer_lane.cpp)
