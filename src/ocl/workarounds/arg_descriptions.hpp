/// Names and types of kernels' parameters.
///
/// NVIDIA's assembler rejects a whole program if -cl-kernel-arg-info is given and one of its kernels has no
/// parameters. Such a program is built without the option, and its other kernels are described from a
/// stand-in: a copy, never run, in which every kernel has a parameter.
#pragma once

#include "yoke/ocl/kernel.hpp"

#include <functional>
#include <optional>
#include <string>

namespace yoke::detail {

/// Calls `attempt(options)`, and once more without -cl-kernel-arg-info if the assembler failed over that.
void with_options_that_assemble(const std::string& options,
                                const std::function<void(const std::string&)>& attempt);

/// The options with which to compile `text` without linking. It then meets the assembler only in the linker,
/// which gives no reason for failing, so on NVIDIA a copy is first built whole to see whether it would.
std::string options_that_link(const ocl::program& text, const std::string& options);

/// Nothing if neither the driver nor a stand-in describes it.
std::optional<ocl::arg_info> describe_arg(const ocl::kernel& function, unsigned index);

} // namespace yoke::detail
