yoke_test(reduce reduce_test.cpp COPYING FAULTS)
