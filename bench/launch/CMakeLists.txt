yoke_benchmark(team team_speed.cpp)
yoke_benchmark(loops loops.cpp)
yoke_benchmark(streaming streaming.cpp)

yoke_benchmark(simulated simulated.cpp ${PROJECT_SOURCE_DIR}/tests/schedule/simulation.cpp
               $<TARGET_OBJECTS:yoke_schedule>)
target_include_directories(simulated_bench PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
