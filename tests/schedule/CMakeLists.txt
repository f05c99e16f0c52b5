yoke_test(schedule INTERNAL balancer_test.cpp lineup_test.cpp rate_book_test.cpp scheduler_test.cpp
          simulation.cpp cluster_simulation.cpp rank_scheduler_test.cpp)
