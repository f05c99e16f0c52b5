yoke_test(discover algorithm_test_test.cpp invented_devices_test.cpp real_platforms_test.cpp self_test_test.cpp
  speed_test.cpp INTERNAL FAULTS)
