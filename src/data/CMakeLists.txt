yoke_room(data compound_type.cpp element_shares.cpp executor.cpp host_allocator.cpp layout.cpp relay.cpp storage.cpp
          svm_block.cpp svm_buffer.cpp transfer.cpp)
