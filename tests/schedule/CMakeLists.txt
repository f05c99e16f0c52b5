yoke_test(schedule INTERNAL rate_book_test.cpp scheduler_test.cpp simulation.cpp)
