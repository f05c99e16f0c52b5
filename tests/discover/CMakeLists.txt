yoke_test(discover invented_devices_test.cpp real_platforms_test.cpp INTERNAL FAULTS)
