# The library's rooms, in order: each may include only those before it. .ci/check-rooms reads this line.
set(yoke_rooms base os schedule coherence analysis trace ocl discover compile npy memory team execute data launch array algorithm linear dynamic mpi)

# yoke is what users link. yoke_internal holds the same code with nothing hidden, for tests of private classes.
add_library(yoke)
add_library(yoke::yoke ALIAS yoke)
add_library(yoke_internal STATIC EXCLUDE_FROM_ALL)

add_library(yoke_private_view INTERFACE)
target_include_directories(yoke_private_view INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/embedded)
target_link_libraries(yoke_private_view INTERFACE OpenCL::OpenCL Threads::Threads fmt::fmt ZLIB::ZLIB ${CMAKE_DL_LIBS})

function(yoke_room_options target)
  yoke_compiler_options(${target})
  target_compile_options(${target} PRIVATE -Wshadow -Wconversion -Wno-sign-conversion)
  target_link_libraries(${target} PRIVATE yoke_private_view)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

yoke_precompile(yoke_room_headers <fmt/core.h>)
yoke_room_options(yoke_room_headers)

function(yoke_library_options target)
  # nodelete: helper threads and the exit handler outlive a plug-in that is unloaded, so their code must too.
  if(BUILD_SHARED_LIBS)
    target_link_options(${target} PRIVATE LINKER:-z,nodelete)
    target_link_options(${target} PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/exports.map)
  else()
    target_link_options(${target} INTERFACE LINKER:-z,nodelete)
  endif()
  set_target_properties(${target} PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endfunction()

# yoke_room(NAME FILE...) adds a room's .cpp and .cl files to the library.
function(yoke_room name)
  set(kernels ${ARGN})
  list(FILTER kernels INCLUDE REGEX "\\.cl$")
  list(FILTER ARGN EXCLUDE REGEX "\\.cl$")
  add_library(yoke_${name} OBJECT ${ARGN})
  yoke_embed(yoke_${name} ${kernels})
  yoke_room_options(yoke_${name})
  yoke_use_precompiled(yoke_${name} yoke_room_headers)
  target_sources(yoke PRIVATE $<TARGET_OBJECTS:yoke_${name}>)
  target_sources(yoke_internal PRIVATE $<TARGET_OBJECTS:yoke_${name}>)
endfunction()

foreach(room IN LISTS yoke_rooms)
  if(yoke_has_mpi OR NOT room STREQUAL "mpi")
    add_subdirectory(${room})
  endif()
endforeach()

target_link_libraries(yoke_internal PUBLIC yoke_private_view)

target_compile_features(yoke PUBLIC cxx_std_20)
target_include_directories(yoke PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(yoke PUBLIC OpenCL::OpenCL Threads::Threads PRIVATE fmt::fmt ZLIB::ZLIB ${CMAKE_DL_LIBS})
yoke_library_options(yoke)
