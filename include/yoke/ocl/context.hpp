#pragma once

#include "yoke/ocl/platform.hpp"

#include <functional>

namespace yoke::ocl {

struct context_options {
    /// Names and values in turn, with or without the closing 0. The platform is added if it is not named.
    std::vector<cl_context_properties> properties;
    /// Receives the driver's reports, on any thread, for as long as the context exists. What it throws is
    /// lost.
    std::function<void(std::string_view message)> on_error;
};

/// Devices of one platform that share buffers, programs and events.
class YOKE_API context : public device_container<context, cl_context> {
public:
    context() noexcept = default;
    explicit context(const device& only, const context_options& options = {});
    explicit context(const std::vector<device>& devices, const context_options& options = {});

    ocl::platform platform() const { return device_at(0).platform(); }
};

} // namespace yoke::ocl
