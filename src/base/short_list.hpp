#pragma once

#include <cassert>
#include <memory>
#include <span>
#include <type_traits>

namespace yoke::detail {

/// Up to `Most` plain values, for paths on which an allocation, or clearing that much room, would take too
/// long.
template <class T, std::size_t Most>
class short_list {
    static_assert(std::is_trivially_destructible_v<T>);

public:
    void add(const T& item) {
        assert(size_ < Most);
        std::construct_at(&room_.items[size_++], item);
    }

    std::size_t size() const { return size_; }
    std::span<const T> items() const { return {room_.items, size_}; }

private:
    union room {
        room() {} // NOLINT(modernize-use-equals-default): that would initialise the items
        T items[Most];
    };

    room room_;
    std::size_t size_ = 0;
};

} // namespace yoke::detail
