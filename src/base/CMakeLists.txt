yoke_room(base cache_paths.cpp checksum.cpp element_type.cpp error.cpp files.cpp helper_threads.cpp linux.cpp log.cpp
          output_target.cpp process_exit.cpp settings.cpp sizes.cpp)
target_compile_definitions(yoke_base PRIVATE YOKE_VERSION="${PROJECT_VERSION}")
