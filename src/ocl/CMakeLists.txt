yoke_room(ocl buffer.cpp call.cpp command_timeline.cpp command_trace.cpp
          context.cpp device.cpp device_container.cpp error.cpp event.cpp handle.cpp
          image.cpp kernel.cpp launch_turns.cpp local_size.cpp platform.cpp program.cpp queue.cpp queue_boxes.cpp queue_svm.cpp
          scoped_map.cpp support.cpp svm.cpp work_size.cpp)
