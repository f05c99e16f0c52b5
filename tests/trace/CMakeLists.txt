find_package(nlohmann_json REQUIRED)

yoke_test(device_clock INTERNAL device_clock_test.cpp)
yoke_test(trace FAULTS trace_test.cpp)
target_link_libraries(trace_test PRIVATE nlohmann_json::nlohmann_json)
