yoke_test(storage placement_test.cpp INTERNAL)
