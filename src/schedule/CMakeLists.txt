yoke_room(schedule rate_book.cpp scheduler.cpp shares.cpp worker_meter.cpp)
