# The module yoke._core. Like the platform it holds a copy of the library, with a loader of its own in place of the
# system's, so that it needs nothing but a driver.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "YOKE_PYTHON needs nanobind: run '${Python_EXECUTABLE} -m pip install nanobind'")
endif()

nanobind_add_module(yoke_python NOMINSIZE PROTECT_STACK NB_SUPPRESS_WARNINGS NB_DOMAIN yoke
  array_conversion.cpp
  array_functions.cpp
  array_methods.cpp
  array_object.cpp
  array_operators.cpp
  array_reductions.cpp
  call_arguments.cpp
  errors.cpp
  exchange.cpp
  host_launch.cpp
  kernel_arguments.cpp
  kernels.cpp
  module.cpp
  teams.cpp
  traces.cpp
  waiting.cpp
)
yoke_room_options(yoke_python)
target_link_libraries(yoke_python PRIVATE yoke_trace_reports)
# A build for tests compiles far sooner like this.
set(quick_build $<$<BOOL:${YOKE_ASSERTIONS}>:-O0>)
target_compile_options(yoke_python PRIVATE ${quick_build})
get_directory_property(targets BUILDSYSTEM_TARGETS)
list(FILTER targets INCLUDE REGEX "^nanobind")
target_compile_options(${targets} PRIVATE ${quick_build})
set_target_properties(${targets} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

add_library(yoke_python_system OBJECT ../ocl/own_loader.cpp ../os/platform/system.cpp ../platform/own_fmt.cpp)
yoke_room_options(yoke_python_system)
target_compile_options(yoke_python_system PRIVATE ${quick_build})

get_directory_property(rooms DIRECTORY .. DEFINITION yoke_rooms)
list(REMOVE_ITEM rooms mpi)
list(TRANSFORM rooms REPLACE "(.+)" "$<TARGET_OBJECTS:yoke_\\1>")
target_sources(yoke_python PRIVATE $<TARGET_OBJECTS:yoke_python_system> ${rooms})
target_link_options(yoke_python PRIVATE
  LINKER:-z,nodelete LINKER:--as-needed LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# With the build's folder python/ on PYTHONPATH, `import yoke` finds the module beside links to the sources.
set(package ${PROJECT_BINARY_DIR}/python/yoke)
set_target_properties(yoke_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY $<1:${package}>)
file(MAKE_DIRECTORY ${package})
file(GLOB old_links ${package}/*.py)
file(REMOVE ${old_links} ${package}/py.typed)
set(source ${PROJECT_SOURCE_DIR}/python/yoke)
file(GLOB names CONFIGURE_DEPENDS RELATIVE ${source} ${source}/*.py ${source}/py.typed)
foreach(name IN LISTS names)
  file(CREATE_LINK ${source}/${name} ${package}/${name} SYMBOLIC)
endforeach()

if(TARGET yoke_analyser)
  add_dependencies(yoke_python yoke_analyser)
  set_target_properties(yoke_python PROPERTIES BUILD_RPATH $<TARGET_FILE_DIR:yoke_analyser>)
endif()

nanobind_add_stub(yoke_python_stub MODULE yoke._core OUTPUT ${package}/_core.pyi
  PYTHON_PATH ${PROJECT_BINARY_DIR}/python DEPENDS yoke_python)

# What a wheel holds beside the sources of python/yoke. The module finds the analyser in its own folder.
set(into_wheel DESTINATION yoke COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS yoke_python LIBRARY ${into_wheel})
install(FILES ${package}/_core.pyi ${into_wheel})
if(IS_ABSOLUTE "${YOKE_ANALYSER}")
  install(PROGRAMS ${YOKE_ANALYSER} ${into_wheel})
elseif(TARGET yoke_analyser)
  install(TARGETS yoke_analyser RUNTIME ${into_wheel})
elseif(SKBUILD AND YOKE_ANALYSER) # pip would hide a warning
  message(FATAL_ERROR "The analyser needs libclang-16-dev, libclang-cpp16-dev and llvm-16-dev. Install them, or give "
                      "pip --config-settings=cmake.define.YOKE_ANALYSER=OFF, which keeps each launch of your kernels "
                      "on one device.")
endif()
