yoke_room(team build_slot.cpp generated_program.cpp host_allocator.cpp registry.cpp remembered_rates.cpp
          team.cpp worker_state.cpp)
