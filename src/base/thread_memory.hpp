#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

namespace yoke::detail {

/// The `Item`s that the calling thread has used last. Each thread has its own, so a look-up takes no lock. A
/// thread whose thread-local objects are being destroyed remembers nothing.
template <class Item>
class thread_memory {
public:
    static constexpr std::size_t most_items = 64;

    /// Null if there is none. The item is valid until this thread's next `add`.
    template <class IsWanted>
    static Item* find(const IsWanted& is_wanted) {
        thread_memory* const memory = current;
        if (memory == nullptr) return nullptr;
        auto& items = memory->items_;
        const auto found = std::ranges::find_if(items, [&](const auto& each) { return is_wanted(*each); });
        if (found == items.end()) return nullptr;
        std::rotate(items.begin(), found, std::next(found));
        return items.front().get();
    }

    /// Forgets the items for which `is_outdated` holds, and if there is still no room, the longest unused.
    template <class IsOutdated>
    static void add(Item item, const IsOutdated& is_outdated) {
        if (!std::exchange(was_made, true)) thread_local thread_memory own;
        if (current == nullptr) return;
        auto& items = current->items_;
        std::erase_if(items, [&](const auto& each) { return is_outdated(*each); });
        if (items.size() == most_items) items.pop_back();
        items.insert(items.begin(), std::make_unique<Item>(std::move(item)));
    }

private:
    thread_memory() { current = this; }
    ~thread_memory() { current = nullptr; }

    static inline thread_local thread_memory* current = nullptr;
    static inline thread_local bool was_made = false;
    std::vector<std::unique_ptr<Item>> items_; ///< the one used last first
};

} // namespace yoke::detail
