# handle.cpp comes first: in a unity build, its mark on `handle_calls` counts only before their first use.
yoke_room(ocl handle.cpp

          blocking_transfers.cpp buffer.cpp call.cpp command_timeline.cpp command_trace.cpp context.cpp device.cpp
          device_container.cpp error.cpp event.cpp host_resident.cpp image.cpp kernel.cpp local_size.cpp
          platform.cpp program.cpp queue.cpp queue_boxes.cpp queue_svm.cpp scoped_map.cpp support.cpp svm.cpp
          work_size.cpp

          workarounds/arg_descriptions.cpp workarounds/driver_lock.cpp workarounds/lasting_sub_device.cpp
          workarounds/launch_turns.cpp workarounds/log_lines.cpp workarounds/written_names.cpp)
