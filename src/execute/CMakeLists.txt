yoke_room(execute task_pool.cpp task_queue.cpp)
