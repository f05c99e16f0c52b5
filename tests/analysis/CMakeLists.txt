# Stands in for a test that cannot be built here, so that `./dev test` counts it as skipped.
function(yoke_skipped_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped ${name}: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endfunction()

if(NOT TARGET yoke_analyser)
  yoke_skipped_test(analysis "yoke-analyser is not built")
  return()
endif()

function(yoke_analysis_test name)
  yoke_test(${name} INTERNAL ${ARGN})
  add_dependencies(${name}_test yoke_analyser)
  target_compile_definitions(${name}_test PRIVATE YOKE_TEST_ANALYSER="$<TARGET_FILE:yoke_analyser>")
endfunction()

yoke_analysis_test(analysis analyser_test.cpp footprint_test.cpp trap_test.cpp)

find_library(YOKE_OCLGRIND oclgrind)
if(NOT YOKE_OCLGRIND)
  yoke_skipped_test(soundness "liboclgrind-dev is not installed")
  return()
endif()

# Oclgrind has no run-time type information. Its headers name one class of LLVM's, which is not used here.
add_library(yoke_access_log STATIC access_log.cpp)
yoke_compiler_options(yoke_access_log)
target_compile_options(yoke_access_log PRIVATE -fno-rtti)
target_include_directories(yoke_access_log PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(yoke_access_log SYSTEM PRIVATE $<TARGET_PROPERTY:yoke_analyser,LLVM_HEADERS>)
target_link_libraries(yoke_access_log PRIVATE yoke_private_view ${YOKE_OCLGRIND})

yoke_analysis_test(soundness kernel_generator.cpp soundness_test.cpp)
target_link_libraries(soundness_test PRIVATE yoke_access_log)
