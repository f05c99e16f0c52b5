#include "ocl/workarounds/written_names.hpp"

#include "ocl/call.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>

namespace yoke::detail {
namespace {

bool is_in_a_name(char letter) {
    return letter == '_' || std::isalnum(static_cast<unsigned char>(letter)) != 0;
}

} // namespace

std::string with_written_names(std::string said, cl_program about) {
    std::size_t at = said.find(renaming_prefix);
    if (at == std::string::npos) return said;
    const auto source = peek<std::string>(clGetProgramInfo, about, CL_PROGRAM_SOURCE);
    for (; at != std::string::npos; at = said.find(renaming_prefix, at + 1)) {
        const std::string_view rest = std::string_view(said).substr(at);
        const std::string_view name(rest.begin(), std::ranges::find_if_not(rest, is_in_a_name));
        if ((at == 0 || !is_in_a_name(said[at - 1])) && source.find(name) == std::string::npos)
            said.erase(at, std::strlen(renaming_prefix));
    }
    return said;
}

std::string with_written_names(std::string said, cl_kernel about) {
    if (said.find(renaming_prefix) == std::string::npos) return said;
    return with_written_names(std::move(said), peek<cl_program>(clGetKernelInfo, about, CL_KERNEL_PROGRAM));
}

} // namespace yoke::detail
