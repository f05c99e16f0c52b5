# Only the Python module uses this room, so the library does not hold it.
add_library(yoke_dynamic OBJECT EXCLUDE_FROM_ALL
  contents.cpp dtype.cpp elementwise.cpp functions.cpp indexing.cpp keys.cpp lazy_values.cpp linear_algebra.cpp
  ndarray.cpp ordering.cpp reductions.cpp sequences.cpp views.cpp
)
yoke_embed(yoke_dynamic complex_functions.cl real_functions.cl)
yoke_room_options(yoke_dynamic)
yoke_use_precompiled(yoke_dynamic yoke_room_headers)
set_target_properties(yoke_dynamic PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
