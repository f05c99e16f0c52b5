yoke_test(array array_test.cpp COPYING)
yoke_test(expression expression_test.cpp user_code_test.cpp)
yoke_test(scalar scalar_property_test.cpp scalar_test.cpp)
yoke_test(array_faults device_limits_test.cpp repetition_test.cpp resident_test.cpp FAULTS)
