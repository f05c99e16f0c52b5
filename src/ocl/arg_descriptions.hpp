/// Names and types of kernels' parameters.
///
/// NVIDIA's assembler rejects a whole program if -cl-kernel-arg-info is given and one of its kernels has no
/// parameters. Such a program is built without the option, and its other kernels are described from a
/// stand-in: a copy, never run, in which every kernel has a parameter. A part that is compiled for
/// linking meets the assembler only in the linker, and is mended then.
#pragma once

#include "yoke/ocl/kernel.hpp"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace yoke::detail {

/// Calls `attempt(options)`, and once more without -cl-kernel-arg-info if the assembler failed over that.
void with_options_that_assemble(const std::string& options,
                                const std::function<void(const std::string&)>& attempt);

/// PTX text without the commas that end an empty list of parameters in its descriptions.
std::string without_stray_commas(std::string assembly);

/// Compiled `parts`, with a mended copy for each that NVIDIA's linker cannot read. Nothing if there is none.
std::optional<std::vector<ocl::program>> mended_parts(std::vector<ocl::program> parts);

/// Nothing if neither the driver nor a stand-in describes it.
std::optional<ocl::arg_info> describe_arg(const ocl::kernel& function, unsigned index);

} // namespace yoke::detail
