yoke_room(team build_slot.cpp generated_program.cpp serial_jobs.cpp registry.cpp remembered_rates.cpp shared_context.cpp
          team.cpp team_of.cpp worker.cpp worker_state.cpp)
