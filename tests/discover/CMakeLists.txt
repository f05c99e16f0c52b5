yoke_test(discover invented_devices_test.cpp real_platforms_test.cpp self_test_test.cpp INTERNAL FAULTS)
