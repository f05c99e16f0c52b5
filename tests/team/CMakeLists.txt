yoke_test(team FAULTS pool_test.cpp registry_test.cpp task_pool_test.cpp team_test.cpp wide_launch_test.cpp)
yoke_test(adoption FAULTS adoption_test.cpp lent_buffer_test.cpp)
