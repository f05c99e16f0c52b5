yoke_room(schedule balancer.cpp lineup.cpp loop_timing.cpp rank_scheduler.cpp rate_book.cpp scheduler.cpp shares.cpp
          trial.cpp worker_meter.cpp)
