yoke_benchmark(compile_time compile_time.cpp)
target_compile_definitions(compile_time_bench PRIVATE
  YOKE_COMPILER="${CMAKE_CXX_COMPILER}" YOKE_CHECKOUT="${PROJECT_SOURCE_DIR}")

# To run the peer's program, and see that it does the job.
add_executable(boost_quick_start EXCLUDE_FROM_ALL boost_quick_start.cpp)
yoke_compiler_options(boost_quick_start)
target_link_libraries(boost_quick_start PRIVATE OpenCL::OpenCL)
