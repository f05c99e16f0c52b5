yoke_room(team build_slot.cpp generated_program.cpp host_allocator.cpp job_line.cpp registry.cpp remembered_rates.cpp
          team.cpp worker.cpp worker_state.cpp
          shared_context.cpp task_pool.cpp task_queue.cpp team_of.cpp svm_block.cpp svm_buffer.cpp)
