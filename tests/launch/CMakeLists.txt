yoke_test(launch argument_test.cpp cut_test.cpp declaration_test.cpp grid_test.cpp verification_test.cpp COPYING)
yoke_test(inference plain_argument_test.cpp random_launch_test.cpp wrong_declaration_test.cpp COPYING)
yoke_test(image image_test.cpp COPYING FAULTS)
yoke_test(launch_devices balance_test.cpp blocking_run_test.cpp data_path_test.cpp enqueue_failure_test.cpp
  enqueue_test.cpp enqueue_traffic_test.cpp integrated_gpu_test.cpp sharing_test.cpp FAULTS)
yoke_test(strided strided_test.cpp COPYING FAULTS)
