yoke_room(storage layout.cpp placement.cpp storage.cpp transfer.cpp)
