#pragma once

#include "discover/selector.hpp"
#include "yoke/discover/device_listing.hpp"
#include "yoke/ocl/device.hpp"

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace yoke::detail {

/// Every device of every platform. Any thread may use it.
class device_inventory {
public:
    /// The process's inventory. It is taken at the first call that finds a device, and then never changes, so
    /// indices keep their meaning.
    static std::shared_ptr<const device_inventory> get();

    const std::vector<ranked_device>& devices() const { return ranked_; }
    const std::vector<skipped_platform>& skipped() const { return skipped_; }
    const ocl::device& handle_of(const ranked_device& device) const { return slots_[device.position].device; }

    /// Why no context can be made on `device`; nothing if one can. Only the first call tries.
    const std::optional<std::string>& context_failure(const ranked_device& device) const;

    /// What `selector` matches, aliases included. Rather than return none it throws `no_device`, whose
    /// message lists the candidates, or says what to install.
    std::vector<ranked_device> matching(const device_selector& selector) const;

private:
    struct slot {
        ocl::device device;
        std::once_flag tried;
        std::optional<std::string> context_failure;
    };

    device_inventory();
    void add_platform(const ocl::platform& platform, std::vector<device_facts>& facts);

    mutable std::deque<slot> slots_; ///< By position.
    std::vector<ranked_device> ranked_;
    std::vector<skipped_platform> skipped_;
};

} // namespace yoke::detail
