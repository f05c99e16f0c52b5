yoke_test(scan scan_test.cpp COPYING)
yoke_test(sort sort_test.cpp FAULTS)

yoke_test(reduce reduce_test.cpp COPYING FAULTS)
yoke_test(breadth fold_test.cpp move_test.cpp FAULTS)
