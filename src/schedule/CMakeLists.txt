yoke_room(schedule lineup.cpp rank_scheduler.cpp rate_book.cpp scheduler.cpp shares.cpp worker_meter.cpp)
