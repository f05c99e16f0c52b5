#pragma once

#include "discover/device_facts.hpp"
#include "yoke/ocl/context.hpp"
#include "yoke/ocl/device.hpp"
#include "yoke/ocl/program.hpp"

#include <string>

namespace yoke::detail {

struct built_program {
    ocl::program program;
    bool from_cache = false;
};

/// Builds yoke's own kernel text, which includes no files, or loads it from the disk cache.
/// Throws `build_error`. Any thread may call it.
built_program build_program(const ocl::context& context, const ocl::device& device, const device_facts& facts,
                            const std::string& text, const std::string& options);

} // namespace yoke::detail
