add_library(yoke_jobs STATIC jobs.cpp)
yoke_compiler_options(yoke_jobs)
target_include_directories(yoke_jobs PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(yoke_jobs PUBLIC yoke::yoke)
set_target_properties(yoke_jobs PROPERTIES POSITION_INDEPENDENT_CODE ON)

# Whole programs, whose way of beginning or ending is what the tests look at.
add_executable(guest_program guest_program.cpp)
add_library(guest_plugin MODULE guest_plugin.cpp)
add_executable(plugin_host plugin_host.cpp)
foreach(target guest_program guest_plugin plugin_host)
  yoke_compiler_options(${target})
endforeach()
target_link_libraries(guest_program PRIVATE yoke_jobs)
target_link_libraries(guest_plugin PRIVATE yoke_jobs)
# The dynamic loader never unloads a library that exports a "unique" symbol, as g++ makes for templates.
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/plugin.map "{ global: plugin_work; local: *; };")
target_link_options(guest_plugin PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/plugin.map)
target_link_libraries(plugin_host PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

yoke_test(reliability FAULTS drivers_test.cpp failure_test.cpp guest_test.cpp process_test.cpp sweep_test.cpp)
target_link_libraries(reliability_test PRIVATE yoke_jobs)
add_dependencies(reliability_test guest_program guest_plugin plugin_host)
target_compile_definitions(reliability_test PRIVATE YOKE_GUEST_PROGRAM="$<TARGET_FILE:guest_program>"
  YOKE_GUEST_PLUGIN="$<TARGET_FILE:guest_plugin>" YOKE_PLUGIN_HOST="$<TARGET_FILE:plugin_host>"
  YOKE_IS_SHARED=$<BOOL:${BUILD_SHARED_LIBS}>)
