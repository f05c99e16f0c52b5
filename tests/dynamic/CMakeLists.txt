# tests/python compares this room with NumPy. These few need no Python.
yoke_test(dynamic ndarray_test.cpp INTERNAL)
target_link_libraries(dynamic_test PRIVATE yoke_dynamic)
