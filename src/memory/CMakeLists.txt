yoke_room(memory command_stream.cpp copy_shape.cpp device_failure.cpp event_wait.cpp host_buffer.cpp
          host_link.cpp image_pool.cpp mailbox.cpp mapped_host_memory.cpp memory_pool.cpp notice_board.cpp
          pinned_memory.cpp transfer_lane.cpp)
