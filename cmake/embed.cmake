# yoke_embed(TARGET FILE...) turns OpenCL C files into C++ constants.
#
# src/algorithm/sort/radix.cl becomes the header "algorithm/sort/radix.cl.hpp", which defines the
# std::string_view yoke::embedded::radix_cl. The text starts with a #line, so a build log names the file.
function(yoke_embed target)
  foreach(file IN LISTS ARGN)
    set(input ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR}/src ${input})
    set(output ${PROJECT_BINARY_DIR}/embedded/${path}.hpp)
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed_file.cmake)
    add_custom_command(OUTPUT ${output} DEPENDS ${input} ${script} VERBATIM
      COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DOUTPUT=${output} -DLABEL=yoke/${path} -P ${script})
    target_sources(${target} PRIVATE ${output})
  endforeach()
endfunction()
