yoke_room(execute executor.cpp relay.cpp task_pool.cpp task_queue.cpp transfer.cpp)
