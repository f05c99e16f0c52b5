/// Random kernels, made from OpenCL C's grammar and built-in functions. They end, and stay in their buffers.
#pragma once

#include "analysis/launch_analysis.hpp"

namespace yoke::test {

struct generated_kernel {
    std::string name;
    std::string text;
    detail::analysis::launch_facts launch;
    std::vector<std::string> buffers;
};

/// What a program must have before its generated kernels.
std::string_view generated_prelude();

generated_kernel generate_kernel(std::uint64_t seed);

} // namespace yoke::test
