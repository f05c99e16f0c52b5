#pragma once

#include "yoke/ocl/platform.hpp"

#include <functional>

namespace yoke::ocl {

/// What a filter made of one device.
struct verdict {
    ocl::device device;
    std::optional<std::string> refusal; ///< Why it was left out; nothing if it was kept.
};

/// Chooses among devices, and can say why it refuses one. Filters are values, and compose with `&&`, `||` and
/// `!`: `filters::type(CL_DEVICE_TYPE_GPU) && !filters::vendor("mesa") && filters::same_platform()`.
class YOKE_API device_filter {
public:
    /// Sees the devices that earlier filters kept, in order, and sets the refusal of each that it leaves out.
    using rule = std::function<void(std::vector<verdict>& candidates)>;

    /// Keeps every device.
    device_filter();
    /// `description` says what the kept devices have, and completes the words "a device with".
    device_filter(std::string description, rule judge);

    const std::string& description() const noexcept { return description_; }

    /// A verdict for each of `devices`, in their order.
    std::vector<verdict> judge(const std::vector<device>& devices) const;
    /// The `devices` that the filter keeps, in their order.
    std::vector<device> keep(const std::vector<device>& devices) const;

    /// `second` sees only what `first` kept.
    friend YOKE_API device_filter operator&&(const device_filter& first, const device_filter& second);
    friend YOKE_API device_filter operator||(const device_filter& one, const device_filter& other);
    friend YOKE_API device_filter operator!(const device_filter& unwanted);

private:
    std::string description_;
    rule rule_;
};

/// The devices of all platforms that `filter` keeps, in the loader's order. Hardware that two drivers offer
/// is listed twice.
YOKE_API std::vector<device> devices(const device_filter& filter = {});

namespace filters {

/// Devices that claim no type outside `types`. So a simulator that claims them all does not pass for a GPU.
YOKE_API device_filter type(cl_device_type types);

/// Devices whose name, vendor or platform's name holds `text`, in any letter case.
YOKE_API device_filter name(std::string text);
YOKE_API device_filter vendor(std::string text);
YOKE_API device_filter platform_name(std::string text);

YOKE_API device_filter extension(std::string name);
YOKE_API device_filter version(api_version least);
/// At least this much global memory.
YOKE_API device_filter memory(std::size_t bytes);

/// All of the CL_QUEUE_* or CL_DEVICE_SVM_* bits. An unknown bit is an `argument_error`.
YOKE_API device_filter queue_modes(cl_command_queue_properties modes);
YOKE_API device_filter svm(cl_bitfield capabilities);

/// Devices that can share objects with OpenGL.
YOKE_API device_filter gl_sharing();

/// Devices on the platform of the first one that it sees, so that they can form one context.
YOKE_API device_filter same_platform();

/// Devices for which `predicate` holds.
YOKE_API device_filter where(std::function<bool(const device&)> predicate,
                             std::string description = "what the predicate asks");

} // namespace filters
} // namespace yoke::ocl
