#pragma once

#include "discover/device_facts.hpp"
#include "yoke/ocl/error.hpp"

#include <cstdint>
#include <exception>

namespace yoke::detail {

/// Throws a refused OpenCL call as `out_of_memory` or `launch_error`, naming the device.
[[noreturn]] void fail_refused(const device_facts& device, const ocl::error& refusal);

/// Throws for a command that was accepted and then ended with the negative `status`.
[[noreturn]] void fail_after_acceptance(const device_facts& device, cl_int status);

/// Throws a failure that another thread met on behalf of this one.
[[noreturn]] void fail_elsewhere(const std::exception_ptr& failure);

/// How often those three have thrown, and what that count became when they last threw on this thread.
std::uint64_t failures_thrown() noexcept;
std::uint64_t last_failure_of_this_thread() noexcept;

/// For a refusal that is made up for, so that the user never hears of it: puts that number back.
void restore_last_failure_of_this_thread(std::uint64_t before) noexcept;

} // namespace yoke::detail
