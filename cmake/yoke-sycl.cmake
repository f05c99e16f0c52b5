# The optional component yoke::sycl: the library, and the flag that turns SYCL on in DPC++.
if(NOT TARGET yoke::sycl)
  add_library(yoke::sycl INTERFACE IMPORTED ${yoke_sycl_scope})
  set_target_properties(yoke::sycl PROPERTIES INTERFACE_LINK_LIBRARIES yoke::yoke
    INTERFACE_COMPILE_OPTIONS $<$<COMPILE_LANGUAGE:CXX>:-fsycl> INTERFACE_LINK_OPTIONS -fsycl)
endif()

if(DEFINED yoke_FIND_REQUIRED_sycl) # It was asked for, as required or as optional.
  include(CheckCXXSourceCompiles)
  include(CMakePushCheckState)
  cmake_push_check_state(RESET)
  set(CMAKE_REQUIRED_FLAGS -fsycl)
  set(CMAKE_REQUIRED_QUIET ${yoke_FIND_QUIETLY})
  check_cxx_source_compiles("#if !__has_include(<sycl/sycl.hpp>)\n#error\n#endif\nint main() {}" yoke_sycl_FOUND)
  cmake_pop_check_state()
  if(yoke_FIND_REQUIRED_sycl AND NOT yoke_sycl_FOUND)
    set(yoke_FOUND FALSE)
    set(yoke_NOT_FOUND_MESSAGE
      "the component sycl needs a compiler that takes -fsycl, such as icpx, but this is ${CMAKE_CXX_COMPILER}")
  endif()
endif()
