# The analyser is a program of its own, because drivers load other versions of LLVM into yoke's process.
if(PROJECT_IS_TOP_LEVEL)
  set(YOKE_ANALYSER ON CACHE STRING "Build yoke-analyser: ON, OFF, or the path of one that is built already")
  set(YOKE_LLVM_ROOT "" CACHE PATH "The Clang and LLVM to build yoke-analyser on, such as /usr/lib/llvm-16")
  option(YOKE_ANALYSER_STATIC "Link Clang and LLVM into yoke-analyser, so that it runs where they are missing" OFF)
endif()

# The library looks for it along the run path of the file that holds the library's code. CMake puts a program's link
# folders on that path, and takes both kinds off when it installs.
function(yoke_find_analyser_in folder)
  add_dependencies(yoke yoke_analyser)
  add_dependencies(yoke_internal yoke_analyser)
  target_link_directories(yoke_internal INTERFACE ${folder})
  if(BUILD_SHARED_LIBS)
    set_property(TARGET yoke APPEND PROPERTY BUILD_RPATH ${folder})
  else()
    target_link_directories(yoke INTERFACE $<BUILD_INTERFACE:${folder}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_LIBDIR}>)
  endif()
endfunction()

# LLVM's CMake package is not used: it needs a C compiler, and Debian's names files that other packages hold.
set(llvm "")
set(roots /usr/lib/llvm-16 /usr/lib/llvm-19 /usr/lib/llvm-18 /usr/lib/llvm-17)
if(YOKE_LLVM_ROOT)
  set(roots ${YOKE_LLVM_ROOT})
elseif(CMAKE_CROSSCOMPILING)
  list(TRANSFORM roots PREPEND "${CMAKE_SYSROOT}")
  list(FILTER roots EXCLUDE REGEX "^/usr/lib/llvm-")
endif()
foreach(root IN LISTS roots)
  file(GLOB base_header ${root}/lib/clang/*/include/opencl-c-base.h)
  if(base_header AND EXISTS ${root}/include/clang/AST/Decl.h AND EXISTS ${root}/include/llvm/IR/Module.h
     AND EXISTS ${root}/lib/libclang-cpp.so AND EXISTS ${root}/lib/libLLVM.so)
    set(llvm ${root})
    break()
  endif()
endforeach()

if(IS_ABSOLUTE "${YOKE_ANALYSER}")
  cmake_path(GET YOKE_ANALYSER PARENT_PATH folder)
  if(NOT EXISTS ${YOKE_ANALYSER} OR NOT YOKE_ANALYSER MATCHES "/yoke-analyser$")
    message(FATAL_ERROR "YOKE_ANALYSER is '${YOKE_ANALYSER}', but must be ON, OFF or a file called yoke-analyser")
  endif()
  add_executable(yoke_analyser IMPORTED GLOBAL)
  set_target_properties(yoke_analyser PROPERTIES IMPORTED_LOCATION ${YOKE_ANALYSER} LLVM_HEADERS "${llvm}/include")
  yoke_find_analyser_in(${folder})
  return()
elseif(DEFINED YOKE_ANALYSER AND NOT YOKE_ANALYSER)
  return()
elseif(YOKE_ANALYSER MATCHES /)
  message(FATAL_ERROR "YOKE_ANALYSER is '${YOKE_ANALYSER}', but must be ON, OFF or an absolute path")
elseif(NOT llvm)
  message(WARNING "yoke-analyser is left out, so each launch of your own kernels will stay on one device. It needs "
                  "libclang-16-dev, libclang-cpp16-dev and llvm-16-dev, or YOKE_LLVM_ROOT.")
  return()
endif()

# Clang's own header is built in, since a machine may have the libraries without it.
list(GET base_header 0 base_header)
file(READ ${base_header} base_text)
file(CONFIGURE OUTPUT base_header.inc CONTENT "R\"yoke_cl(@base_text@)yoke_cl\"\n" @ONLY)

# It must fit LLVM's libraries, whichever standard library and way of linking the application has chosen.
foreach(flags CMAKE_CXX_FLAGS CMAKE_EXE_LINKER_FLAGS)
  string(REGEX REPLACE "(^| )(-stdlib=|-static|-D_GLIBCXX_(DEBUG|USE_CXX11_ABI)|-m32|-lc\\+\\+)[^ ]*" "" ${flags} "${${flags}}")
endforeach()
if(NOT PROJECT_IS_TOP_LEVEL)
  set_directory_properties(PROPERTIES COMPILE_DEFINITIONS "" COMPILE_OPTIONS "" LINK_OPTIONS "")
endif()

add_executable(yoke_analyser built_ins.cpp calls.cpp control_flow.cpp front_end.cpp graph.cpp images.cpp main.cpp
  memory.cpp parameters.cpp pointers.cpp preparation.cpp private_arrays.cpp translation.cpp values.cpp)
yoke_compiler_options(yoke_analyser)
# Its time is spent inside Clang, and it compiles in half the time like this.
target_compile_options(yoke_analyser PRIVATE -fno-rtti -Wshadow $<$<CONFIG:Release>:-Og>)
# LLVM's values have an operator new of their own, which g++ takes for a mismatch.
target_compile_options(yoke_analyser PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-mismatched-new-delete>)
# Sanitizers change the layout of LLVM's classes, which must be that of its libraries.
target_compile_options(yoke_analyser PRIVATE -fno-sanitize=all)
target_link_options(yoke_analyser PRIVATE -fno-sanitize=all)
target_include_directories(yoke_analyser PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(yoke_analyser SYSTEM PRIVATE ${llvm}/include ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(yoke_analyser PROPERTIES
  LLVM_HEADERS ${llvm}/include UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 OUTPUT_NAME yoke-analyser
  RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>) # the expression keeps a configuration's name off it

if(YOKE_ANALYSER_STATIC AND EXISTS ${llvm}/lib/libclangFrontend.a AND EXISTS ${llvm}/lib/libLLVMCore.a)
  file(GLOB archives ${llvm}/lib/libclang[A-Z]*.a ${llvm}/lib/libLLVM*.a)
  find_library(YOKE_TINFO NAMES libtinfo.a tinfo REQUIRED)
  find_library(YOKE_ZSTD NAMES libzstd.a zstd libzstd.so.1 REQUIRED)
  target_sources(yoke_analyser PRIVATE no_polly.cpp)
  target_link_libraries(yoke_analyser PRIVATE -Wl,--gc-sections,--as-needed,--start-group ${archives} -Wl,--end-group
    ${YOKE_TINFO} ${YOKE_ZSTD} ZLIB::ZLIB Threads::Threads ${CMAKE_DL_LIBS})
else()
  if(YOKE_ANALYSER_STATIC)
    message(WARNING "${llvm} has no static libraries, so yoke-analyser will need libclang-cpp and libLLVM")
  endif()
  target_link_libraries(yoke_analyser PRIVATE ${llvm}/lib/libclang-cpp.so ${llvm}/lib/libLLVM.so)
  set_target_properties(yoke_analyser PROPERTIES INSTALL_RPATH "$ORIGIN;${llvm}/lib")
endif()
yoke_find_analyser_in(${PROJECT_BINARY_DIR}/bin)
