#pragma once

#include "yoke/base/export.hpp"
#include "yoke/discover/device_kind.hpp"

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace yoke {

/// A device as one platform shows it.
struct listed_device {
    std::size_t index = 0; ///< Names the device in a selector.
    std::string name;
    std::string vendor;
    std::string platform;
    std::string driver_version;
    device_kind kind = device_kind::other;
    std::size_t compute_units = 0;
    std::size_t memory_bytes = 0;
    bool fp64 = false;
    bool svm = false;
    std::string uuid;                   ///< Empty if the driver gives none.
    std::string pci;                    ///< Empty if the driver gives none.
    std::vector<listed_device> aliases; ///< This hardware under other platforms.
};

/// A platform, or one device of it, that cannot do any work.
struct skipped_platform {
    std::string platform;
    std::string reason;
};

struct device_listing {
    std::vector<listed_device> devices; ///< Best first.
    std::vector<skipped_platform> skipped;
};

/// Every distinct device of the machine, whatever YOKE_DEVICES says; none if there is no OpenCL platform.
/// It tries a context and the self-test on each, which can take seconds, and lists those that fail as
/// skipped.
YOKE_API device_listing list_devices();

/// The devices that `selector` names, whatever YOKE_DEVICES says. It tries a context and the self-test on
/// each, which can take seconds, and lists those that fail as skipped. Throws `no_device` if none matches,
/// and `argument_error` if the selector is malformed.
YOKE_API device_listing list_devices(std::string_view selector);

} // namespace yoke
