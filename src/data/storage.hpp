#pragma once

#include "coherence/buffer_state.hpp"
#include "data/compound_type.hpp"
#include "data/layout.hpp"

#include <memory>
#include <mutex>
#include <span>

namespace yoke::detail {

/// A piece of an array in one allocation. Only its worker's stream may use the block.
struct array_part : part_place {
    /// Allocates `place.range`, whose values are then unspecified. Throws `out_of_memory`.
    array_part(const part_place& place, std::size_t element_size)
        : array_part(place, element_size, place.range) {}

    /// The same, with room for `wider`, which includes `place.range`.
    array_part(const part_place& place, std::size_t element_size, index_range wider)
        : part_place(place), held(wider), block(worker->pool().acquire(held.size() * element_size)) {}

    /// The elements that the block has room for. Those outside `range` are margins, into which a launch
    /// copies halo rows; `array_copies` says which are valid.
    index_range held;
    pool_block block;
    ticket written; ///< Of the last write. Pass it as an input to any command that needs these values.

    const ocl::buffer& buffer() const { return block.buffer(); }

    /// Where, in elements, the array's element `index` is in the block.
    std::size_t offset_of(std::size_t index) const { return index - held.begin; }
};

/// What launches have copied of an array beyond its parts' own ranges: into their margins, or into
/// allocations on other workers. Any reader may change it, under the mutex.
struct array_copies {
    struct record {
        pool_block block;      ///< Null for a part, which has its own.
        ticket written;        ///< Of the last write to bytes that have their home elsewhere.
        bool was_used = false; ///< Since `storage::drop_idle_copies`.
    };

    std::mutex mutex;

    /// The parts and then the other allocations, in bytes. A memory is a worker's place in the team. Both are
    /// empty until a launch needs them.
    buffer_state state;
    std::vector<record> records;

    void forget() {
        state.clear();
        records.clear();
    }

    /// Frees the allocations other than parts for which `is_dropped(allocation, record)` holds.
    template <class IsDropped>
    void drop_if(const IsDropped& is_dropped) {
        for (std::size_t index = state.size(); index > 0 && state[index - 1].home.empty(); --index) {
            if (!is_dropped(state[index - 1], records[index - 1])) continue;
            state.erase(state.begin() + static_cast<std::ptrdiff_t>(index - 1));
            records.erase(records.begin() + static_cast<std::ptrdiff_t>(index - 1));
        }
    }
};

/// The elements behind an array, shared by its copies and by expressions until one of them writes.
/// It pins every worker of its team.
class storage {
public:
    /// New parts, with unspecified values.
    storage(const team& home, data_type type, const array_layout& layout);

    /// `parts` must form a layout. They may be of any sizes, and on any workers of `home` in any order.
    storage(const team& home, data_type type, std::vector<array_part> parts);

    const team& home() const { return home_; }
    const std::vector<worker_pin>& pins() const { return pins_; } ///< In the order of `home`.
    data_type type() const { return type_; }
    std::size_t element_size() const { return size_of(type_); }
    std::size_t size() const { return parts_.empty() ? 0 : parts_.back().range.end; }
    array_layout layout() const { return {parts_.begin(), parts_.end()}; }

    std::span<const array_part> parts() const { return parts_; }

    /// The place of a part's worker in the team.
    std::size_t member_of(const part_place& part) const {
        return static_cast<std::size_t>(std::ranges::find(pins_, part.worker) - pins_.begin());
    }

    /// The parts that have some of `range`, which must lie in the array.
    std::span<const array_part> parts_in(index_range range) const;

    /// For the only owner, about to write. All copies are dropped.
    std::span<array_part> parts_to_write();
    std::span<array_part> parts_to_write(index_range range);

    array_copies& copies() const { return copies_; }

    /// For the only owner, which keeps `copies()` true itself.
    void note_write(std::size_t part, ticket written) {
        parts_[part].written = written;
        checksum_.store(unknown_checksum, std::memory_order_relaxed);
    }

    /// After a launch: frees the copies that it did not use, and those that a worker can make again from its
    /// own parts.
    void drop_idle_copies() const;

    /// Returns when the last writes have ended. Throws if one failed.
    void wait() const;

    /// Of the elements, without their padding. The first call after a change downloads them.
    std::uint32_t checksum() const;

private:
    static constexpr std::int64_t unknown_checksum = -1;

    team home_;
    std::vector<worker_pin> pins_;
    data_type type_;
    std::vector<array_part> parts_;
    mutable std::atomic<std::int64_t> checksum_ = unknown_checksum;
    mutable array_copies copies_;
};

/// Whether `shared` has exactly that many owners. If so, all that former owners did on other threads has
/// happened, which `use_count` alone does not promise.
template <class T>
bool has_owners(const std::shared_ptr<T>& shared, long owners) {
    if (shared.use_count() != owners) return false;
    return std::shared_ptr<T>(shared) != nullptr; // Letting go of a copy synchronises on the count.
}

/// The `count` elements from `first` on. Throws `argument_error` if `values`, which may be null, lacks some.
index_range checked_range(const storage* values, std::size_t first, std::size_t count);

/// Makes `values` the only owner of its storage, by copying that if it is shared.
void make_exclusive(std::shared_ptr<storage>& values);

/// A copy of `values` whose parts are at `layout` and have no margins.
std::shared_ptr<storage> copy_to_layout(const storage& values, const team& home, const array_layout& layout);

} // namespace yoke::detail
