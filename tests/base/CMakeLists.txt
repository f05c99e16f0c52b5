yoke_test(base INTERNAL base_test.cpp)
