yoke_test(memory INTERNAL FAULTS notice_board_test.cpp pool_test.cpp stream_test.cpp transfer_test.cpp)
