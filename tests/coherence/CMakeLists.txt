yoke_test(coherence INTERNAL planner_test.cpp)
