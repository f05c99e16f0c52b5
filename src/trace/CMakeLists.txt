find_package(nlohmann_json REQUIRED)

yoke_room(trace device_clock.cpp recorder.cpp spans.cpp trace_file.cpp)
target_link_libraries(yoke_trace PRIVATE nlohmann_json::nlohmann_json)
