#pragma once

#include "discover/device_facts.hpp"
#include "yoke/ocl/error.hpp"

namespace yoke::detail {

/// Throws a refused OpenCL call as `out_of_memory` or `launch_error`, naming the device.
[[noreturn]] void fail_refused(const device_facts& device, const ocl::error& refusal);

/// Throws for a command that was accepted and then ended with the negative `status`.
[[noreturn]] void fail_after_acceptance(const device_facts& device, cl_int status);

} // namespace yoke::detail
