yoke_room(schedule lineup.cpp rate_book.cpp scheduler.cpp shares.cpp worker_meter.cpp)
