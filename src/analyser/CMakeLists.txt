# The analyser is a program of its own, because drivers load other versions of LLVM into yoke's process.
# LLVM's CMake package is not used: it needs a C compiler, and Debian's names files that other packages hold.
set(YOKE_LLVM_ROOT "" CACHE PATH "The Clang and LLVM to build yoke-analyser on, such as /usr/lib/llvm-16")
set(roots /usr/lib/llvm-16 /usr/lib/llvm-19 /usr/lib/llvm-18 /usr/lib/llvm-17)
if(YOKE_LLVM_ROOT)
  set(roots ${YOKE_LLVM_ROOT})
endif()
foreach(root IN LISTS roots)
  file(GLOB base_header ${root}/lib/clang/*/include/opencl-c-base.h)
  if(base_header AND EXISTS ${root}/include/clang/AST/Decl.h AND EXISTS ${root}/include/llvm/IR/Module.h
     AND EXISTS ${root}/lib/libclang-cpp.so AND EXISTS ${root}/lib/libLLVM.so)
    set(llvm ${root})
    break()
  endif()
endforeach()
if(NOT llvm)
  message(WARNING "yoke-analyser is left out. It needs libclang-16-dev, libclang-cpp16-dev and llvm-16-dev, "
                  "or YOKE_LLVM_ROOT.")
  return()
endif()

# Clang's own header is built in, since a machine may have the libraries without it.
list(GET base_header 0 base_header)
file(READ ${base_header} base_text)
file(CONFIGURE OUTPUT base_header.inc CONTENT "R\"yoke_cl(@base_text@)yoke_cl\"\n" @ONLY)

add_executable(yoke_analyser built_ins.cpp control_flow.cpp front_end.cpp graph.cpp main.cpp preparation.cpp
  translation.cpp)
yoke_compiler_options(yoke_analyser)
# Its time is spent inside Clang, and it compiles in half the time like this.
target_compile_options(yoke_analyser PRIVATE -fno-rtti -Wshadow $<$<CONFIG:Release>:-Og>)
# Sanitizers change the layout of LLVM's classes, which must be that of its libraries.
target_compile_options(yoke_analyser PRIVATE -fno-sanitize=all)
target_link_options(yoke_analyser PRIVATE -fno-sanitize=all)
target_include_directories(yoke_analyser PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(yoke_analyser SYSTEM PRIVATE ${llvm}/include ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(yoke_analyser PRIVATE ${llvm}/lib/libclang-cpp.so ${llvm}/lib/libLLVM.so)
set_target_properties(yoke_analyser PROPERTIES
  LLVM_HEADERS ${llvm}/include UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 OUTPUT_NAME yoke-analyser RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
