#pragma once

#include "discover/selector.hpp"
#include "discover/trust.hpp"
#include "yoke/discover/device_listing.hpp"
#include "yoke/ocl/device.hpp"

#include <array>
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

    const std::vector<ordered_device>& devices() const { return ordered_; }
    const std::vector<skipped_platform>& skipped() const { return skipped_; }
    const ocl::device& handle_of(const ordered_device& device) const {
        return slots_[device.position].device;
    }

    /// Why `device` cannot work under `selector`; nothing if it can. The first call for a device and
    /// `last` makes a context, and runs what is due of the self-test up to that stage.
    std::optional<std::string> trial_failure(const ordered_device& device, const device_selector& selector,
                                             test_stage last) const;

    /// What `selector` matches, aliases included, among the devices that it names or that have no known
    /// fault.
    std::vector<ordered_device> matching(const device_selector& selector) const;

    /// Throws `no_device`, with a message that lists the candidates or says what to install.
    [[noreturn]] void refuse_for_no_match(const device_selector& selector) const;

private:
    struct trial {
        std::once_flag tried;
        std::optional<std::string> failed_call;
    };
    struct slot {
        ocl::device device;
        std::array<trial, 2> trials; ///< By `test_stage`.
    };

    device_inventory();
    void add_platform(const ocl::platform& platform, std::vector<device_facts>& facts);

    mutable std::deque<slot> slots_; ///< By position.
    std::vector<ordered_device> ordered_;
    std::vector<skipped_platform> skipped_;
};

} // namespace yoke::detail
