# The OpenCL platform holds a copy of the library, with a loader of its own in place of the system's.
add_library(yoke_platform_room OBJECT
  backlog.cpp
  box_commands.cpp
  buffer_calls.cpp
  buffer_commands.cpp
  buffer_home.cpp
  buffer_transfers.cpp
  build_calls.cpp
  command_times.cpp
  commands.cpp
  context_calls.cpp
  device_calls.cpp
  device_extensions.cpp
  engine_call.cpp
  engine_launch.cpp
  entry.cpp
  event_status.cpp
  held_commands.cpp
  image_calls.cpp
  image_commands.cpp
  image_pixels.cpp
  kernel_calls.cpp
  kernel_commands.cpp
  kernel_launch.cpp
  launch_by_speed.cpp
  launch_history.cpp
  launch_tally.cpp
  lead_launch.cpp
  memory.cpp memory_sizes.cpp
  program_build.cpp
  program_calls.cpp
  program_recipe.cpp
  queue_calls.cpp
  stream_ends.cpp
  team_device.cpp
  window_cache.cpp worker_choice.cpp
  ../ocl/own_loader.cpp ../ocl/passed_calls.cpp ../os/platform/system.cpp)
yoke_room_options(yoke_platform_room)
yoke_use_precompiled(yoke_platform_room yoke_room_headers)

get_directory_property(rooms DIRECTORY .. DEFINITION yoke_rooms)
list(REMOVE_ITEM rooms linear dynamic mpi)
list(TRANSFORM rooms REPLACE "(.+)" "$<TARGET_OBJECTS:yoke_\\1>")
add_library(yoke_platform MODULE $<TARGET_OBJECTS:yoke_platform_room> ${rooms})
target_link_libraries(yoke_platform PRIVATE Threads::Threads fmt::fmt ZLIB::ZLIB ${CMAKE_DL_LIBS})
target_link_options(yoke_platform PRIVATE
  LINKER:-z,nodelete LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# A call that own_loader.cpp lacks must not be left to the application's loader.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_options(yoke_platform PRIVATE LINKER:--no-undefined)
endif()

# A process has one libstdc++, the first that is loaded, and a driver that has brought a newer one then fails to load.
include(CheckLinkerFlag)
check_linker_flag(CXX -static-libstdc++ YOKE_HAS_STATIC_LIBSTDCXX)
if(YOKE_HAS_STATIC_LIBSTDCXX AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_library(yoke_platform_fmt OBJECT own_fmt.cpp)
  yoke_room_options(yoke_platform_fmt)
  target_sources(yoke_platform PRIVATE $<TARGET_OBJECTS:yoke_platform_fmt>)
  target_link_options(yoke_platform PRIVATE -static-libstdc++ LINKER:--as-needed)
endif()

# It lies beside the analyser, and in a build also beside the command.
set_target_properties(yoke_platform PROPERTIES
  OUTPUT_NAME yoke-platform LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(TARGET yoke_analyser)
  add_dependencies(yoke_platform yoke_analyser)
endif()
if(YOKE_ANALYSER MATCHES "^(/.*)/yoke-analyser$")
  set_target_properties(yoke_platform PROPERTIES BUILD_RPATH ${CMAKE_MATCH_1})
endif()
install(TARGETS yoke_platform DESTINATION ${CMAKE_INSTALL_LIBDIR}/yoke)
