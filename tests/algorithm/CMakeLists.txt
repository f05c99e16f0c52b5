yoke_test(merge awkward_elements_test.cpp binned_move_test.cpp merge_test.cpp FAULTS)
yoke_test(race race_test.cpp)
yoke_test(order_statistics order_statistics_test.cpp)
yoke_test(runs accuracy_test.cpp runs_test.cpp)
yoke_test(scan scan_test.cpp COPYING)
yoke_test(sort sort_test.cpp FAULTS)

yoke_test(reduce reduce_test.cpp COPYING FAULTS)
yoke_test(breadth fold_test.cpp functor_test.cpp move_test.cpp spellings_test.cpp FAULTS)
