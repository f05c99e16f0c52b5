# The summary and the picture of a trace, which the command shares with the Python package.
find_package(nlohmann_json REQUIRED)
add_library(yoke_trace_reports STATIC recording.cpp summary.cpp timeline_svg.cpp ../text_table.cpp)
yoke_room_options(yoke_trace_reports)
yoke_use_precompiled(yoke_trace_reports yoke_room_headers)
target_link_libraries(yoke_trace_reports PRIVATE nlohmann_json::nlohmann_json)
target_compile_options(yoke_trace_reports PRIVATE $<$<CONFIG:Release>:-O1>)
