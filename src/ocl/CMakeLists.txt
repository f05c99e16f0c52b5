# handle.cpp comes first: in a unity build, its mark on `handle_calls` counts only before their first use.
yoke_room(ocl handle.cpp

          arg_descriptions.cpp buffer.cpp call.cpp command_timeline.cpp command_trace.cpp context.cpp device.cpp
          device_container.cpp driver_lock.cpp error.cpp event.cpp image.cpp kernel.cpp launch_turns.cpp local_size.cpp
          lasting_part.cpp log_lines.cpp platform.cpp program.cpp
          queue.cpp queue_boxes.cpp queue_svm.cpp scoped_map.cpp support.cpp svm.cpp work_size.cpp written_names.cpp)
