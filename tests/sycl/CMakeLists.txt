# A project of its own, since it needs a SYCL compiler. `./dev test --sycl` builds it against an installed yoke.
cmake_minimum_required(VERSION 3.22)
project(yoke_sycl_tests LANGUAGES CXX)

find_package(yoke REQUIRED COMPONENTS sycl)
find_package(GTest REQUIRED)
enable_testing()
add_compile_options(-Wall -Wextra -Werror)

add_executable(sycl_example example.cpp)
target_link_libraries(sycl_example PRIVATE yoke::sycl)
add_test(NAME sycl.example COMMAND sycl_example)

add_executable(sycl_test buffer_test.cpp queue_test.cpp)
target_include_directories(sycl_test PRIVATE ..)
target_link_libraries(sycl_test PRIVATE yoke::sycl GTest::gtest_main ${CMAKE_DL_LIBS})
# queue_test.cpp stands in for sycl::queue::get_backend.
target_link_options(sycl_test PRIVATE LINKER:--wrap=_ZNK4sycl3_V15queue11get_backendEv)
add_test(NAME sycl COMMAND sycl_test)

set_tests_properties(sycl sycl.example PROPERTIES TIMEOUT 600
  ENVIRONMENT "YOKE_CACHE_DIR=${PROJECT_BINARY_DIR}/cache;POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/cache/pocl")
