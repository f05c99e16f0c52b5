# Writes the text of INPUT as a C++ constant to OUTPUT. See embed.cmake.
file(READ ${INPUT} text)
get_filename_component(name ${INPUT} NAME)
string(MAKE_C_IDENTIFIER ${name} name)
file(WRITE ${OUTPUT} "#pragma once
#include <string_view>
namespace yoke::embedded {
inline constexpr std::string_view ${name} = R\"yoke_cl(#line 1 \"${LABEL}\"\n${text})yoke_cl\";
}
")
