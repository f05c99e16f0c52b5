yoke_test(memory INTERNAL FAULTS pool_test.cpp stream_test.cpp transfer_test.cpp)
