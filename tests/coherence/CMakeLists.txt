yoke_test(coherence INTERNAL planner_test.cpp range_set_test.cpp)
