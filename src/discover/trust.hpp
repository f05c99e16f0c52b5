/// Which devices may get work. Any thread may call these.
#pragma once

#include "discover/device_facts.hpp"
#include "yoke/ocl/context.hpp"

#include <optional>
#include <string>

namespace yoke::detail {

/// Any work waits for the first stage of the self-test. Only arrays wait for the second, whose builds take
/// seconds.
enum class test_stage { basics, algorithms };

/// Whether `stage` has no verdict on such a device.
bool is_test_due(test_stage stage, const device_facts& facts);

/// Runs each stage up to `last` that has no verdict yet, unless a fault is known. Throws if a call fails.
void run_due_tests(test_stage last, const ocl::context& context, const ocl::device& device,
                   const device_facts& facts);

/// Why such a device is left out, if it has failed either stage here or in an earlier process. It runs no
/// test.
std::optional<std::string> known_fault(const device_facts& facts);

/// Unless the user has vouched for `device`, runs the tests that are due, and throws `no_device` for a fault.
void require_trust(test_stage last, const ocl::context& context, const ocl::device& device,
                   const device_facts& facts);

/// A new context for a worker, on which `require_trust` has passed for the basics.
ocl::context trusted_context(const ocl::device& device, const device_facts& facts);

/// The user has named `device`, so its worker gets work whatever the self-test would say.
void vouch_for(const ocl::device& device);
bool is_vouched_for(const ocl::device& device);

/// Whether `device` was vouched for and lacks a verdict, which its worker will then never bring.
bool skipped_its_test(const ocl::device& device, const device_facts& facts);

} // namespace yoke::detail
