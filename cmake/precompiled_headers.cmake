# Headers that most sources read are compiled once. That is left out inside another project, and under a compiler cache,
# which it would defeat.
set(yoke_standard_headers
  <algorithm> <array> <atomic> <chrono> <cmath> <condition_variable> <functional> <map> <memory> <mutex> <numeric>
  <optional> <set> <span> <string> <vector>)

# yoke_precompile(NAME HEADER...) adds a target that compiles the standard headers and these. The caller gives it the
# options of the targets that are to use it.
function(yoke_precompile name)
  set(nothing ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  file(CONFIGURE OUTPUT ${nothing} CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${nothing})
  target_precompile_headers(${name} PRIVATE ${yoke_standard_headers} ${ARGN})
endfunction()

function(yoke_use_precompiled target name)
  if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    target_precompile_headers(${target} REUSE_FROM ${name})
  endif()
endfunction()

# yoke_precompile_public(NAME HEADER...) is the same with <yoke/yoke.hpp>, for programs that use the library.
function(yoke_precompile_public name)
  yoke_precompile(${name} ${ARGN} <yoke/yoke.hpp>)
  yoke_compiler_options(${name})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
endfunction()
