yoke_room(base element_type.cpp error.cpp hash.cpp helper_threads.cpp interruption.cpp log.cpp settings.cpp sizes.cpp)
target_compile_definitions(yoke_base PRIVATE YOKE_VERSION="${PROJECT_VERSION}")
