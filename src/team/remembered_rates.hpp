#pragma once

#include "discover/device_facts.hpp"
#include "schedule/rate_book.hpp"

#include <mutex>

namespace yoke::detail {

/// A device's `rate_book`, for any thread, kept in the cache folder from one process to the next.
class remembered_rates {
public:
    explicit remembered_rates(const device_facts& device);

    template <class Read>
    void read(const Read& use) const {
        const std::lock_guard lock(mutex_);
        use(book_);
    }

    template <class Change>
    void change(const Change& use) {
        const std::lock_guard lock(mutex_);
        use(book_);
        has_news_ = true;
    }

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
