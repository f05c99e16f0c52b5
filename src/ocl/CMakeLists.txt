yoke_room(ocl buffer.cpp call.cpp context.cpp device.cpp device_container.cpp error.cpp event.cpp handle.cpp
          kernel.cpp platform.cpp program.cpp queue.cpp support.cpp)
