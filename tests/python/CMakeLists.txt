set(environment
  PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONPYCACHEPREFIX=${PROJECT_BINARY_DIR}/test-cache/python
  POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache/pocl YOKE_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache/yoke
  YOKE_TEST_BUILD=${PROJECT_BINARY_DIR} YOKE_TEST_CMAKE=${CMAKE_COMMAND} OPENBLAS_NUM_THREADS=1)
get_directory_property(python DIRECTORY ${PROJECT_SOURCE_DIR}/src/python DEFINITION Python_EXECUTABLE)
add_test(NAME python COMMAND ${python} -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(python PROPERTIES ENVIRONMENT "${environment}" COST 100)
