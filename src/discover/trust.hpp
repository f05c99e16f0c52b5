/// Which devices may get work. Any thread may call these.
#pragma once

#include "discover/device_facts.hpp"
#include "yoke/ocl/context.hpp"

#include <optional>
#include <string>

namespace yoke::detail {

/// A new context on `device`, which has run the self-test unless its verdict was known. Throws `ocl::error`.
ocl::context tested_context(const ocl::device& device, const device_facts& facts);

/// Why `device` is left out, if it has failed the self-test here or in an earlier process. It runs no test.
std::optional<std::string> known_fault(const ocl::device& device, const device_facts& facts);

/// The context for a worker. Unless the user has vouched for the device, it is a `tested_context`, and a
/// fault throws `no_device`.
ocl::context trusted_context(const ocl::device& device, const device_facts& facts);

/// The user has named `device`, so its worker starts whatever the self-test would say.
void vouch_for(const ocl::device& device);

/// Whether `device` was vouched for and has no verdict, which its worker will then never bring.
bool skipped_its_test(const ocl::device& device, const device_facts& facts);

} // namespace yoke::detail
