yoke_test(compile INTERNAL FAULTS device_rig.cpp splitting_test.cpp)
