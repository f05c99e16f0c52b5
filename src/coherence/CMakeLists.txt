yoke_room(coherence buffer_state.cpp planner.cpp range_set.cpp)
