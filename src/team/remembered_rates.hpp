#pragma once

#include "discover/device_facts.hpp"
#include "schedule/rate_book.hpp"

#include <mutex>

namespace yoke::detail {

/// A device's `rate_book`, for any thread, kept in the cache folder from one process to the next.
class remembered_rates {
public:
    explicit remembered_rates(const device_facts& device);

    std::optional<pace> recall(std::uint64_t key) const;

    /// Notes the pace of a launch; nothing means that the device got no work.
    void record(std::uint64_t key, std::optional<pace> measured);

    /// Adds what is new to the file, which other processes may have changed meanwhile.
    void save();

private:
    std::string read_saved() const;

    std::optional<std::string> path_;
    mutable std::mutex mutex_;
    rate_book book_;
    bool has_news_ = false;
};

} // namespace yoke::detail
