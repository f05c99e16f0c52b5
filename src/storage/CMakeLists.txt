yoke_room(storage compound_type.cpp layout.cpp placement.cpp storage.cpp transfer.cpp)
