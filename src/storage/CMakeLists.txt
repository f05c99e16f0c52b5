yoke_room(storage compound_type.cpp executor.cpp layout.cpp placement.cpp relay.cpp storage.cpp transfer.cpp)
